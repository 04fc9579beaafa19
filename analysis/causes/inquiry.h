/* An inquiry into one run: what several analyses need of it, each part made once, when first asked
 * for. It starts with its first three members, and 0 for the rest. */
#ifndef MEDEA_ANALYSIS_CAUSES_INQUIRY_H
#define MEDEA_ANALYSIS_CAUSES_INQUIRY_H
#include "analysis/causes/path.h"
#include "analysis/replay/graph.h"
#include "base/result.h"

/** Each part brings those that it is made from. All but the first need a trace. */
typedef enum {
    MEDEA_PART_PLACES,
    MEDEA_PART_PIECES,
    MEDEA_PART_BLOCKS,
    MEDEA_PART_LINKS,
    MEDEA_PART_GRAPH,
    MEDEA_PART_WAITS, /* `catalogue`, `found` and `stalls`; it marks the pieces that wait */
    MEDEA_PART_PATH,
    MEDEA_PART_COSTS
} medea_part;

typedef struct {
    medea_store *store;
    const medea_run *run;
    const char *rules; /* a file of activity rules, or NULL */

    unsigned made; /* a bit for each part */
    medea_places places;
    medea_pieces pieces;
    medea_blocks *blocks;
    medea_links links;
    medea_graph graph;
    medea_catalogue catalogue;
    medea_found_waits found; /* its totals; the instances have become the stalls */
    medea_stalls stalls;
    medea_path path;
    medea_delay_costs costs;
} medea_inquiry;

/** After a failure other than MEDEA_ERR_DATA, the inquiry is good only for releasing. */
MEDEA_MUST_USE medea_status medea_inquire(medea_inquiry *inquiry, medea_part part,
                                          medea_error *err);
void medea_inquiry_release(medea_inquiry *inquiry);

/** Frees the graph until it is asked for again. */
void medea_inquiry_drop_graph(medea_inquiry *inquiry);

bool medea_has_events(const medea_run *run);

/** Why the order of a trace's communication is not known well enough to replay it, as a clause;
 * NULL if it is. The inquiry has its blocks. */
const char *medea_inquiry_blind_spot(const medea_inquiry *inquiry);

/** Options of the analyses of causes. All zero is the default. */
typedef struct {
    const char *rules;
    medea_inquiry *shared; /* into the same run, if several analyses are to share one */
} medea_cause_options;

#endif
