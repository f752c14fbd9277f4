/* One zone as it is typed: [FROM-TO] [KEY=VALUE]... */
#ifndef SRC_CLI_OPTIONS_ZONE_TEXT_H
#define SRC_CLI_OPTIONS_ZONE_TEXT_H

#include "src/media/common/media.h"

/* Cuts up `text`, in which `mask` then points at a file's name or is NULL. Prints what is wrong,
 * after `origin`. */
bool zone_text_parse(MediaZone *zone, const char **mask, const char *origin, char *text);

#endif
