/* A typed 2D array in host memory, with aligned rows. */
#ifndef KERNELS_SURFACE_H
#define KERNELS_SURFACE_H

#include <stddef.h>
#include <stdint.h>

#include "base/region.h"

typedef enum Element {
    ELEMENT_U8,
    ELEMENT_U16,
    ELEMENT_U32,
    ELEMENT_VECTOR = ELEMENT_U32,
} Element;

typedef struct Surface {
    uint8_t *data;    /* element (0, 0) */
    ptrdiff_t stride; /* in bytes */
    int width, height;
    Element element;
} Surface;

/* Bytes after the last row that vector code may read, and ignores. */
#define SURFACE_SLACK 8

/* Takes a surface with `border` more elements on every side. */
Surface surface_take(Region *region, Element element, int width, int height, int border);

static inline int element_size(Element element)
{
    return 1 << element;
}

static inline Element sample_element(int depth)
{
    return depth > 8 ? ELEMENT_U16 : ELEMENT_U8;
}

static inline void *surface_at(const Surface *surface, int x, int y)
{
    return surface->data + y * surface->stride + (ptrdiff_t)x * element_size(surface->element);
}

static inline int row_sample(const void *row, Element element, int x)
{
    return element == ELEMENT_U8 ? ((const uint8_t *)row)[x] : ((const uint16_t *)row)[x];
}

static inline void row_store(void *row, Element element, int x, int value)
{
    if (element == ELEMENT_U8)
        ((uint8_t *)row)[x] = value;
    else
        ((uint16_t *)row)[x] = value;
}

static inline int surface_sample(const Surface *surface, int x, int y)
{
    return row_sample(surface_at(surface, 0, y), surface->element, x);
}

#endif
