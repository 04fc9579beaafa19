/* A thread's enters and leaves in OTF2, and between them what its log of samples holds. With
 * sampling, they are written as calling contexts, which OTF2 does not allow beside plain enters. */
#ifndef MEDEA_RECORD_ARCHIVE_VISITS_H
#define MEDEA_RECORD_ARCHIVE_VISITS_H
#include "record/archive/topology.h"
#include "record/logs/stacks.h"
#include "record/logs/timeline.h"

/** The caller sets the first six members. */
typedef struct {
    OTF2_EvtWriter *writer;
    medea_definitions *definitions;
    medea_topology *topology;
    const medea_recorded_thread *thread;
    uint64_t *time_ns;        /* of the last record */
    const uint64_t *limit_ns; /* that no record may pass */

    OTF2_AttributeList *attributes;
    struct medea_open_visit *open;
    size_t depth, capacity;
    OTF2_CallingContextRef last_context;
    const medea_stack *last_stack;
    medea_timeline timeline;
    uint64_t period_ns, ready_ns, counts[MEDEA_MOST_COUNTERS], io_count;
    bool owes_reading, has_counts;
} medea_visit_writer;

void medea_visits_begin(medea_visit_writer *self);
void medea_visits_end(medea_visit_writer *self);

/** Enters the region of an event, whose call site may stand for a stack. */
void medea_visits_enter(medea_visit_writer *self, OTF2_AttributeList *attributes,
                        const medea_raw_event *event);
void medea_visits_enter_program(medea_visit_writer *self);
void medea_visits_leave(medea_visit_writer *self, OTF2_AttributeList *attributes);

/** Writes the samples, I/O and readings before `ticks`, which is `time_ns` in the trace. */
void medea_visits_catch_up(medea_visit_writer *self, uint64_t ticks, uint64_t time_ns);

/** Defines the timer, and what each thread has used, as properties of its location. */
void medea_visits_define(medea_definitions *definitions);

#endif
