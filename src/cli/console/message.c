#include "src/cli/console/message.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "src/cli/console/escape.h"

static MediaLevel verbosity = MEDIA_NOTICE;
static int status_length; /* guarded by the lock of stderr */
static FILE *events;      /* the true standard error, once it carries JSON */

void message_set_verbosity(MediaLevel level)
{
    verbosity = level;
}

static void erase_status(void)
{
    if (status_length)
        fprintf(stderr, "\r%*s\r", status_length, "");
    status_length = 0;
}

bool message_use_json(void)
{
    const int null = open("/dev/null", O_WRONLY | O_CLOEXEC);
    const int fd = null < 0 ? -1 : fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    const bool ok = fd >= 0 && (events = fdopen(fd, "w")) && dup2(null, STDERR_FILENO) >= 0;
    if (!ok)
        message_fail("standard error", strerror(errno));
    if (null >= 0)
        close(null);
    return ok;
}

void message_begin_event(const char *event)
{
    flockfile(events);
    fprintf(events, "{\"event\":\"%s\"", event);
}

void message_add_string(const char *key, const char *value)
{
    fprintf(events, ",\"%s\":%s", key, value ? "" : "null");
    if (value)
        escape_json(events, value);
}

void message_add_count(const char *key, int64_t value)
{
    if (value < 0)
        message_add_string(key, NULL);
    else
        fprintf(events, ",\"%s\":%" PRId64, key, value);
}

void message_add_number(const char *key, double value)
{
    fprintf(events, ",\"%s\":%.3f", key, value);
}

void message_add_numbers(const char *key, const double *values, int count)
{
    fprintf(events, ",\"%s\":[", key);
    for (int i = 0; i < count; i++) {
        if (values[i] < 0)
            fprintf(events, "%snull", i ? "," : "");
        else
            fprintf(events, "%s%.3f", i ? "," : "", values[i]);
    }
    fputc(']', events);
}

void message_end_event(void)
{
    fputs("}\n", events);
    fflush(events);
    funlockfile(events);
}

static void print_event(MediaLevel level, const char *file, const char *line)
{
    static const char *const levels[] = {
        [MEDIA_ERROR] = "error",
        [MEDIA_WARNING] = "warning",
        [MEDIA_NOTICE] = "notice",
        [MEDIA_DEBUG] = "debug",
    };
    message_begin_event("message");
    message_add_string("level", levels[level]);
    message_add_string("file", file);
    message_add_string("text", line);
    message_end_event();
}

static void print_line(const char *file, const char *line)
{
    flockfile(stderr);
    erase_status();
    fputs("avdenoise: ", stderr);
    if (file) {
        escape_plain(stderr, file);
        fputs(": ", stderr);
    }
    escape_plain(stderr, line);
    fputc('\n', stderr);
    funlockfile(stderr);
}

static void print(MediaLevel level, const char *file, const char *line)
{
    if (events)
        print_event(level, file, line);
    else
        print_line(file, line);
}

void message_print(MediaLevel level, const char *file, const char *line)
{
    if (level <= verbosity)
        print(level, file, line);
}

void message_answer(const char *line)
{
    print(MEDIA_NOTICE, NULL, line);
}

void message_format(MediaLevel level, const char *file, const char *format, ...)
{
    char line[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof(line), format, args);
    va_end(args);
    message_print(level, file, line);
}

bool message_fail(const char *file, const char *cause)
{
    message_print(MEDIA_ERROR, file, cause);
    return false;
}

void message_status(const char *text)
{
    flockfile(stderr);
    erase_status();
    fputs(text, stderr);
    status_length = (int)strlen(text);
    fflush(stderr);
    funlockfile(stderr);
}
