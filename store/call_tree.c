#include "store/call_tree.h"
#include <stdlib.h>
#include <string.h>

static uint32_t add_node(medea_call_tree *tree, medea_callpath path)
{
    tree->nodes[tree->node_count] = (medea_call_node){
        .path = path, .shared = MEDEA_NONE, .first_child = MEDEA_NONE, .next_sibling = MEDEA_NONE};
    return (uint32_t)tree->node_count++;
}

uint32_t medea_call_tree_find(medea_call_tree *tree, medea_callpath path)
{
    /* Three numbers do not fit one key, so a key that another path has is passed over. */
    for (uint64_t key = medea_pair_key(path.parent, path.region) ^ medea_mix(path.site);; key++) {
        const uint64_t *node = medea_map_insert(&tree->index, key, tree->node_count);
        if (!node || !medea_reserve(tree->nodes, tree->node_capacity, *node + 1)) {
            tree->failed = true;
            return MEDEA_NONE;
        }
        if (*node == tree->node_count)
            return add_node(tree, path);
        if (memcmp(&tree->nodes[*node].path, &path, sizeof path) == 0)
            return (uint32_t)*node;
    }
}

void medea_usage_add(medea_usage *usage, medea_metric_kind kind, double value)
{
    if (!usage->seen)
        usage->value = value;
    else if (kind == MEDEA_METRIC_LEVEL)
        usage->value = fmax(usage->value, value);
    else if (kind == MEDEA_METRIC_MINIMUM)
        usage->value = fmin(usage->value, value);
    else
        usage->value += value;
    usage->seen = true;
}

/* Returns the array with `count` items, the new ones zeroed; or NULL, with the tree failed. */
static void *extend(medea_call_tree *tree, void *items, size_t old_count, size_t count, size_t size)
{
    char *extended = reallocarray(items, count, size);
    if (extended)
        memset(extended + old_count * size, 0, (count - old_count) * size);
    tree->failed |= !extended;
    return extended;
}

static void use(medea_call_tree *tree, uint32_t at, uint32_t usage, medea_metric_kind kind,
                double value)
{
    if (at == MEDEA_NONE)
        return;
    medea_call_node *node = &tree->nodes[at];
    if (usage >= node->usage_count) {
        medea_usage *usages =
            extend(tree, node->usages, node->usage_count, (size_t)usage + 1, sizeof *usages);
        if (!usages)
            return;
        node->usages = usages;
        node->usage_count = usage + 1;
    }
    medea_usage_add(&node->usages[usage], kind, value);
}

static void use_bytes(medea_call_tree *tree, uint32_t node, uint32_t usage, uint64_t bytes)
{
    if (bytes != 0)
        use(tree, node, usage, MEDEA_METRIC_TOTAL,
            bytes == MEDEA_UNKNOWN_BYTES ? NAN : (double)bytes);
}

/* What a counter gained since its last sample goes to the visit that is open now. */
static void count_sample(medea_call_tree *tree, const medea_run *run, uint32_t node,
                         int64_t time_ns, const medea_event *event)
{
    if (!isfinite(event->value))
        return;
    if (event->metric >= tree->sample_count) {
        medea_counter_sample *samples = extend(tree, tree->samples, tree->sample_count,
                                               (size_t)event->metric + 1, sizeof *samples);
        if (!samples)
            return;
        tree->samples = samples;
        tree->sample_count = (size_t)event->metric + 1;
    }
    medea_counter_sample *last = &tree->samples[event->metric];
    const medea_metric_kind kind = run->metrics[event->metric].kind;
    if (kind != MEDEA_METRIC_TOTAL || last->seen)
        use(tree, node, MEDEA_USAGE_COUNTERS + event->metric, kind,
            kind == MEDEA_METRIC_TOTAL ? event->value - last->value : event->value);
    *last = (medea_counter_sample){event->value, time_ns, true};
    tree->has_levels |= kind == MEDEA_METRIC_LEVEL || kind == MEDEA_METRIC_MINIMUM;
}

void medea_call_tree_count(medea_call_tree *tree, const medea_run *run, uint32_t node,
                           int64_t time_ns, const medea_event *event)
{
    switch (event->kind) {
    case MEDEA_EVENT_SEND:
        use_bytes(tree, node, MEDEA_USAGE_BYTES_SENT, event->bytes);
        use(tree, node, MEDEA_USAGE_MESSAGES_SENT, MEDEA_METRIC_TOTAL, 1);
        break;
    case MEDEA_EVENT_RECEIVE:
        use_bytes(tree, node, MEDEA_USAGE_BYTES_RECEIVED, event->bytes);
        use(tree, node, MEDEA_USAGE_MESSAGES_RECEIVED, MEDEA_METRIC_TOTAL, 1);
        break;
    case MEDEA_EVENT_COLLECTIVE:
    case MEDEA_EVENT_WINDOW_ACCESS:
        use_bytes(tree, node, MEDEA_USAGE_BYTES_RECEIVED, event->bytes_received);
        use_bytes(tree, node, MEDEA_USAGE_BYTES_SENT, event->bytes);
        break;
    case MEDEA_EVENT_IO:
        use_bytes(tree, node, MEDEA_USAGE_IO_READ, event->bytes_received);
        use_bytes(tree, node, MEDEA_USAGE_IO_WRITTEN, event->bytes);
        break;
    case MEDEA_EVENT_COUNTER:
        count_sample(tree, run, node, time_ns, event);
        break;
    default:
        break;
    }
}

void medea_call_tree_carry_levels(medea_call_tree *tree, const medea_run *run, uint32_t node,
                                  int64_t time_ns)
{
    for (uint32_t metric = 0; metric < tree->sample_count; metric++) {
        const medea_counter_sample *sample = &tree->samples[metric];
        const medea_metric_kind kind = run->metrics[metric].kind;
        if (sample->seen && sample->time_ns == time_ns &&
            (kind == MEDEA_METRIC_LEVEL || kind == MEDEA_METRIC_MINIMUM))
            use(tree, node, MEDEA_USAGE_COUNTERS + metric, kind, sample->value);
    }
}

void medea_call_tree_shrink(medea_call_tree *tree)
{
    medea_map_release(&tree->index);
}

void medea_call_tree_release(medea_call_tree *tree)
{
    for (size_t i = 0; i < tree->node_count; i++)
        free(tree->nodes[i].usages);
    free(tree->nodes);
    free(tree->samples);
    medea_map_release(&tree->index);
    *tree = (medea_call_tree){0};
}
