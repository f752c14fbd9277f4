#include "src/cli/message.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static MediaLevel verbosity = MEDIA_NOTICE;
static int status_length; /* guarded by the lock of stderr */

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

/* A name or a tag must neither break the line nor drive the terminal. */
static void put_escaped(const char *text)
{
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        const bool utf8_control = c[0] == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0;
        if (utf8_control)
            fprintf(stderr, "\\u%04x", *++c);
        else if (*c < ' ' || *c == 0x7f)
            fprintf(stderr, "\\x%02x", *c);
        else
            fputc(*c, stderr);
    }
}

void message_print(MediaLevel level, const char *file, const char *line)
{
    if (level > verbosity)
        return;
    flockfile(stderr);
    erase_status();
    fputs("avdenoise: ", stderr);
    if (file) {
        put_escaped(file);
        fputs(": ", stderr);
    }
    put_escaped(line);
    fputc('\n', stderr);
    funlockfile(stderr);
}

void message_format(MediaLevel level, const char *file, const char *format, ...)
{
    char line[512];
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
