/* The step before principal components and clustering: which rows and columns take part, and on
 * what scale. The scaled values are made as they are read, so this holds no copy of the data. */
#ifndef MEDEA_ANALYSIS_PREPARE_PREPARE_H
#define MEDEA_ANALYSIS_PREPARE_PREPARE_H
#include "base/dataset.h"
#include "base/result.h"

typedef enum {
    MEDEA_SCALE_ZSCORE, /* mean 0, standard deviation 1 */
    MEDEA_SCALE_MINMAX, /* from 0 to 1 */
    MEDEA_SCALE_LOG,    /* z-scores of the logarithms */
    MEDEA_SCALE_NONE,
    MEDEA_SCALE_AUTO /* LOG for skewed columns with no negative value, ZSCORE for the others */
} medea_standardising;

typedef enum { MEDEA_TRANSFORM_NONE, MEDEA_TRANSFORM_LOG, MEDEA_TRANSFORM_SQRT } medea_transform;

#define MEDEA_SCALE_NAMES "zscore|minmax|log|none|auto"
#define MEDEA_TRANSFORM_NAMES "none|log|sqrt"

enum { MEDEA_MAX_VARIABLES = 1000 };

/** All zero is the default. */
typedef struct {
    medea_standardising scale;
    medea_transform transform; /* applied before scaling */
    double trim_percent;       /* drops rows in this much of either tail of any column; below 50 */
} medea_prepare_options;

/** A column that takes part. Scaled, x becomes (transform(x + shift) - origin) / spread. */
typedef struct {
    const medea_column *column;
    medea_transform transform;
    double shift, origin, spread;
    double scaled_mean, scaled_sd;
    double min, max;   /* of the kept rows, before any transform */
    bool heavy_tailed; /* the same */
} medea_variable;

typedef struct {
    const medea_dataset *data; /* borrowed */
    medea_variable *variables;
    size_t variable_count;
    uint32_t *rows; /* the table's rows that are kept, ascending; NULL if all are */
    size_t row_count;
} medea_prepared;

/**
 * Drops rows with a missing or infinite value, trims, leaves out constant columns, and scales.
 * Empty columns are left out too, and mostly empty ones unless the user named them. Each of these
 * becomes a warning of `result`, which may be NULL.
 *
 * @retval MEDEA_ERR_DATA fewer than 2 rows, or no varying column, is left
 */
MEDEA_MUST_USE medea_status medea_prepare(const medea_dataset *data,
                                          const medea_prepare_options *options,
                                          medea_result *result, medea_prepared *out,
                                          medea_error *err);
void medea_prepared_release(medea_prepared *prepared);

/** The table's row that is kept row `index`. */
static inline size_t medea_prepared_row(const medea_prepared *prepared, size_t index)
{
    return prepared->rows ? prepared->rows[index] : index;
}

static inline double medea_variable_scale(const medea_variable *variable, double value)
{
    if (variable->transform == MEDEA_TRANSFORM_LOG)
        value = log10(value + variable->shift);
    else if (variable->transform == MEDEA_TRANSFORM_SQRT)
        value = sqrt(value);
    return (value - variable->origin) / variable->spread;
}

/** The scaled value of a variable in kept row `index`. */
static inline double medea_prepared_value(const medea_prepared *prepared, size_t index,
                                          size_t variable)
{
    const medea_variable *chosen = &prepared->variables[variable];
    return medea_variable_scale(chosen, chosen->column->reals[medea_prepared_row(prepared, index)]);
}

/** The scaled values, an array of `row_count` per variable, owned by `pool`. NULL if that fails. */
const double **medea_prepared_columns(const medea_prepared *prepared, medea_pool *pool);

/** Adds a note that says which columns took part, and how they were transformed and scaled. */
void medea_prepared_explain(const medea_prepared *prepared, const medea_prepare_options *options,
                            medea_result *result);

#endif
