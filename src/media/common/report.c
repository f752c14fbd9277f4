#include "src/media/common/report.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <libavutil/avstring.h>

#include "src/media/common/size_limit.h"

enum {
    MAX_LINE = 512,
};

static MediaLog *sink;
static _Thread_local Complaint complaint;
static _Thread_local HeldError *held_error;

static void report_arguments(MediaLevel level, const char *file, const char *format, va_list args)
{
    char line[MAX_LINE];
    vsnprintf(line, sizeof(line), format, args);
    if (!held_error) {
        sink(level, file, line);
    } else if (level == MEDIA_ERROR && !held_error->line[0]) {
        held_error->file = file;
        av_strlcpy(held_error->line, line, sizeof(held_error->line));
    }
}

void report_hold(HeldError *held)
{
    held_error = held;
}

void report(MediaLevel level, const char *file, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    report_arguments(level, file, format, args);
    va_end(args);
}

int report_error(const char *file, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    report_arguments(MEDIA_ERROR, file, format, args);
    va_end(args);
    return REPORTED;
}

int report_failure(const char *file, const char *what, int error)
{
    if (error == REPORTED)
        return REPORTED;
    const Complaint cause = report_take_complaint();
    return report_error(file, "%s: %s", what, cause.text[0] ? cause.text : av_err2str(error));
}

Complaint report_take_complaint(void)
{
    const Complaint taken = complaint;
    complaint = (Complaint){0};
    return taken;
}

void report_restore_complaint(const Complaint *taken)
{
    complaint = *taken;
}

static bool is_demuxer(void *context)
{
    const AVClass *class = context ? *(const AVClass **)context : NULL;
    return class && class->get_category &&
           class->get_category(context) == AV_CLASS_CATEGORY_DEMUXER;
}

static void log_from_libav(void *context, int level, const char *format, va_list args)
{
    if (level > AV_LOG_WARNING)
        return;

    char line[MAX_LINE];
    vsnprintf(line, sizeof(line), format, args);
    size_t length = strcspn(line, "\n");
    while (length && strchr(". ", line[length - 1]))
        length--;
    if (!length)
        return;
    line[length] = '\0';
    report(MEDIA_DEBUG, NULL, "FFmpeg: %s", line);
    size_limit_overhear(line);

    /* A demuxer's word outranks a codec's: it may be the only sign of a truncated file. */
    const bool from_demuxer = is_demuxer(context);
    if (level <= AV_LOG_ERROR && (!complaint.text[0] || from_demuxer > complaint.from_demuxer)) {
        av_strlcpy(complaint.text, line, sizeof(complaint.text));
        complaint.from_demuxer = from_demuxer;
    }
}

void media_init(MediaLog *log)
{
    sink = log;
    av_log_set_callback(log_from_libav);
    (void)setenv("SVT_LOG", "0", 0); /* it bypasses libav's log; failure costs some chatter */
}
