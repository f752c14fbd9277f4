#ifndef BASE_LOG_H
#define BASE_LOG_H

typedef enum LogLevel {
    LOG_WARNING,
    LOG_NOTICE,
    LOG_DEBUG,
} LogLevel;

typedef struct Log {
    void (*write)(void *opaque, LogLevel level, const char *line); /* NULL discards */
    void *opaque;
} Log;

__attribute__((format(printf, 3, 4))) void log_line(const Log *log, LogLevel level,
                                                    const char *format, ...);

#endif
