/* Giving the pieces their final kinds, from what matching and the patterns have found. */
#ifndef MEDEA_TRACE_ACCOUNT_MARKS_H
#define MEDEA_TRACE_ACCOUNT_MARKS_H
#include "trace/account/pieces.h"
#include "trace/patterns/engine.h"

/* Both return false if memory runs out. */

/** Makes the time in blind calls unknown. */
bool medea_mark_unknown(const medea_blocks *blocks, medea_pieces *pieces);

/** Then makes waiting as much time as the patterns found, and a team's start and end overhead. */
bool medea_mark_waits(const medea_catalogue *catalogue, const medea_found_waits *found,
                      medea_pieces *pieces);

#endif
