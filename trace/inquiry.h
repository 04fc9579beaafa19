/* An inquiry into one run: all that the analyses derive from it. Each part is made when it is first
 * asked for, and kept. Parts that are asked for together share one pass over the events.
 *
 *     medea_inquiry inquiry = {.store = store, .run = run};
 *     status = medea_inquire(&inquiry, MEDEA_PART_ACCOUNT | MEDEA_PART_PATH, err);
 *     ...
 *     medea_inquiry_release(&inquiry);
 *
 * Of a run with a window, the blocks, pieces, waits, stalls, path and graph are those of the whole
 * run, since causes may lie outside. All totals keep to the window. */
#ifndef MEDEA_TRACE_INQUIRY_H
#define MEDEA_TRACE_INQUIRY_H
#include "store/stored_run.h"
#include "trace/causes/path.h"
#include "trace/iterations/iterations.h"
#include "trace/replay/ideal.h"

/** Each part brings those that it is made from. A profile has only the places and the account. */
typedef enum {
    MEDEA_PART_PLACES = 1 << 0, /* and `regions` */
    MEDEA_PART_ITERATIONS = 1 << 1,
    MEDEA_PART_CUT = 1 << 2,  /* a step towards the pieces */
    MEDEA_PART_SCAN = 1 << 3, /* a step towards the blocks */
    MEDEA_PART_BLOCKS = 1 << 4,
    MEDEA_PART_PIECES = 1 << 5,    /* with their waiting not yet marked */
    MEDEA_PART_CATALOGUE = 1 << 6, /* and what the user's own patterns find */
    MEDEA_PART_WAITS = 1 << 7,     /* `found` */
    MEDEA_PART_LANDMARKS = 1 << 8, /* and the pieces' waiting */
    MEDEA_PART_ACCOUNT = 1 << 9,
    MEDEA_PART_STALLS = 1 << 10,
    MEDEA_PART_PATH = 1 << 11,
    MEDEA_PART_COSTS = 1 << 12, /* of the stalls, only the totals stay */
    /* The graph of a large trace takes the place of its blocks, which are matched anew if they are
     * asked for again. So ask for what needs them first. Their stock stays. */
    MEDEA_PART_GRAPH = 1 << 13,
    MEDEA_PART_IDEAL = 1 << 14
} medea_part;

typedef struct medea_inquiry {
    medea_store *store;
    const medea_run *run;
    const char *rules;                /* a file of activity rules, or NULL */
    const char *iteration;            /* the region whose visits are the iterations, or NULL */
    const char *const *pattern_files; /* the user's own: files, or folders of *.pattern */
    size_t pattern_file_count;

    unsigned made;        /* its parts */
    bool has_only_totals; /* see medea_inquire_totals */
    medea_regions regions;
    medea_places places;
    medea_iterations iterations;
    medea_blocks *blocks;
    medea_pieces pieces;
    medea_catalogue catalogue;
    medea_found_waits found;
    medea_landmarks landmarks;
    medea_account account;
    medea_stalls stalls;
    medea_path path;
    medea_delay_costs costs;
    medea_graph graph;
    medea_ideal ideal;
    medea_run divided; /* the run as the ranks of medea-mpi shared it */
} medea_inquiry;

/**
 * Makes those of `parts` that are not there. After a failure other than MEDEA_ERR_DATA, the inquiry
 * is good only for releasing.
 *
 * @retval MEDEA_ERR_DATA the run has no events, or no time passes in it; a pattern is wrong
 */
MEDEA_MUST_USE medea_status medea_inquire(medea_inquiry *inquiry, unsigned parts, medea_error *err);

/** The inquiry that `stored` shares; or else `own`, which the caller releases in any case. */
medea_inquiry *medea_inquiry_for(const medea_stored_run *stored, const char *rules,
                                 medea_inquiry *own);

/** Frees the parts, and keeps what the inquiry started with. */
void medea_inquiry_release(medea_inquiry *inquiry);

/** Frees the graph until it is asked for again. */
void medea_inquiry_drop_graph(medea_inquiry *inquiry);

/** Why a replay of the trace would mislead, as a clause; NULL if it would not. The inquiry has its
 * account. */
const char *medea_inquiry_blind_spot(const medea_inquiry *inquiry);

/** Whether any of the run's call paths is MPI, or another library's messages. */
bool medea_inquiry_communicates(const medea_inquiry *inquiry);

#endif
