EXTRA_DIST += \
    tests/interpreter/cost \
    tests/interpreter/emulate \
    tests/interpreter/lib/cubin.py \
    tests/interpreter/lib/emulator.py \
    tests/interpreter/lib/tools.py \
    tests/interpreter/mock/checks.cpp \
    tests/interpreter/mock/decoder.cpp \
    tests/interpreter/mock/decoder.h \
    tests/interpreter/mock/driver.cpp \
    tests/interpreter/mock/launch.cpp \
    tests/interpreter/mock/listing.cpp \
    tests/interpreter/mock/machine.h \
    tests/interpreter/mock/ops_float.cpp \
    tests/interpreter/mock/ops_integer.cpp \
    tests/interpreter/mock/ops_memory.cpp \
    tests/interpreter/mock/ops_warp.cpp \
    tests/interpreter/radv-stats \
    tests/interpreter/radv/statistics.c \
    tests/interpreter/selftest \
    tests/interpreter/tests/cases.h \
    tests/interpreter/tests/common.h \
    tests/interpreter/tests/host.cpp \
    tests/interpreter/tests/kernels.cu
