#include "trace/match/matcher.h"
#include "trace/match/steps.h"

#define TURNS(own, cause) .turn = MEDEA_TURN_##own, .cause_turn = MEDEA_TURN_##cause

const medea_edge_type medea_edge_kinds[MEDEA_EDGE_KIND_COUNT] = {
    [MEDEA_EDGE_MESSAGE] = {"message", .need = MEDEA_NEED_MESSAGE},
    [MEDEA_EDGE_HANDSHAKE] = {"handshake", .need = MEDEA_NEED_HANDSHAKE},
    [MEDEA_EDGE_DELIVERY] = {"delivery", .need = MEDEA_NEED_DELIVERY},
    [MEDEA_EDGE_POSTED] = {"posted", .need = MEDEA_NEED_HANDSHAKE},
    [MEDEA_EDGE_BUFFER] = {"buffer", .need = MEDEA_NEED_BUFFER},
    [MEDEA_EDGE_BARRIER] = {"barrier", .need = MEDEA_NEED_MPI_BARRIER},
    [MEDEA_EDGE_ALL_TO_ALL] = {"all_to_all", .need = MEDEA_NEED_COLLECTIVE},
    [MEDEA_EDGE_ONE_TO_ALL] = {"one_to_all", .need = MEDEA_NEED_COLLECTIVE},
    [MEDEA_EDGE_ALL_TO_ONE] = {"all_to_one", .need = MEDEA_NEED_COLLECTIVE},
    [MEDEA_EDGE_SCAN] = {"scan", .need = MEDEA_NEED_COLLECTIVE},
    [MEDEA_EDGE_FINALIZE] = {"finalize", .need = MEDEA_NEED_COLLECTIVE},
    [MEDEA_EDGE_CREATION] = {"creation", .need = MEDEA_NEED_COLLECTIVE},
    [MEDEA_EDGE_FENCE] = {"fence", .need = MEDEA_NEED_COLLECTIVE},
    [MEDEA_EDGE_FILE] = {"file", .need = MEDEA_NEED_COLLECTIVE},
    [MEDEA_EDGE_NEIGHBOUR] = {"neighbour", .need = MEDEA_NEED_DELIVERY},
    [MEDEA_EDGE_POST] = {"post", .need = MEDEA_NEED_DELIVERY},
    [MEDEA_EDGE_COMPLETE] = {"complete", .need = MEDEA_NEED_DELIVERY},
    [MEDEA_EDGE_WINDOW_LOCK] = {"window_lock", .need = MEDEA_NEED_DELIVERY},
    [MEDEA_EDGE_PROGRESS] = {"progress", .need = MEDEA_NEED_DELIVERY},
    [MEDEA_EDGE_LATECOMER] = {"latecomer", .need = MEDEA_NEED_OTHER},
    [MEDEA_EDGE_TEAM_BARRIER] = {"team_barrier", .need = MEDEA_NEED_TEAM},
    [MEDEA_EDGE_LOCK] = {"lock", MEDEA_NEED_LOCK, TURNS(ACQUIRE, RELEASE)},
    [MEDEA_EDGE_CRITICAL] = {"critical", MEDEA_NEED_LOCK, TURNS(ACQUIRE, RELEASE)},
    [MEDEA_EDGE_MUTEX] = {"mutex", MEDEA_NEED_LOCK, TURNS(ACQUIRE, RELEASE)},
    [MEDEA_EDGE_ORDERED] = {"ordered", MEDEA_NEED_LOCK, TURNS(ACQUIRE, RELEASE)},
    [MEDEA_EDGE_DOACROSS] = {"doacross", MEDEA_NEED_OTHER, TURNS(VISIT, RELEASE)},
    [MEDEA_EDGE_TASK_START] = {"task_start", MEDEA_NEED_OTHER, TURNS(VISIT, RELEASE)},
    [MEDEA_EDGE_TASKWAIT] = {"taskwait", MEDEA_NEED_OTHER, TURNS(VISIT, RELEASE)},
    [MEDEA_EDGE_TASK_DEPENDENCE] = {"task_dependence", MEDEA_NEED_OTHER, TURNS(VISIT, RELEASE)},
    [MEDEA_EDGE_RUNNING_TASK] = {"running_task", MEDEA_NEED_OTHER, TURNS(VISIT, RELEASE)},
    [MEDEA_EDGE_BARRIER_GAP] = {"barrier_gap", MEDEA_NEED_OTHER, TURNS(VISIT, RELEASE)},
    [MEDEA_EDGE_IMPLICIT_BARRIER_GAP] = {"implicit_barrier_gap", MEDEA_NEED_OTHER,
                                         TURNS(VISIT, RELEASE)},
    [MEDEA_EDGE_THREAD_START] = {"thread_start", MEDEA_NEED_OTHER, MEDEA_HOLD_IDLE,
                                 TURNS(TEAM_ENTER, FORK)},
    [MEDEA_EDGE_TEAM_END] = {"team_end", MEDEA_NEED_OTHER, MEDEA_HOLD_IDLE,
                             TURNS(JOIN, TEAM_LEAVE)},
    [MEDEA_EDGE_LAUNCH] = {"launch", MEDEA_NEED_OTHER, .hold = MEDEA_HOLD_IDLE},
    [MEDEA_EDGE_STREAM_WAIT] = {"stream_wait", MEDEA_NEED_OTHER, .hold = MEDEA_HOLD_IDLE},
    [MEDEA_EDGE_LAUNCH_TURN] = {"launch_turn", MEDEA_NEED_OTHER, MEDEA_HOLD_IDLE,
                                TURNS(TEAM_ENTER, VISIT)},
    [MEDEA_EDGE_DEVICE_SYNC] = {"device_sync", .need = MEDEA_NEED_OTHER},
    [MEDEA_EDGE_DEVICE_COLLECTIVE] = {"device_collective", .need = MEDEA_NEED_COLLECTIVE},
    [MEDEA_EDGE_PRESUMED_JOIN] = {"presumed_join", MEDEA_NEED_OTHER, MEDEA_HOLD_PRESUMED,
                                  TURNS(JOIN, TEAM_LEAVE)},
    [MEDEA_EDGE_PRESUMED_MESSAGE] = {"presumed_message", MEDEA_NEED_DELIVERY,
                                     .hold = MEDEA_HOLD_PRESUMED},
};

