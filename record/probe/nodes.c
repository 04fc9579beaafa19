/* Nodes are mapped, not allocated: the probe may have fired inside the program's own malloc. */
#include "record/probe/nodes.h"
#include "record/probe/phase.h"
#include "record/probe/process.h"
#include <errno.h>
#include <sys/mman.h>

enum { BLOCK_NODES = 1024 };

/* Past either, recursion makes no more call paths. */
enum { MAX_RECURSIVE_DEPTH = 100, MAX_RECURSIVE_NODES = 50000 };

typedef struct medea_node_block {
    struct medea_node_block *older;
    medea_node nodes[BLOCK_NODES];
} node_block;

static medea_node *allocate(medea_profile *profile)
{
    if (profile->spare == profile->spare_end) {
        node_block *block =
            mmap(NULL, sizeof *block, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (block == MAP_FAILED)
            return NULL;
        block->older = profile->blocks;
        profile->blocks = block;
        profile->spare = block->nodes;
        profile->spare_end = block->nodes + BLOCK_NODES;
    }
    return profile->spare++;
}

void medea_nodes_release(medea_profile *profile)
{
    for (node_block *block = profile->blocks, *older; block; block = older) {
        older = block->older;
        munmap(block, sizeof *block);
    }
}

static medea_node *caller_to_return_to(const medea_profile *profile, medea_node_key key)
{
    if (profile->current->depth < MAX_RECURSIVE_DEPTH && profile->newest->id < MAX_RECURSIVE_NODES)
        return NULL;
    medea_node *caller = profile->current;
    while (caller && !medea_node_is(caller, key))
        caller = caller->parent;
    if (caller)
        medea_note_warning("recursion was too deep or too varied to give each level a call path: "
                           "deeper calls count for the innermost path of the same region");
    return caller;
}

static void define(medea_profile *profile, medea_node *node)
{
    pthread_mutex_lock(&profile->lock);
    node->id = profile->newest->id + 1;
    node->older = profile->newest;
    profile->newest = node;
    const uint64_t words[] = {node->parent->id, node->key.kind, node->key.what, node->key.site};
    if (profile->log)
        medea_log_event(profile->log, MEDEA_RAW_NODE, profile->last, words, 4);
    pthread_mutex_unlock(&profile->lock);
    node->role = medea_phase_role(profile, node);
    if (node->key.kind == MEDEA_RAW_ENTER_MPI || node->role == MEDEA_NODE_PHASE)
        for (medea_node *caller = node; caller; caller = caller->parent)
            caller->is_kept = true;
}

static medea_node *add_child(medea_profile *profile, medea_node_key key)
{
    medea_node *node = allocate(profile), *parent = profile->current;
    if (!node) {
        medea_process_stop(ENOMEM);
        return &profile->overflow;
    }
    *node = (medea_node){.key = key,
                         .parent = parent,
                         .target = caller_to_return_to(profile, key),
                         .next_sibling = parent->first_child,
                         .depth = parent->depth + 1};
    parent->first_child = node;
    if (!node->target) {
        node->target = node;
        define(profile, node);
    }
    return node;
}

medea_node *medea_nodes_find(medea_profile *profile, medea_node_key key)
{
    medea_node *node = profile->current->first_child;
    while (node && !medea_node_is(node, key))
        node = node->next_sibling;
    if (!node) {
        const int saved_errno = errno;
        node = add_child(profile, key);
        errno = saved_errno;
    }
    return node;
}
