#include "trace/match/task_graph.h"
#include <stdlib.h>

uint32_t medea_task_add(medea_task_graph *graph, uint32_t parent, bool is_child,
                        medea_task_moment created)
{
    graph->failed |= graph->task_count == MEDEA_NONE ||
                     !medea_reserve(graph->tasks, graph->task_capacity, graph->task_count + 1);
    if (graph->failed)
        return MEDEA_NONE;
    const uint32_t index = (uint32_t)graph->task_count++;
    medea_task_node *task = &graph->tasks[index];
    *task = (medea_task_node){
        .created = created, .parent = parent, .unfinished = 1, .predecessors = MEDEA_NONE};
    for (size_t what = 0; what < MEDEA_AWAIT_COUNT; what++) {
        task->ended[what].time_ns = MEDEA_NEVER;
        task->youngest[what] = MEDEA_NONE;
        task->older[what] = is_child ? graph->tasks[parent].youngest[what] : MEDEA_NONE;
        if (is_child)
            graph->tasks[parent].youngest[what] = index;
    }
    if (is_child)
        graph->tasks[parent].unfinished++;
    return index;
}

/* Returns the list that starts with `task`. */
static uint32_t prepend(medea_task_graph *graph, uint32_t task, uint32_t list)
{
    graph->failed |= graph->link_count == MEDEA_NONE ||
                     !medea_reserve(graph->links, graph->link_capacity, graph->link_count + 1);
    if (graph->failed)
        return list;
    graph->links[graph->link_count] = (medea_task_link){task, list};
    return (uint32_t)graph->link_count++;
}

static void precede(medea_task_graph *graph, uint32_t earlier, uint32_t task)
{
    if (earlier != MEDEA_NONE && earlier != task)
        graph->tasks[task].predecessors = prepend(graph, earlier, graph->tasks[task].predecessors);
}

/* A reader follows the last writer. A writer follows the readers since, who follow that writer. */
void medea_task_depend(medea_task_graph *graph, uint32_t task, uint64_t address, bool writes,
                       bool is_child)
{
    uint64_t *users =
        medea_map_insert(&graph->users, medea_mix(address) ^ graph->tasks[task].parent, UINT64_MAX);
    graph->failed |= !users;
    if (!users)
        return;
    const uint32_t writer = (uint32_t)(*users >> 32), readers = (uint32_t)*users;
    precede(graph, writer, task);
    for (uint32_t at = readers; writes && at != MEDEA_NONE; at = graph->links[at].next)
        precede(graph, graph->links[at].task, task);
    if (writes) /* after a wait, all that it followed are done */
        *users = (uint64_t)(is_child ? task : MEDEA_NONE) << 32 | MEDEA_NONE;
    else if (is_child)
        *users = (uint64_t)writer << 32 | prepend(graph, task, readers);
}

void medea_task_end(medea_task_graph *graph, uint32_t task, medea_task_moment moment)
{
    if (graph->tasks[task].ended[MEDEA_AWAIT_CHILDREN].time_ns != MEDEA_NEVER)
        return;
    graph->tasks[task].ended[MEDEA_AWAIT_CHILDREN] = moment;
    for (; task != MEDEA_NONE && --graph->tasks[task].unfinished == 0;
         task = graph->tasks[task].parent)
        graph->tasks[task].ended[MEDEA_AWAIT_DESCENDANTS] = moment;
}

uint32_t medea_task_collect(medea_task_graph *graph, uint32_t task, medea_await what)
{
    const uint32_t child = graph->tasks[task].youngest[what];
    if (child == MEDEA_NONE || graph->tasks[child].ended[what].time_ns == MEDEA_NEVER)
        return MEDEA_NONE;
    graph->tasks[task].youngest[what] = graph->tasks[child].older[what];
    return child;
}

void medea_task_graph_release(medea_task_graph *graph)
{
    free(graph->tasks);
    free(graph->links);
    medea_map_release(&graph->users);
    *graph = (medea_task_graph){0};
}
