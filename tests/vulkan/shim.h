/*
 * A libvulkan.so.1 for tests, which forwards to the real one. Mapped memory is never coherent:
 * the host has a copy, and only flushing and invalidating bring the two together. Its environment:
 *
 * AVD_STANDIN_FAULT      no-device, crash, abort, exit, hang or print: does that at start-up;
 *                        wrong: kernels do nothing; no-barriers: leaves out memory barriers
 * AVD_STANDIN_FAIL_CALL  the number, from 1, of the call to fail, among those that can
 */
#ifndef TESTS_VULKAN_SHIM_H
#define TESTS_VULKAN_SHIM_H

#include <stdbool.h>
#include <stddef.h>

/* A test finds `shim_state` with dlsym(), and may change it. One thread at a time calls Vulkan. */
typedef struct ShimState {
    long calls;         /* that could have failed */
    long failing_call;  /* 0 for none */
    int failure;        /* the VkResult that it gives */
    const char *failed; /* its name, once it has been made */
    long created, live; /* objects, other than instances */
    long instances;     /* live */
    long submissions;
    long groups, most_groups; /* dispatched since the last submission, and before any one */
    size_t cache_size;        /* of the data that the last pipeline cache started with */
    bool copy_engine;         /* the next instance pretends to have one */
    bool empty_kernels;       /* spares lavapipe seconds of compiling */
} ShimState;

#endif
