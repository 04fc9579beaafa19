/* A first reading of a thread's slices: its call tree with totals, and which node is its phase. */
#ifndef MEDEA_RECORD_TALLY_H
#define MEDEA_RECORD_TALLY_H
#include "record/logs/recording.h"

typedef struct {
    medea_raw_kind kind;
    uint64_t what, site;
    uint32_t parent;
    uint64_t visits, ticks, skipped, trips;
    /* As a phase. For the user's, the first node of that name stands for all. */
    bool is_marked, is_withdrawn, has_own_numbers;
    uint64_t turns, first_turn, last_turn, last_number, marked_ticks, open_marks;
    uint32_t siblings_in_step;
} medea_tallied_node;

/** Starts as {0}. */
typedef struct {
    medea_tallied_node *nodes;
    size_t node_count;
    medea_map marked; /* from a name to its first node */
    uint64_t position, slice_ticks, team_index;
    bool has_team, is_damaged;
} medea_tally;

/** Reads on, as far as the thread's header says. */
void medea_tally_update(medea_tally *tally, const medea_recorded_thread *thread);
void medea_tally_release(medea_tally *tally);

/** The node whose turns are the thread's iterations, for all that is known so far; or 0. */
uint32_t medea_tally_phase(const medea_tally *tally);

bool medea_tallied_is_loop(const medea_tallied_node *node);
bool medea_tallied_is_branch(const medea_tallied_node *node);

/** Whether it is MPI_Init or MPI_Finalize, which take long and are not the program's work. */
bool medea_tallied_is_mpi_setup(const medea_tallied_node *node);

/** What one visit of each kind costs a process, in nanoseconds. */
typedef struct {
    double hooks, source, count, call, skip;
    double per_tick;
} medea_visit_costs;

medea_visit_costs medea_visit_costs_of(const medea_recorded_process *process);
double medea_visit_cost(const medea_visit_costs *costs, const medea_tallied_node *node);

#endif
