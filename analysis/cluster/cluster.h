/* Clustering a data set's rows by its chosen columns, and saying what each cluster is. */
#ifndef MEDEA_ANALYSIS_CLUSTER_CLUSTER_H
#define MEDEA_ANALYSIS_CLUSTER_CLUSTER_H
#include "analysis/prepare/prepare.h"

/** MEDEA_PHASES takes the rows as in order of time. */
typedef enum { MEDEA_KMEANS, MEDEA_WARD, MEDEA_DBSCAN, MEDEA_PHASES } medea_cluster_method;

#define MEDEA_CLUSTER_METHOD_NAMES "kmeans|ward|dbscan|phases"

enum {
    MEDEA_MAX_CLUSTERS = 10000,
    MEDEA_MAX_AUTOMATIC_CLUSTERS = 500,
    MEDEA_MAX_MIN_POINTS = 10000
};

/** All zero is the default. */
typedef struct {
    medea_prepare_options prepare;
    medea_cluster_method method;
    bool is_default_method; /* medea_study_cluster may take one that suits the source better */
    size_t k;               /* 0 chooses it */
    size_t max_k;      /* the most that may be chosen; 0 for 10 to 100, by the number of rows */
    double eps;        /* DBSCAN's radius in the scaled space; 0 chooses it */
    size_t min_points; /* within that radius of a core point, itself included; 0 chooses it */
    bool stability;    /* even where that is slow */
    uint64_t seed;
} medea_cluster_options;

/** Clusters are numbered from 1, the largest first. Number 0 is DBSCAN's noise. */
typedef struct {
    medea_prepared prepared; /* the rows, columns and scaling used; it borrows the data set */
    size_t k;
    uint32_t *labels; /* per row of the table; MEDEA_NONE for one that took no part */
    size_t *sizes;    /* [0..k] */
    double *centres;  /* [0..k][variable]: means in the scaled space */
    size_t *typical;  /* [0..k]: the table's row nearest each centre, if the size is not 0 */
    double *errors;   /* [0..k]: squared distances to the centre, summed, in the scaled space */
    double sse, total_sse; /* over clusters 1 to k; and of the same rows as one cluster */
} medea_clustering;

/**
 * Adds the summary (k, sse...), the tables `clusters`, `centres`, `composition` and, if k was
 * chosen, `evidence`, a sentence per cluster, and figures. `result` may be NULL to get only the
 * clustering, and `out` may be NULL to get only the result.
 *
 * @retval MEDEA_ERR_DATA see medea_prepare
 */
MEDEA_MUST_USE medea_status medea_cluster(const medea_dataset *data,
                                          const medea_cluster_options *options,
                                          medea_result *result, medea_clustering *out,
                                          medea_error *err);
void medea_clustering_release(medea_clustering *clustering);

#endif
