/* What the host and the kernels agree on. Macros only, for every target's language. */
#ifndef KERNELS_GPU_LAUNCH_H
#define KERNELS_GPU_LAUNCH_H

#define GROUP_SIZE      64 /* threads, in one dimension; the groups form a 2D grid */
#define KERNEL_SURFACES 1
#define KERNEL_BUFFERS  8
#define KERNEL_PARAMS   32 /* 32-bit words, which is all that Vulkan promises */

#endif
