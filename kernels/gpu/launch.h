/* What the host and the kernels agree on. Macros only, for every target's language. */
#ifndef KERNELS_GPU_LAUNCH_H
#define KERNELS_GPU_LAUNCH_H

#define GROUP_SIZE      64 /* threads, in one dimension; the groups form a 2D grid */
#define KERNEL_SURFACES 9
#define KERNEL_BUFFERS  4
#define KERNEL_PARAMS   32 /* 32-bit words, which is all that Vulkan promises */

/* X(name, whether it uses surfaces). The source is name.k, and the entry point avd_name. */
#define KERNEL_LIST(X)                                                                             \
    X(blur, 1)                                                                                     \
    X(halve, 0)                                                                                    \
    X(search, 0)                                                                                   \
    X(solve, 0)                                                                                    \
    X(median, 0)                                                                                   \
    X(invert, 0)                                                                                   \
    X(match, 0)                                                                                    \
    X(measure, 1)                                                                                  \
    X(tubes, 1)                                                                                    \
    X(resolve, 1)

#endif
