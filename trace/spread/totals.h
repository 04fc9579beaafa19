/* Letting the ranks of medea-mpi share an inquiry. Each follows and matches the events of its own
 * processes, and the leader gets the totals. */
#ifndef MEDEA_TRACE_SPREAD_TOTALS_H
#define MEDEA_TRACE_SPREAD_TOTALS_H
#include "trace/inquiry.h"

/**
 * As medea_inquire for the account, and for the ideal if `with_ideal`. The caller reads only those,
 * the places, the pieces' forks, the catalogue, the totals and the worst of the waits, and the
 * blocks' stock. That lets other ranks share the work, if there are any.
 */
MEDEA_MUST_USE medea_status medea_inquire_totals(medea_inquiry *inquiry, bool with_ideal,
                                                 medea_error *err);

/** The part of a rank other than the leader in MEDEA_JOB_TOTALS. */
MEDEA_MUST_USE medea_status medea_totals_serve(medea_error *err);

#endif
