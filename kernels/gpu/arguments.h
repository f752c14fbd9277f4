/* The one argument of every entry point on CUDA and HIP, which is passed by value. */
#ifndef KERNELS_GPU_ARGUMENTS_H
#define KERNELS_GPU_ARGUMENTS_H

#include <stdint.h>

#include "kernels/gpu/launch.h"

#define KERNEL_PARTS 8

typedef struct KernelPart {
    uint64_t buffers[KERNEL_BUFFERS]; /* device addresses */
    int32_t first_group, end_group;
    int32_t kernel;
    int32_t params[KERNEL_PARAMS];
} KernelPart;

/* One launch of the driver runs several independent ones of ours, each in a range of its groups. */
typedef struct KernelArguments {
    KernelPart parts[KERNEL_PARTS];
} KernelArguments;

#endif
