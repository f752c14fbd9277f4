/* The one list of kernels. Every table and every compile step for them is generated from it. */
#ifndef KERNELS_LIST_H
#define KERNELS_LIST_H

/*
 * X(name, its function on the CPU, what describes its launch, its entry point on CUDA and HIP)
 *
 * The source is name.k, in a folder of gpu. Kernels with one entry point can share a launch. The
 * CPU follows the motion inside its tubes and its warp, and fills holes as it resolves.
 */
#define GPU_KERNEL_LIST(X)                                                                         \
    X(blur, cpu_blur, describe_pyramid, ingest)                                                    \
    X(halve, cpu_halve, describe_pyramid, ingest)                                                  \
    X(pack, cpu_pack, describe_words, ingest)                                                      \
    X(cells, cpu_cells, describe_cells, ingest)                                                    \
    X(backdrop, cpu_backdrop, describe_cells, ingest)                                              \
    X(reduce, cpu_reduce, describe_reduce, ingest)                                                 \
    X(search, cpu_search, describe_windows, search)                                                \
    X(settle, cpu_lacking, describe_settle, settle)                                                \
    X(inherit, cpu_inherit, describe_vectors, inherit)                                             \
    X(steady, cpu_steady, describe_steady, steady)                                                 \
    X(invert, cpu_invert, describe_vectors, invert)                                                \
    X(trace, cpu_lacking, describe_trace, trace)                                                   \
    X(measure, cpu_measure, describe_tubes, measure)                                               \
    X(tubes, cpu_tubes, describe_tubes, tubes)                                                     \
    X(tubes_guided, cpu_tubes, describe_tubes, tubes_guided)                                       \
    X(tubes_long, cpu_tubes, describe_tubes, tubes_long)                                           \
    X(patch, cpu_lacking, describe_patch, patch)                                                   \
    X(resolve, cpu_resolve, describe_resolve, resolve)                                             \
    X(follow, cpu_lacking, describe_follow, follow)                                                \
    X(warp, cpu_warp, describe_warp, warp)                                                         \
    X(nlmeans, cpu_nlmeans, describe_nlmeans, nlmeans)

/* A GPU does the last three in `settle`. */
#define KERNEL_LIST(X)                                                                             \
    GPU_KERNEL_LIST(X)                                                                             \
    X(solve, cpu_solve, )                                                                          \
    X(median, cpu_median, )                                                                        \
    X(match, cpu_match, )

#define KERNEL_ENUMERATOR(name, ...) KERNEL_##name,
typedef enum Kernel {
    KERNEL_LIST(KERNEL_ENUMERATOR) KERNELS,
    GPU_KERNELS = KERNEL_solve
} Kernel;

#endif
