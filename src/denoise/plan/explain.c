#include "src/denoise/plan/explain.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

typedef struct Line {
    char text[256];
} Line;

__attribute__((format(printf, 2, 3))) static void append(Line *line, const char *format, ...)
{
    const size_t length = strlen(line->text);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line->text + length, sizeof(line->text) - length, format, arguments);
    va_end(arguments);
}

static void append_resource(Line *line, const char *separator, Resource resource)
{
    static const char *const names[] = {
        [RESOURCE_PLANE] = "plane",       [RESOURCE_PYRAMID] = "pyramid",
        [RESOURCE_FOUND] = "found",       [RESOURCE_VECTORS] = "vectors",
        [RESOURCE_MATCHES] = "matches",   [RESOURCE_SAMPLES] = "samples",
        [RESOURCE_SUMS] = "sums",         [RESOURCE_CELLS] = "cells",
        [RESOURCE_BACKDROP] = "backdrop", [RESOURCE_REDUCED] = "reduced",
        [RESOURCE_PILOT] = "pilot",       [RESOURCE_FITS] = "fits",
        [RESOURCE_LAYERS] = "layers",
    };
    if (resource.kind != RESOURCE_NONE)
        append(line, "%s%s[%d]", separator, names[resource.kind], resource.index);
}

void explain(const Choice *choice, const Plan *plan, avd_line_callback *each_line, void *opaque)
{
    Line line = {""};
    append(&line, "device %s %d: %s", choice->processor->backend->name, choice->index,
           choice->info.name);
    each_line(opaque, line.text);

    for (int p = 0; p < plan->planes; p++) {
        const PlaneShape *shape = &plan->shapes[p];
        line = (Line){""};
        append(&line, "plane[%d]: %dx%d, %d bits%s", p, shape->width, shape->height, shape->depth,
               plan->filtered[p] ? "" : ", left alone");
        each_line(opaque, line.text);
    }
    for (const Pass *pass = plan->passes; pass < plan->passes + plan->pass_count; pass++) {
        line = (Line){""};
        append(&line, "pass %s:", pass->name);
        for (int i = 0; i < PASS_INPUTS; i++)
            append_resource(&line, i ? ", " : " ", pass->inputs[i]);
        append_resource(&line, " -> ", pass->output);
        each_line(opaque, line.text);
    }
}
