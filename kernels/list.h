/*
 * The one list of kernels. Every table and every compile step for them is generated from it.
 *
 * X(name, whether it uses a surface, its function on the CPU, what describes its launch on a GPU)
 *
 * The GPUs' source is gpu/name.k, and its entry point avd_name. The CPU follows the motion inside
 * its tubes and its warp, and fills holes as it resolves, and so lacks three.
 */
#ifndef KERNELS_LIST_H
#define KERNELS_LIST_H

#define KERNEL_LIST(X)                                                                             \
    X(blur, 1, cpu_blur, describe_pyramid)                                                         \
    X(halve, 0, cpu_halve, describe_pyramid)                                                       \
    X(search, 0, cpu_search, describe_motion)                                                      \
    X(solve, 0, cpu_solve, describe_motion)                                                        \
    X(median, 0, cpu_median, describe_motion)                                                      \
    X(inherit, 0, cpu_inherit, describe_motion)                                                    \
    X(steady, 0, cpu_steady, describe_motion)                                                      \
    X(invert, 0, cpu_invert, describe_motion)                                                      \
    X(match, 0, cpu_match, describe_match)                                                         \
    X(pack, 1, cpu_pack, describe_words)                                                           \
    X(cells, 0, cpu_cells, describe_cells)                                                         \
    X(backdrop, 0, cpu_backdrop, describe_cells)                                                   \
    X(reduce, 0, cpu_reduce, describe_reduce)                                                      \
    X(trace, 0, cpu_lacking, describe_trace)                                                       \
    X(measure, 0, cpu_measure, describe_tubes)                                                     \
    X(tubes, 0, cpu_tubes, describe_tubes)                                                         \
    X(tubes_guided, 0, cpu_tubes, describe_tubes)                                                  \
    X(tubes_long, 0, cpu_tubes, describe_tubes)                                                    \
    X(patch, 0, cpu_lacking, describe_patch)                                                       \
    X(resolve, 1, cpu_resolve, describe_resolve)                                                   \
    X(follow, 0, cpu_lacking, describe_follow)                                                     \
    X(warp, 0, cpu_warp, describe_warp)                                                            \
    X(nlmeans, 1, cpu_nlmeans, describe_nlmeans)

#define KERNEL_ENUMERATOR(name, ...) KERNEL_##name,
typedef enum Kernel {
    KERNEL_LIST(KERNEL_ENUMERATOR) KERNELS
} Kernel;

#endif
