libdenoise_la_SOURCES += \
    backends/backend.h \
    backends/cpu/engine.c backends/cpu/engine.h \
    backends/cpu/motion_passes.c \
    backends/cpu/nlmeans_passes.c \
    backends/cpu/plane_passes.c \
    backends/cpu/queue.c \
    backends/cpu/tube_passes.c \
    backends/graph.c backends/graph.h \
    backends/plan.h \
    backends/probe.c backends/probe.h \
    backends/registry.c backends/registry.h
