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

static void append_resources(Line *line, const Graph *graph, const ResourceId *by_kind)
{
    const char *separator = " ";
    for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++) {
        if (!by_kind[kind])
            continue;
        append(line, "%s%s[%d]", separator, graph_kind_label(kind),
               graph->resources[by_kind[kind]].index);
        separator = ", ";
    }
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
               p == plan->frame_planes ? ", luma at half size"
               : plan->filtered[p]     ? ""
                                       : ", left alone");
        each_line(opaque, line.text);
    }
    const Graph *graph = &plan->graph;
    for (const Pass *pass = graph->passes; pass < graph->passes + graph->pass_count; pass++) {
        line = (Line){""};
        append(&line, "pass %s:", pass->name);
        append_resources(&line, graph, pass->reads);
        append(&line, " ->");
        append_resources(&line, graph, pass->writes);
        each_line(opaque, line.text);
    }
}
