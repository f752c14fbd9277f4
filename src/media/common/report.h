/*
 * Messages, ours and libav's.
 *
 * Functions in this folder fail with a negative AVERROR code. One that has told the user the cause
 * returns REPORTED, so that its callers add no second line.
 */
#ifndef SRC_MEDIA_COMMON_REPORT_H
#define SRC_MEDIA_COMMON_REPORT_H

#include <stdbool.h>

#include <libavutil/error.h>
#include <libavutil/log.h>

#include "src/media/common/media.h"

#define REPORTED AVERROR_EXIT

/* libav often returns a vague code, or none, and gives the real cause only to its log. */
typedef struct Complaint {
    char text[160]; /* empty if there was none */
    bool from_demuxer;
} Complaint;

void report(MediaLevel level, const char *file, const char *format, ...) av_printf_format(3, 4);

/* Both return REPORTED. The second says "what: cause" unless `error` is REPORTED already. */
int report_error(const char *file, const char *format, ...) av_printf_format(2, 3);
int report_failure(const char *file, const char *what, int error);

/* Returns and forgets the first error that libav has logged on this thread. */
Complaint report_take_complaint(void);
void report_restore_complaint(const Complaint *taken);

typedef struct HeldError {
    const char *file;
    char line[512]; /* empty if there was none */
} HeldError;

/* Until it is called with NULL, this thread's messages are dropped, but for the first error. */
void report_hold(HeldError *held);

#endif