uint32_t medea_call_add(medea_blocks *blocks, uint32_t location, medea_block_call call)
{
    medea_location_blocks *at = &blocks->locations[location];
    blocks->failed |= at->call_count == MEDEA_NONE ||
                      !medea_reserve(at->calls, at->call_capacity, at->call_count + 1);
    if (blocks->failed)
        return MEDEA_NONE;
    at->calls[at->call_count] = call;
    return (uint32_t)at->call_count++;
}

void medea_edge_add(medea_blocks *blocks, uint32_t location, medea_edge edge)
{
    medea_location_blocks *at = &blocks->locations[location];
    blocks->failed = blocks->failed || !medea_edges_append(&at->edges, &edge);
    if (!blocks->failed && medea_edge_kinds[edge.kind].hold != MEDEA_HOLD_PRESUMED)
        at->calls[edge.call].is_blind = false;
}

void medea_edge_between(medea_blocks *blocks, medea_edge_kind kind, uint32_t location,
                        medea_block_call held, uint32_t cause, int64_t cause_ns)
{
    if (cause == MEDEA_NONE || cause == location || cause_ns == MEDEA_NEVER ||
        cause_ns > held.leave_ns || held.enter_ns > held.leave_ns ||
        blocks->run->locations[cause].event_count == 0)
        return;
    held.turn = (uint8_t)medea_edge_kinds[kind].turn;
    const medea_block_call instant = {cause_ns, cause_ns, MEDEA_NONE,
                                      .turn = (uint8_t)medea_edge_kinds[kind].cause_turn};
    const uint32_t call = medea_call_add(blocks, location, held);
    medea_edge_add(
        blocks, location,
        (medea_edge){call, {cause, medea_call_add(blocks, cause, instant)}, .kind = (uint8_t)kind});
    if (!blocks->failed)
        blocks->locations[location].calls[call].is_blind = held.is_blind;
}

uint32_t medea_gathering_add(medea_blocks *blocks, medea_operation operation, uint32_t member_count)
{
    blocks->failed |=
        !medea_reserve(blocks->gatherings, blocks->gathering_capacity, blocks->gathering_count + 1);
    if (blocks->failed)
        return MEDEA_NONE;
    blocks->gatherings[blocks->gathering_count] =
        (medea_gathering){blocks->giver_count, 0, member_count, .operation = operation};
    return (uint32_t)blocks->gathering_count++;
}

void medea_gathering_add_giver(medea_blocks *blocks, medea_ref call)
{
    blocks->failed |=
        !medea_reserve(blocks->givers, blocks->giver_capacity, blocks->giver_count + 1);
    if (blocks->failed)
        return;
    blocks->givers[blocks->giver_count++] = call;
    blocks->gatherings[blocks->gathering_count - 1].giver_count++;
}

void medea_call_blind(medea_blocks *blocks, uint32_t location, uint32_t call)
{
    medea_block_call *at = call == MEDEA_NONE ? NULL : &blocks->locations[location].calls[call];
    if (at && at->can_wait && medea_call_role(blocks, at)->can_block)
        at->is_blind = true;
}

bool medea_edges_list(const medea_blocks *blocks, uint32_t location, uint64_t kinds,
                      medea_edges *out)
{
    const medea_edges *stored = &blocks->locations[location].edges;
    out->count = 0;
    bool ok = medea_message_edges(blocks, location, kinds, out);
    for (size_t i = 0; ok && i < stored->count; i++)
        if (kinds >> stored->items[i].kind & 1)
            ok = medea_edges_append(out, &stored->items[i]);
    return ok;
}
