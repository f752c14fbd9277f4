libdenoise_la_SOURCES += \
    base/arena.c base/arena.h \
    base/child.c base/child.h \
    base/clock.h \
    base/common.h \
    base/error.c base/error.h \
    base/log.c base/log.h \
    base/pool.c base/pool.h \
    base/processors.c base/processors.h \
    base/region.c base/region.h \
    base/spelling.h \
    base/task_log.c base/task_log.h
