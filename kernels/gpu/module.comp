/* One kernel for Vulkan, chosen by -DKERNEL_name, for surfaces of SAMPLE_BITS. */
#version 450
#extension GL_EXT_control_flow_attributes : require

#include "kernels/gpu/prelude.glsl"

#include "kernels/gpu/params.h"

#if defined(KERNEL_blur)
#include "kernels/gpu/blur.k"
#elif defined(KERNEL_halve)
#include "kernels/gpu/halve.k"
#elif defined(KERNEL_search)
#include "kernels/gpu/search.k"
#elif defined(KERNEL_solve)
#include "kernels/gpu/solve.k"
#elif defined(KERNEL_median)
#include "kernels/gpu/median.k"
#elif defined(KERNEL_invert)
#include "kernels/gpu/invert.k"
#elif defined(KERNEL_match)
#include "kernels/gpu/match.k"
#elif defined(KERNEL_measure)
#include "kernels/gpu/measure.k"
#elif defined(KERNEL_tubes)
#include "kernels/gpu/tubes.k"
#elif defined(KERNEL_resolve)
#include "kernels/gpu/resolve.k"
#endif
