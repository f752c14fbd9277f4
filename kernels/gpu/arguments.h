/* The one argument of every CUDA and HIP kernel, which is passed by value. */
#ifndef KERNELS_GPU_ARGUMENTS_H
#define KERNELS_GPU_ARGUMENTS_H

#include <stdint.h>

#include "kernels/gpu/launch.h"

typedef struct KernelArguments {
    int32_t params[KERNEL_PARAMS];
    uint64_t surfaces[KERNEL_SURFACES]; /* surface objects */
    uint64_t buffers[KERNEL_BUFFERS];   /* device addresses */
    uint64_t wide;                      /* whether the surfaces hold 16 bits, not 8 */
} KernelArguments;

#endif
