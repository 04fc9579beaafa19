/*
 * Where iterations begin. The user may say so. Otherwise any outermost repetition on the main
 * thread may turn out to be the main loop: a loop of instrumented source, or a region whose callers
 * have been visited only once. Each such candidate marks its turns, and the collector chooses.
 */
#ifndef MEDEA_RECORD_PHASE_H
#define MEDEA_RECORD_PHASE_H
#include "record/probe/profile.h"

/** The role of a node that has just been made. */
medea_node_role medea_phase_role(medea_profile *profile, const medea_node *node);

/* For nodes that have a role, with the profile charged up to now. */
void medea_phase_enter(medea_profile *profile, medea_node *node);
void medea_phase_leave(medea_profile *profile, medea_node *node);

/** The loop `node` begins a trip. */
void medea_phase_trip(medea_profile *profile, medea_node *node);

#endif
