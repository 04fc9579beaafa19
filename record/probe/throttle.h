/* Keeping to the budget within one run, by telling the costliest probes to switch themselves off.
 */
#ifndef MEDEA_RECORD_THROTTLE_H
#define MEDEA_RECORD_THROTTLE_H
#include "record/probe/profile.h"

/** Dooms nodes if the probes have cost too much. Returns the time at which to ask again. */
uint64_t medea_throttle_judge(medea_profile *profile);

/** Notes that the doomed `node`'s probe is now off. */
void medea_throttle_note_off(medea_node *node);

#endif
