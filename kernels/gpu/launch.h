/* What the host and the kernels agree on. Macros only, for every target's language. */
#ifndef KERNELS_GPU_LAUNCH_H
#define KERNELS_GPU_LAUNCH_H

#define GROUP_SIZE     64 /* threads. Threads and groups are each numbered in one dimension */
#define TEAM_SIZE      8
#define TEAMS          8 /* of a group */
#define KERNEL_BUFFERS 8
#define KERNEL_PARAMS  31 /* words. Vulkan promises one more, which holds the first group */

#endif
