/* At the end of a divided import, the ranks hand the leader what it needs for the profile: each
 * location's call tree, and the sketches. Their events are not among that. */
#ifndef MEDEA_STORE_SPREAD_HANDOVER_H
#define MEDEA_STORE_SPREAD_HANDOVER_H
#include "base/parcel.h"
#include "store/track.h"

/** The tracks have ended. */
void medea_handover_put(const medea_track_commons *commons, medea_track *const *tracks,
                        size_t count, medea_parcel *parcel);

/** Adds to `commons`, and appends to the growing array `*tracks`. */
MEDEA_MUST_USE medea_status medea_handover_take(medea_parcel *parcel, medea_track_commons *commons,
                                                medea_track ***tracks, size_t *count,
                                                size_t *capacity, medea_error *err);

#endif
