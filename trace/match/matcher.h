/* A matcher turns one way of meeting into edges. To add one: a file here, a row in matchers.c, its
 * kinds in edges.h and edges.c, and patterns that read the table `edges`. */
#ifndef MEDEA_TRACE_MATCH_MATCHER_H
#define MEDEA_TRACE_MATCH_MATCHER_H
#include "trace/match/blocks.h"

/** An event that a matcher asked for, and its innermost visit as a call. */
typedef struct {
    medea_event event;
    uint32_t call;
} medea_clue;

typedef struct medea_clues {
    medea_clue *items; /* in order of time */
    size_t count, capacity;
} medea_clues;

#define MEDEA_EVENT_BIT(kind) (UINT64_C(1) << (kind))

/**
 * A visit that can block starts out blind, and so as unknown time, unless it holds an event that
 * some matcher takes. An edge that is not presumed clears `is_blind`. Where an event's partners are
 * missing, the matcher calls medea_call_blind.
 */
typedef struct {
    uint64_t event_kinds;                        /* a MEDEA_EVENT_BIT for each that is a clue */
    bool (*wants_visit)(const medea_role *role); /* optional: its leave is a clue */
    bool wants_streams;                          /* the same for every visit on a stream */
    bool (*match)(medea_blocks *blocks, const medea_clues *by_location); /* false without memory */
    bool crosses_ranks; /* it needs other processes' clues, so one rank does a trace that has any */
} medea_matcher;

/** What the matcher of devices leaves in the blocks. */
void medea_device_work_destroy(struct medea_device_work *work);

/** In the order in which they run. Messages and collectives are paired before them all. */
extern const medea_matcher *const medea_matchers[];
extern const size_t medea_matcher_count;

/* These set `blocks->failed` if memory runs out, and then do nothing. They may move the calls. */

/** Returns its index, or MEDEA_NONE. */
uint32_t medea_call_add(medea_blocks *blocks, uint32_t location, medea_block_call call);

void medea_edge_add(medea_blocks *blocks, uint32_t location, medea_edge edge);

/** Adds an edge with two new calls: `location` is held for `held`, until what `cause` does at
 * `cause_ns`. It is left out if its times or locations make no sense. */
void medea_edge_between(medea_blocks *blocks, medea_edge_kind kind, uint32_t location,
                        medea_block_call held, uint32_t cause, int64_t cause_ns);

/** Starts a gathering, and returns its index. Its givers are the calls added next. */
uint32_t medea_gathering_add(medea_blocks *blocks, medea_operation operation,
                             uint32_t member_count);
void medea_gathering_add_giver(medea_blocks *blocks, medea_ref call);

/** Notes that a call's partners are not all known. One that cannot block is left alone. */
void medea_call_blind(medea_blocks *blocks, uint32_t location, uint32_t call);

/** A call that ends sooner than this after another begins is no sign that it waited for it. */
enum { MEDEA_LEAST_SEEN_WAIT_NS = 10000 };

static inline float medea_edge_bytes(uint64_t bytes)
{
    return bytes == MEDEA_UNKNOWN_BYTES ? NAN : (float)bytes;
}

#endif
