#include "record/probe/throttle.h"
#include "record/common/source_probe.h"
#include "record/probe/costs.h"
#include "record/probe/nodes.h"
#include <inttypes.h>

enum { SHORTEST_WINDOW_US = 2000, WINDOW_US_PER_NODE = 2, FEWEST_VISITS = 32 };

static uint64_t recent_visits(const medea_node *node)
{
    return node->earlier_visits + node->values[MEDEA_VALUE_VISITS] - node->judged_visits;
}

/* Only functions and the probes of instrumented source can be switched off, and so count. */
static uint64_t recent_cost_ps(const medea_node *node)
{
    if (node->key.kind == MEDEA_RAW_ENTER_FUNCTION)
        return recent_visits(node) * medea_costs.hooks_ps;
    if (node->key.kind != MEDEA_RAW_ENTER_PROBE)
        return 0;
    return recent_visits(node) *
           (node->key.site == MEDEA_PROBE_BRANCH ? medea_costs.count_ps : medea_costs.source_ps);
}

static medea_node *costliest(const medea_profile *profile)
{
    medea_node *worst = NULL;
    uint64_t worst_ps = 0;
    for (medea_node *node = profile->newest; node; node = node->older) {
        const bool may_go = !node->is_kept && !node->is_doomed &&
                            (node->role == MEDEA_NODE_PLAIN || node->turns <= 1);
        if (may_go && recent_visits(node) >= FEWEST_VISITS && recent_cost_ps(node) > worst_ps)
            worst_ps = recent_cost_ps(worst = node);
    }
    return worst;
}

/* One probe serves all call paths of its region. */
static bool is_kept_elsewhere(const medea_profile *profile, const medea_node *node)
{
    for (const medea_node *other = profile->newest; other; other = other->older)
        if (other->is_kept && medea_node_is(other, node->key))
            return true;
    return false;
}

/* Half the budget: probes cost more in a real program than where they were timed. */
static uint64_t allowance_ps(uint64_t elapsed_ns, uint64_t cost_ps)
{
    const uint64_t pure_ns = elapsed_ns > cost_ps / 1000 ? elapsed_ns - cost_ps / 1000 : 0;
    return pure_ns / 1000 * medea_process_budget_ppm / 2;
}

/* A short outburst may use up what the quiet time before it has saved. */
static void judge_window(medea_profile *profile, uint64_t window_ns)
{
    uint64_t window_ps = 0;
    for (const medea_node *node = profile->newest; node; node = node->older)
        window_ps += recent_cost_ps(node);
    profile->spent_ps += window_ps;
    profile->judged_ns += window_ns;
    if (profile->spent_ps <= allowance_ps(profile->judged_ns, profile->spent_ps))
        return;
    const uint64_t allowed_ps = allowance_ps(window_ns, window_ps);
    for (medea_node *node; window_ps > allowed_ps && (node = costliest(profile));) {
        node->is_kept = is_kept_elsewhere(profile, node);
        node->is_doomed = !node->is_kept;
        window_ps -= node->is_doomed ? recent_cost_ps(node) : 0;
    }
}

uint64_t medea_throttle_judge(medea_profile *profile)
{
    /* A node takes some nanoseconds to judge, and that should stay under 1% of the window. */
    const uint64_t window_us = (uint64_t)profile->newest->id * WINDOW_US_PER_NODE;
    const uint64_t now_ns = medea_clock_steady_ns();
    if (profile->last_judgement)
        judge_window(profile, now_ns - profile->last_judgement);
    profile->last_judgement = now_ns;
    for (medea_node *node = profile->newest; node; node = node->older)
        node->judged_visits += recent_visits(node);
    return profile->last + medea_clock_rough_ticks(SHORTEST_WINDOW_US + window_us);
}

void medea_throttle_note_off(medea_node *node)
{
    node->is_doomed = false;
    medea_note("off %u %" PRIu64, node->key.kind, node->key.what);
}
