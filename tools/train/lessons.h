/* What a gain learns from; tools/training/gain.py is at the other end. */
#ifndef TOOLS_TRAIN_LESSONS_H
#define TOOLS_TRAIN_LESSONS_H

#include "tools/train/example.h"

/*
 * Takes steps until standard input ends. Each reads the number of units, writes the Circumstances
 * of some crops, and reads their FittedUnits. It then writes the error's slopes by those, and the
 * error in dB. All are floats. `paths` are clean and noisy in turn. Returns false for an unknown
 * model.
 */
bool lessons_teach(const char *model, char **paths, int pairs, Processor *processor);

#endif
