/* What the judge of dust learns from; tools/training/dust.py reads it. */
#ifndef TOOLS_TRAIN_SPECKS_H
#define TOOLS_TRAIN_SPECKS_H

#include "tools/train/example.h"

/* Writes floats for each speck in `dusty`: its SpeckFacts, then the squared error under it against
 * `dustless`, as it is and once it is filled. */
void specks_print(const Clip *dustless, const Clip *dusty, Processor *processor);

#endif
