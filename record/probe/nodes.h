/* Finding and making the nodes of a profile's call tree. */
#ifndef MEDEA_RECORD_NODES_H
#define MEDEA_RECORD_NODES_H
#include "record/probe/profile.h"

/** Returns the current node's child with `key`, made if need be. Never NULL. */
medea_node *medea_nodes_find(medea_profile *profile, medea_node_key key);
void medea_nodes_release(medea_profile *profile);

static inline bool medea_node_is(const medea_node *node, medea_node_key key)
{
    return node->key.what == key.what && node->key.site == key.site && node->key.kind == key.kind;
}

/** The same, through a cache. */
static inline medea_node *medea_nodes_child(medea_profile *profile, medea_node_key key)
{
    const uint64_t mixed =
        ((uintptr_t)profile->current ^ key.what ^ key.site << 7) * UINT64_C(0x9e3779b97f4a7c15);
    medea_node **slot = &profile->slots[(mixed >> 48) % MEDEA_NODE_SLOTS];
    if (__builtin_expect(
            !*slot || (*slot)->parent != profile->current || !medea_node_is(*slot, key), 0))
        *slot = medea_nodes_find(profile, key);
    return (*slot)->target;
}

#endif
