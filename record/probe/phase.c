#include "record/probe/phase.h"
#include "record/common/source_probe.h"
#include "record/probe/filter.h"

/* Marking turns that are shorter than this on average would distort them. */
enum { SHORTEST_TURN_US = 10, TURNS_ON_TRIAL = 64 };

/* Siblings that take turns belong to one loop, which the first of them stands for. */
enum { TURNS_IN_STEP = 3, TURNS_COMPARED = 8 };

static bool is_probe(const medea_node *node, medea_probe_kind kind)
{
    return node->key.kind == MEDEA_RAW_ENTER_PROBE && node->key.site == kind;
}

static bool is_outermost(const medea_profile *profile, const medea_node *node)
{
    for (node = node->parent; node; node = node->parent)
        if (node->role != MEDEA_NODE_CANDIDATE || node->turns > 1)
            return false;
    return !profile->has_phase;
}

medea_node_role medea_phase_role(medea_profile *profile, const medea_node *node)
{
    if (node->key.kind == MEDEA_RAW_COUNTER || is_probe(node, MEDEA_PROBE_BRANCH))
        return MEDEA_NODE_PLAIN;
    if (node->key.kind == MEDEA_RAW_ENTER_ITERATION || medea_filter_is_phase(node->key.what)) {
        profile->has_phase = true;
        return MEDEA_NODE_PHASE;
    }
    return is_outermost(profile, node) ? MEDEA_NODE_CANDIDATE : MEDEA_NODE_PLAIN;
}

/* Returns the first sibling that has had exactly one turn since the last of `node`, or NULL. */
static const medea_node *sibling_in_step(const medea_node *node)
{
    const medea_node *first = NULL;
    for (const medea_node *other = node->next_sibling; other; other = other->next_sibling)
        if (other->role == MEDEA_NODE_CANDIDATE && other->last_turn > node->last_turn &&
            other->turn_before_last < node->last_turn)
            first = other;
    return first;
}

static void withdraw(medea_profile *profile, medea_node *node, const medea_node *in_step)
{
    node->role = MEDEA_NODE_PLAIN;
    medea_profile_mark(profile, MEDEA_MARK_WITHDRAWN, node, in_step ? in_step->id : 0);
}

static void take_turn(medea_profile *profile, medea_node *node)
{
    const uint64_t now = profile->last;
    const medea_node *in_step =
        node->turns > 0 && node->turns <= TURNS_COMPARED ? sibling_in_step(node) : NULL;
    node->turns_in_step = in_step ? node->turns_in_step + 1 : 0;
    if (node->turns_in_step == TURNS_IN_STEP) {
        withdraw(profile, node, in_step);
    } else if (node->turns >= TURNS_ON_TRIAL &&
               now - node->first_turn < node->turns * medea_clock_rough_ticks(SHORTEST_TURN_US)) {
        withdraw(profile, node, NULL);
    } else {
        if (node->turns == 0)
            node->first_turn = now;
        node->turn_before_last = node->last_turn;
        node->last_turn = now;
        medea_profile_mark(profile, MEDEA_MARK_TURN, node, node->turns++);
    }
}

/* A phase's `turns` counts the iterations that it has open. */
static void begin_iteration(medea_profile *profile, medea_node *node)
{
    node->turns++;
    medea_profile_mark(profile, MEDEA_MARK_BEGIN, node,
                       node->key.kind == MEDEA_RAW_ENTER_ITERATION ? profile->number : UINT64_MAX);
}

static void end_iteration(medea_profile *profile, medea_node *node)
{
    if (node->turns == 0)
        return;
    node->turns--;
    medea_profile_mark(profile, MEDEA_MARK_END, node, 0);
}

void medea_phase_enter(medea_profile *profile, medea_node *node)
{
    if (node->role == MEDEA_NODE_CANDIDATE && !is_outermost(profile, node))
        node->role = MEDEA_NODE_PLAIN;
    else if (is_probe(node, MEDEA_PROBE_LOOP))
        return;
    else if (node->role == MEDEA_NODE_PHASE)
        begin_iteration(profile, node);
    else
        take_turn(profile, node);
}

void medea_phase_leave(medea_profile *profile, medea_node *node)
{
    if (node->role == MEDEA_NODE_PHASE)
        end_iteration(profile, node);
    else if (node->turns <= 1 || is_probe(node, MEDEA_PROBE_LOOP))
        medea_profile_mark(profile, MEDEA_MARK_LEFT, node, 0);
}

void medea_phase_trip(medea_profile *profile, medea_node *node)
{
    if (node->role == MEDEA_NODE_PHASE) {
        end_iteration(profile, node);
        begin_iteration(profile, node);
    } else if (profile->has_phase) {
        node->role = MEDEA_NODE_PLAIN;
    } else {
        take_turn(profile, node);
    }
}
