#include "backends/graph.h"

#include <assert.h>
#include <stdbool.h>
#include <stdio.h>

ResourceId graph_add_resource(Graph *graph, Resource resource)
{
    assert(graph->resource_count + 1 < MAX_RESOURCES);
    graph->resources[++graph->resource_count] = resource;
    return graph->resource_count;
}

static void sort_by_kind(ResourceId *sorted, const ResourceId *list, const Graph *graph)
{
    for (int i = 0; i < MAX_PASS_USES; i++)
        if (list[i])
            sorted[graph->resources[list[i]].kind] = list[i];
}

void graph_add_pass(Graph *graph, NewPass added)
{
    assert(graph->pass_count < MAX_PASSES);
    Pass *pass = &graph->passes[graph->pass_count++];
    *pass = (Pass){"", added.kernel, added.stage, added.index, added.round, {0}, {0}};
    const char round[] = {added.round ? '1' + added.round : '\0', '\0'};
    (void)snprintf(pass->name, sizeof(pass->name), "%s%s.%d", added.name, round, added.index);
    sort_by_kind(pass->reads, added.reads, graph);
    sort_by_kind(pass->writes, added.writes, graph);
}

ResourceId graph_find(const Graph *graph, ResourceKind kind, int index)
{
    FOR_EACH_RESOURCE (id, graph)
        if (graph->resources[id].kind == kind && graph->resources[id].index == index)
            return id;
    return 0;
}

const char *graph_kind_label(ResourceKind kind)
{
#define LABEL(name, label, ...) label,
    static const char *const labels[] = {RESOURCE_LIST(LABEL)};
    return labels[kind];
}

static bool is_written_for(const Graph *graph, const Pass *reader, ResourceId id)
{
    const Resource *resource = &graph->resources[id];
    for (const Pass *pass = graph->passes; pass < graph->passes + graph->pass_count; pass++) {
        const int stages_later =
            (reader->round - pass->round) * STAGES + (int)reader->stage - (int)pass->stage;
        if (pass->writes[resource->kind] == id &&
            (stages_later ? stages_later > 0 && resource->lifetime > LIFETIME_JOB : pass < reader))
            return true;
    }
    return resource->kind == RESOURCE_PLANE;
}

Error graph_check(const Graph *graph, Kernel kernels, Reason *reason)
{
    for (const Pass *pass = graph->passes; pass < graph->passes + graph->pass_count; pass++) {
        if (pass->kernel >= kernels)
            return error_because(ERROR_UNSUPPORTED, reason, "no kernel for the pass %s",
                                 pass->name);
        for (ResourceKind kind = 0; kind < RESOURCE_KINDS; kind++)
            if (pass->reads[kind] && !is_written_for(graph, pass, pass->reads[kind]))
                return error_because(
                    ERROR_ARGUMENT, reason, "the pass %s reads %s[%d], which nothing writes for it",
                    pass->name, graph_kind_label(kind), graph->resources[pass->reads[kind]].index);
    }
    return OK;
}
