#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>

void log_line(const Log *log, LogLevel level, const char *format, ...)
{
    if (!log->write)
        return;

    char line[512];
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(line, sizeof(line), format, arguments);
    va_end(arguments);
    log->write(log->opaque, level, length < 0 ? format : line);
}
