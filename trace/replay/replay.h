/* Replaying a graph under other conditions, in time linear in its steps, needs and pieces.
 * With nothing changed, every step gets its measured times back. */
#ifndef MEDEA_TRACE_REPLAY_REPLAY_H
#define MEDEA_TRACE_REPLAY_REPLAY_H
#include "trace/replay/network.h"

/** What is different. Starts from medea_scenario_init, which changes nothing. */
typedef struct {
    double *factors;                 /* by place: what its time is multiplied by */
    float **weights;                 /* by location and piece: a further factor; NULL for 1 */
    medea_network measured, network; /* as it was, and as it is to be */
    double withheld;                 /* the share of that change which is not made */
    double bias;        /* the share by which a new transfer's time, or else its change, is off */
    unsigned dropped;   /* a bit for each medea_need_kind that no longer holds */
    bool keeps_unknown; /* unknown time stays as measured, whatever its factor */
    medea_pool pool;
} medea_scenario;

/** False if memory runs out; release `*out` even then. */
bool medea_scenario_init(const medea_graph *graph, medea_scenario *out);
void medea_scenario_release(medea_scenario *scenario);

/** Makes MPI take no time but for waiting. Its start, its end, its file I/O and
 * its unknown time stay. */
void medea_scenario_idealise(medea_scenario *scenario, const medea_graph *graph);

/** Multiplies the time of the `chosen` places. */
void medea_scenario_scale(medea_scenario *scenario, const medea_graph *graph, const bool *chosen,
                          double factor);

/**
 * Shares the work in the `chosen` places evenly among the threads that have any: visit by visit if
 * they make equally many, else over the whole run. False if memory runs out.
 */
bool medea_scenario_balance(medea_scenario *scenario, const medea_graph *graph, const bool *chosen);

typedef struct {
    double from_ns, to_ns;
} medea_new_times;

typedef struct {
    const medea_graph *graph;
    const medea_scenario *scenario;
    medea_new_times **times;     /* by location and step */
    double *ends_ns;             /* by location: its last event */
    double length_ns;            /* of the run */
    double part_ns;              /* of what is asked about: the window, or else the same */
    int64_t busy_ns;             /* as measured: when the last of its threads fell idle */
    bool keeps_pace;             /* the time between steps stays as it was */
    uint32_t first_row, end_row; /* the locations that this rank keeps lie between them */
    medea_pool pool;
} medea_replay;

/** Borrows `graph` and `scenario`. Release `*out` whatever the outcome. */
MEDEA_MUST_USE medea_status medea_replay_run(const medea_graph *graph,
                                             const medea_scenario *scenario, medea_replay *out,
                                             medea_error *err);
void medea_replay_release(medea_replay *replay);

/** For a divided run (border.h). A step that has not begun has NaN for `from_ns`. In each round the
 * threads run until they need such a step of another rank's; `pause` then sets some. */
typedef medea_status medea_replay_pause(void *context, medea_replay *replay, bool is_done,
                                        bool *goes_on, medea_error *err);
MEDEA_MUST_USE medea_status medea_replay_in_rounds(const medea_graph *graph,
                                                   const medea_scenario *scenario,
                                                   medea_replay_pause *pause, void *context,
                                                   medea_replay *out, medea_error *err);

/** A position in a location's time, as measured and as replayed. Starts with only its location. */
typedef struct {
    uint32_t location;
    size_t step, piece; /* the next step; a piece that starts by `at_ns` */
    int64_t at_ns;
    double new_ns;
} medea_replay_cursor;

/** Moves `cursor` on to `time_ns`, but not into a step, nor past one that begins only then.
 * Returns the replayed time. */
double medea_replay_advance(const medea_replay *replay, medea_replay_cursor *cursor,
                            int64_t time_ns);

/** The replayed time of a moment of the whole run: when the last thread then at work gets there. */
double medea_replay_moment(const medea_replay *replay, int64_t time_ns);

/** Moves a cursor past its next step. */
void medea_replay_pass(const medea_replay *replay, medea_replay_cursor *cursor);

#endif
