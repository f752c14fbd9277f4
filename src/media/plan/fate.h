/* The one way to tell what becomes of something that the output does not keep as it is. */
#ifndef SRC_MEDIA_PLAN_FATE_H
#define SRC_MEDIA_PLAN_FATE_H

#include "src/media/plan/plan.h"

typedef enum Fate {
    FATE_OF_LABEL,   /* it is dropped with a warning */
    FATE_OF_CONTENT, /* picture or sound: refused, unless the loss is allowed */
} Fate;

typedef struct Remedy {
    char text[64]; /* such as ".mkv keeps it"; empty if there is none */
} Remedy;

bool fate_is_refused(const OutputPlan *plan, Fate fate);

/* The format gives what goes, and why. Returns REPORTED for a refusal, and otherwise 0. */
int fate_tell(const OutputPlan *plan, Fate fate, Remedy remedy, const char *format, ...)
    av_printf_format(4, 5);

/* The same for data that rides on frames, and that this codec cannot take. */
int fate_tell_of_riders(const OutputPlan *plan, unsigned kinds, enum AVCodecID codec);
unsigned fate_content_among_riders(void);

/* The input's own kind of file, unless the output is of that kind or none can be written. */
Remedy fate_own_kind(const OutputPlan *plan);

/* Such as "which y4m cannot hold". */
Remedy fate_blame_container(const OutputPlan *plan);

#endif
