#include "record/budget/call_graph.h"
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static size_t place_of(medea_call_graph *graph, const char *name)
{
    medea_map_entry *place = medea_entry(&graph->places, medea_hash_text(name));
    if (!place->number) {
        *MEDEA_APPEND(graph->functions, graph->count) =
            (medea_graph_function){.name = medea_text("%s", name),
                                   .communicates = strncasecmp(name, "mpi_", strlen("mpi_")) == 0};
        place->number = graph->count;
    }
    return place->number - 1;
}

void medea_call_graph_read(medea_call_graph *graph, char *line)
{
    const char *keyword = strsep(&line, "\t"), *name = strsep(&line, "\t");
    if (!keyword || !name)
        return;
    if (strcmp(keyword, "function") == 0) {
        const size_t place = place_of(graph, name);
        graph->functions[place].is_defined = true;
    } else if (line && strcmp(keyword, "uses") == 0 && strcmp(name, line) != 0) {
        const size_t callee = place_of(graph, line), caller = place_of(graph, name);
        medea_graph_function *function = &graph->functions[caller];
        *MEDEA_APPEND(function->callees, function->callee_count) = callee;
        graph->functions[callee].is_used = true;
    }
}

static void show(medea_graph_function *function)
{
    if (function->is_defined && function->detail == MEDEA_DETAIL_NONE)
        function->detail = MEDEA_DETAIL_TIMED;
}

static void find_communication(medea_call_graph *graph)
{
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (medea_graph_function *caller = graph->functions;
             caller < graph->functions + graph->count; caller++)
            for (size_t i = 0; !caller->communicates && i < caller->callee_count; i++)
                has_grown |= caller->communicates =
                    graph->functions[caller->callees[i]].communicates;
    }
}

void medea_call_graph_start(medea_call_graph *graph)
{
    find_communication(graph);
    for (size_t i = 0; i < graph->count; i++)
        if (graph->functions[i].communicates || !graph->functions[i].is_used)
            show(&graph->functions[i]);
    medea_call_graph_refine(graph, "main");
    medea_call_graph_refine(graph, "MAIN__"); /* gfortran's */
}

bool medea_call_graph_refine(medea_call_graph *graph, const char *name)
{
    const medea_map_entry *place = medea_map_find(&graph->places, medea_hash_text(name));
    medea_graph_function *function = place ? &graph->functions[place->number - 1] : NULL;
    if (!function || !function->is_defined || function->detail == MEDEA_DETAIL_REFINED)
        return false;
    function->detail = MEDEA_DETAIL_REFINED;
    for (size_t i = 0; i < function->callee_count; i++)
        show(&graph->functions[function->callees[i]]);
    return true;
}

void medea_call_graph_release(medea_call_graph *graph)
{
    for (size_t i = 0; i < graph->count; i++) {
        free(graph->functions[i].name);
        free(graph->functions[i].callees);
    }
    free(graph->functions);
    medea_map_clear(&graph->places);
}
