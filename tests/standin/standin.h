/*
 * Stand-ins for libcuda and libamdhip64, for tests only. They run the kernels' source on the host,
 * and queued work only once something waits for it. A call or kernel that breaks a rule prints
 * "stand-in: ..." and aborts. Objects left alive turn the exit status into STANDIN_LEAK_STATUS.
 *
 *   AVD_STANDIN_FAULT       no-device, crash, abort, exit, hang or print at start-up; or wrong
 *   AVD_STANDIN_FAIL_CALL   the call of this number fails, counting from 1
 *   AVD_STANDIN_LOSE_AFTER  the devices are lost for good after this many launches
 *   AVD_STANDIN_MEMORY      bytes of each device
 *   AVD_STANDIN_DEVICES     how many there are; 1 by default
 *   AVD_STANDIN_CUDA        the version of the driver, such as 12040
 */
#ifndef TESTS_STANDIN_STANDIN_H
#define TESTS_STANDIN_STANDIN_H

#include <stdbool.h>

#define STANDIN_LEAK_STATUS 70

/* For a test in the same process, between calls. */
typedef struct Standin {
    long long calls, launches, failures, allocations, alive;

    long long fail_call, lose_after, memory, devices; /* from the environment; -1 for never */
    long long cuda_version;
    bool lost;
    bool first_is_unfit;         /* too old, or of an architecture that was not built */
    bool first_is_an_apu;        /* which the runtime does not call integrated */
    bool first_is_faulty;        /* it loads no kernels */
    bool loaded_ptx;             /* last time */
    int (*current_device)(void); /* of the calling thread; -1 for none */
} Standin;

__attribute__((visibility("default"))) Standin *standin_state(void);

#endif
