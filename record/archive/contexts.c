#include "record/archive/contexts.h"

typedef struct {
    OTF2_CallingContextRef caller;
    OTF2_RegionRef region;
    uint32_t depth;
} context_node;

static context_node *nodes;
static size_t node_count;
static medea_map by_parts, by_frames;

static uint32_t depth_of(OTF2_CallingContextRef context)
{
    return context == OTF2_UNDEFINED_CALLING_CONTEXT ? 0 : nodes[context].depth;
}

static OTF2_CallingContextRef define(medea_definitions *definitions, OTF2_CallingContextRef caller,
                                     OTF2_RegionRef region, OTF2_SourceCodeLocationRef source)
{
    medea_map_entry *entry =
        medea_entry(&by_parts, medea_hash_number(medea_raw_pair(caller, region), source));
    if (!entry->number) {
        const context_node node = {caller, region, depth_of(caller) + 1};
        OTF2_GlobalDefWriter_WriteCallingContext(definitions->writer, (uint32_t)node_count, region,
                                                 source, caller);
        *MEDEA_APPEND(nodes, node_count) = node;
        entry->number = node_count;
    }
    return (OTF2_CallingContextRef)(entry->number - 1);
}

OTF2_CallingContextRef medea_context_of(medea_definitions *definitions,
                                        OTF2_CallingContextRef caller, OTF2_RegionRef region)
{
    return define(definitions, caller, region, OTF2_UNDEFINED_SOURCE_CODE_LOCATION);
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as a stack, which has a limit */
OTF2_CallingContextRef medea_context_below(medea_definitions *definitions,
                                           OTF2_CallingContextRef caller, const medea_stack *frames)
{
    if (!frames)
        return caller;
    const uint64_t key = medea_hash_number(caller, (uintptr_t)frames);
    const medea_map_entry *known = medea_map_find(&by_frames, key);
    if (known)
        return (OTF2_CallingContextRef)known->number;
    const OTF2_CallingContextRef outer = medea_context_below(definitions, caller, frames->caller);
    const OTF2_CallingContextRef context = medea_context_of(
        definitions, outer, medea_define_described(definitions, medea_stack_region(frames)));
    medea_entry(&by_frames, key)->number = context;
    return context;
}

OTF2_CallingContextRef medea_context_at(medea_definitions *definitions,
                                        OTF2_CallingContextRef context, const medea_place *place)
{
    if (!place->file || !place->line)
        return context;
    return define(definitions, nodes[context].caller, nodes[context].region,
                  medea_define_source(definitions, place));
}

uint32_t medea_context_distance(OTF2_CallingContextRef before, OTF2_CallingContextRef context)
{
    uint32_t distance = 1;
    while (before != context) {
        const bool is_new = depth_of(context) >= depth_of(before);
        distance += is_new;
        if (is_new)
            context = nodes[context].caller;
        else
            before = nodes[before].caller;
    }
    return distance;
}

OTF2_CallingContextRef medea_context_caller(OTF2_CallingContextRef context)
{
    return nodes[context].caller;
}
