/* What the steps of a clustering share. */
#ifndef MEDEA_ANALYSIS_CLUSTER_INTERNAL_H
#define MEDEA_ANALYSIS_CLUSTER_INTERNAL_H
#include "analysis/cluster/cluster.h"
#include "base/text.h"
#include "stats/cluster/choice.h"
#include "stats/cluster/dbscan.h"
#include "stats/dynamics/phases.h"

/** One variable within one cluster. */
typedef struct {
    double mean, sd, min, max; /* in the column's unit */
    double typical;            /* the value in the row nearest the centre */
    double share;              /* of the column's total; NaN if it has negative values */
    double deviation; /* of the centre from the mean of all, in standard deviations when scaled */
} medea_trait;

/** How far a variable's values are spread upwards. All 0 if no two are equal. */
typedef struct {
    double step;          /* in which it is measured, such as 1 for a count or a clock's tick */
    double growth;        /* the same for steps in proportion to the value: 1 for powers of two */
    double zero;          /* the reach of a 0, unless it... */
    bool has_ruled_zeros; /* which go with, or exclude, those of another variable */
} medea_blur;

typedef struct {
    const medea_cluster_options *options;
    medea_clustering found;
    size_t first; /* the lowest cluster number in use: 0 if there is noise, else 1 */

    /* The kept rows. A scaled value is origins[variable] + coordinate x unit. */
    medea_points points;
    double *coordinates, *origins, unit;
    medea_blur *blurs; /* per variable */
    bool *is_noise;    /* per variable: it took no part in the distances; NULL if all did */
    uint32_t *labels;  /* per point */
    double *centres;   /* [0..k][dimension], as points */

    medea_choice choice;       /* without candidates if k was not chosen */
    medea_groups_apart groups; /* of a k that was asked for; all 0 if it was not judged */
    medea_tree tree;           /* without merges unless the method is Ward's */
    medea_density density;     /* DBSCAN's, as points */
    medea_phase_series series[MEDEA_MOST_PHASE_SERIES]; /* what phases are found in */
    size_t series_count;
    double *stabilities; /* [0..k], or NULL */
    medea_trait *traits; /* [0..k][variable] */
    medea_pool pool;
} medea_cluster_work;

/** Fills in `blurs`. False without memory. */
bool medea_cluster_find_blurs(medea_cluster_work *work);

/** Chooses the frame and the blurs, and takes room for `points` and `labels`. */
MEDEA_MUST_USE medea_status medea_cluster_frame(medea_cluster_work *work, medea_error *err);

typedef enum {
    MEDEA_POINTS_ALL,
    MEDEA_POINTS_USED,   /* without the variables that are noise */
    MEDEA_POINTS_BLURRED /* the same, with values that come in steps spread over them */
} medea_point_form;

/** Writes `points` anew. They are large, so there is one copy. */
void medea_cluster_place(medea_cluster_work *work, medea_point_form form);

/** Runs the method, which sets `labels` below `*k` or to MEDEA_NOISE. */
MEDEA_MUST_USE medea_status medea_cluster_label(medea_cluster_work *work, medea_result *result,
                                                size_t *k, medea_error *err);

/** Fills in `series`, whose values are per row of the table. */
void medea_cluster_choose_series(medea_cluster_work *work, medea_result *result);

/** Turns the method's labels into the numbers by size, and fills in `found`, `centres` and `first`.
 * False without memory. */
bool medea_cluster_measure(medea_cluster_work *work, size_t k);

MEDEA_MUST_USE medea_status medea_cluster_find_stabilities(medea_cluster_work *work,
                                                           medea_error *err);

/** Fills in `groups`. False without memory. */
bool medea_cluster_judge_gaps(medea_cluster_work *work);

/** Fills in `traits`. False without memory. */
bool medea_cluster_find_traits(medea_cluster_work *work);

/** Adds the summary and the tables of numbers. */
void medea_cluster_tabulate(const medea_cluster_work *work, medea_result *result);

/** Adds the table `composition`, and for each of the first `count` clusters from number 1 writes
 * in phrases[cluster] which values of the text and id columns set it apart. */
bool medea_cluster_compose(const medea_cluster_work *work, size_t count, medea_text *phrases,
                           medea_result *result);

/** Adds the findings, and with them the composition. False without memory. */
bool medea_cluster_tell(const medea_cluster_work *work, medea_result *result);

/** Adds the table `merges` and the figure of `tree`. False without memory. */
bool medea_cluster_add_dendrogram(const medea_cluster_work *work, medea_result *result);

/** A cluster's colour in all figures; number 0 is grey. */
static inline int medea_cluster_colour(size_t cluster)
{
    return cluster ? (int)cluster - 1 : MEDEA_COLOUR_GREY;
}

MEDEA_MUST_USE medea_status medea_cluster_draw(const medea_cluster_work *work, medea_result *result,
                                               medea_error *err);

#endif
