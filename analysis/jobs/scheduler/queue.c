#include "analysis/jobs/scheduler/queue.h"
#include "base/sort.h"
#include <math.h>
#include <stdlib.h>

enum { SHORTEST_LINE = 4 };

/* The jobs of one width. Both trees here are implicit: node n has the children 2n and 2n + 1. */
typedef struct {
    uint32_t *jobs;   /* by slot, ascending */
    double *shortest; /* a tree of estimates whose leaves are the slots; infinite where empty */
    size_t capacity, first, end, count;
} width_line;

typedef struct {
    double shortest;
    uint32_t earliest;
} width_node;

struct medea_job_queue {
    const medea_rigid_job *jobs;
    medea_map lines_by_width;
    size_t line_count, leaf_count;
    double *widths; /* ascending */
    width_line *lines;
    width_node *tree;
    medea_pool pool;
};

static bool list_widths(medea_job_queue *queue, size_t count)
{
    medea_map *map = &queue->lines_by_width;
    for (size_t i = 0; i < count; i++)
        if (!medea_map_insert(map, (uint64_t)queue->jobs[i].processors, 0))
            return false;
    queue->widths = medea_pool_take(&queue->pool, map->count, sizeof *queue->widths);
    queue->lines = medea_pool_take(&queue->pool, map->count, sizeof *queue->lines);
    if (!queue->widths || !queue->lines)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].used)
            queue->widths[queue->line_count++] = (double)map->slots[i].key;
    medea_sort(queue->widths, queue->line_count);
    for (size_t i = 0; i < queue->line_count; i++)
        *medea_map_find(map, (uint64_t)queue->widths[i]) = i;
    return true;
}

medea_job_queue *medea_job_queue_create(const medea_rigid_job *jobs, size_t count)
{
    medea_job_queue *queue = calloc(1, sizeof *queue);
    if (!queue)
        return NULL;
    *queue = (medea_job_queue){jobs, .leaf_count = 1};
    if (list_widths(queue, count)) {
        while (queue->leaf_count < queue->line_count)
            queue->leaf_count *= 2;
        queue->tree = medea_pool_take(&queue->pool, 2 * queue->leaf_count, sizeof *queue->tree);
    }
    if (!queue->tree) {
        medea_job_queue_destroy(queue);
        return NULL;
    }
    for (size_t node = 0; node < 2 * queue->leaf_count; node++)
        queue->tree[node] = (width_node){INFINITY, MEDEA_NONE};
    return queue;
}

void medea_job_queue_destroy(medea_job_queue *queue)
{
    if (!queue)
        return;
    for (size_t i = 0; i < queue->line_count; i++) {
        free(queue->lines[i].jobs);
        free(queue->lines[i].shortest);
    }
    medea_map_release(&queue->lines_by_width);
    medea_pool_release(&queue->pool);
    free(queue);
}

/* Closes the gaps, and leaves at least as many free slots as there are jobs. */
static bool repack(width_line *line)
{
    size_t capacity = SHORTEST_LINE, count = 0;
    while (capacity < 2 * line->count)
        capacity *= 2;
    uint32_t *jobs = calloc(capacity, sizeof *jobs);
    double *tree = calloc(2 * capacity, sizeof *tree);
    if (!jobs || !tree) {
        free(jobs);
        free(tree);
        return false;
    }
    for (size_t slot = line->first; slot < line->end; slot++) {
        if (isinf(line->shortest[line->capacity + slot]))
            continue;
        jobs[count] = line->jobs[slot];
        tree[capacity + count++] = line->shortest[line->capacity + slot];
    }
    for (size_t slot = count; slot < capacity; slot++)
        tree[capacity + slot] = INFINITY;
    for (size_t node = capacity - 1; node > 0; node--)
        tree[node] = MEDEA_MIN(tree[2 * node], tree[2 * node + 1]);
    free(line->jobs);
    free(line->shortest);
    *line = (width_line){jobs, tree, capacity, .end = count, .count = count};
    return true;
}

static void set_slot(medea_job_queue *queue, size_t index, size_t slot, double estimate)
{
    width_line *line = &queue->lines[index];
    double *shortest = line->shortest;
    shortest[line->capacity + slot] = estimate;
    for (size_t node = (line->capacity + slot) / 2; node > 0; node /= 2)
        shortest[node] = MEDEA_MIN(shortest[2 * node], shortest[2 * node + 1]);
    while (line->first < line->end && isinf(shortest[line->capacity + line->first]))
        line->first++;

    width_node *tree = queue->tree;
    tree[queue->leaf_count + index] =
        (width_node){shortest[1], line->first < line->end ? line->jobs[line->first] : MEDEA_NONE};
    for (size_t node = (queue->leaf_count + index) / 2; node > 0; node /= 2) {
        const width_node left = tree[2 * node], right = tree[2 * node + 1];
        tree[node] = (width_node){MEDEA_MIN(left.shortest, right.shortest),
                                  MEDEA_MIN(left.earliest, right.earliest)};
    }
}

bool medea_job_queue_add(medea_job_queue *queue, uint32_t job)
{
    const size_t index =
        *medea_map_find(&queue->lines_by_width, (uint64_t)queue->jobs[job].processors);
    width_line *line = &queue->lines[index];
    if (line->end == line->capacity && !repack(line))
        return false;
    line->count++;
    line->jobs[line->end++] = job;
    set_slot(queue, index, line->end - 1, queue->jobs[job].estimate);
    return true;
}

uint32_t medea_job_queue_head(const medea_job_queue *queue)
{
    return queue->tree[1].earliest;
}

typedef struct {
    const medea_job_queue *queue;
    const medea_job_hole *hole;
    uint32_t job; /* the earliest so far, and where it is */
    size_t line, slot;
} hole_search;

static bool ends_in_time(const medea_job_hole *hole, double estimate)
{
    return hole->now + estimate <= hole->deadline;
}

/* The line has a job that fits. */
static void search_line(hole_search *search, size_t index)
{
    const width_line *line = &search->queue->lines[index];
    size_t slot = line->first;
    if (search->queue->widths[index] > search->hole->extra) {
        size_t node = 1;
        while (node < line->capacity)
            node = 2 * node + !ends_in_time(search->hole, line->shortest[2 * node]);
        slot = node - line->capacity;
    }
    if (line->jobs[slot] < search->job)
        *search = (hole_search){search->queue, search->hole, line->jobs[slot], index, slot};
}

/* `node` stands for `span` lines from `first`. */
static void search_node(hole_search *search, size_t node, size_t first, size_t span)
{
    const medea_job_queue *queue = search->queue;
    const width_node *tree = queue->tree;
    if (tree[node].earliest >= search->job || queue->widths[first] > search->hole->idle ||
        (queue->widths[first] > search->hole->extra &&
         !ends_in_time(search->hole, tree[node].shortest)))
        return;
    if (span == 1) {
        search_line(search, first);
        return;
    }
    const size_t half = span / 2, sooner = tree[2 * node + 1].earliest < tree[2 * node].earliest;
    search_node(search, 2 * node + sooner, first + sooner * half, half);
    search_node(search, 2 * node + 1 - sooner, first + (1 - sooner) * half, half);
}

uint32_t medea_job_queue_take(medea_job_queue *queue, const medea_job_hole *hole)
{
    hole_search search = {queue, hole, .job = MEDEA_NONE};
    search_node(&search, 1, 0, queue->leaf_count);
    if (search.job != MEDEA_NONE) {
        queue->lines[search.line].count--;
        set_slot(queue, search.line, search.slot, INFINITY);
    }
    return search.job;
}
