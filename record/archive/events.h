/* Turning one thread's raw events into OTF2's. */
#ifndef MEDEA_RECORD_EVENTS_H
#define MEDEA_RECORD_EVENTS_H
#include "record/archive/topology.h"
#include "record/logs/survey.h"

/** Writes a thread of the process that `definitions` has selected. Times never fall, and whatever
 * the thread left open is closed. Returns false if the log was damaged, and so ended early. */
bool medea_events_write(OTF2_EvtWriter *writer, const medea_recorded_thread *thread,
                        const medea_survey *survey, medea_definitions *definitions,
                        medea_topology *topology);

#endif
