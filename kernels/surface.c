#include "kernels/surface.h"

#include "base/common.h"
#include "kernels/types.h"

_Static_assert(sizeof(Vector) == 1 << ELEMENT_VECTOR, "element_size() is a shift");

Surface surface_take(Region *region, Element element, int width, int height, int border)
{
    const size_t size = element_size(element);
    const size_t left = align_up(border * size, CACHE_LINE);
    /* An odd number of cache lines keeps the rows of a block out of each other's cache sets. */
    const size_t stride = align_up(left + (width + border) * size, CACHE_LINE) | CACHE_LINE;
    uint8_t *memory = region_take(region, (uint64_t)stride * (height + 2 * border) + SURFACE_SLACK);
    return (Surface){
        .data = memory ? memory + border * stride + left : NULL,
        .stride = (ptrdiff_t)stride,
        .width = width,
        .height = height,
        .element = element,
    };
}
