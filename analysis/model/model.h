/* Workload models: what a set of rows is like, in a form that new rows can be drawn from. */
#ifndef MEDEA_ANALYSIS_MODEL_MODEL_H
#define MEDEA_ANALYSIS_MODEL_MODEL_H
#include "analysis/model/parts/parts.h"
#include "base/dataset.h"
#include "base/text.h"
#include <stdio.h>

/** All zero is the default. */
typedef struct {
    size_t k;               /* clusters; 0 chooses it */
    size_t representatives; /* real rows to pick */
    uint64_t seed;
} medea_model_options;

/** Chooses what a model of a job log is made of, unless the user chose. Other data stays as it is.
 */
MEDEA_MUST_USE medea_status medea_model_choose(medea_dataset *data, medea_error *err);

/**
 * Models the chosen columns, and a job log's arrivals. Adds findings and the tables `fidelity`,
 * `correlations`, `clusters` and `marginals`.
 *
 * @retval MEDEA_ERR_DATA there are too few rows or too many columns, or nothing varies
 */
MEDEA_MUST_USE medea_status medea_model_build(const medea_dataset *data,
                                              const medea_model_options *options,
                                              medea_result *result, medea_model **out,
                                              medea_error *err);

/** Compares the model with `originals`, which has model->rows values for each of its columns.
 * Keeps the distances in the model, and adds findings, tables and figures. */
MEDEA_MUST_USE medea_status medea_model_judge(medea_model *model, const double *const *originals,
                                              const char *noun, uint64_t seed, medea_result *result,
                                              medea_error *err);

/** Adds what the model's clusters and arrivals are. */
void medea_model_describe(const medea_model *model, medea_result *result);

/** Adds the table `representatives`: the row at the middle of each of so many clusters. */
MEDEA_MUST_USE medea_status medea_model_represent(const medea_dataset *data,
                                                  const medea_model_options *options,
                                                  medea_result *result, medea_error *err);

/** Adds the model as JSON. */
void medea_model_write(const medea_model *model, medea_text *json);

/** @retval MEDEA_ERR_DATA `json` is no model, a damaged one, or one of a later version */
MEDEA_MUST_USE medea_status medea_model_read(const char *json, medea_model **out, medea_error *err);

typedef struct {
    size_t rows; /* 0 for as many as the model was made from */
    double
        load; /* work offered over the machine's capacity; 0 keeps the model's rate of arrivals */
    bool swf; /* else CSV */
    uint64_t seed;
} medea_synth_options;

/**
 * Draws rows into `stream`, in memory that does not grow past the source's size, and adds what it
 * drew to `result`.
 *
 * @retval MEDEA_ERR_DATA SWF or a load is wanted, but the model is not of jobs
 */
MEDEA_MUST_USE medea_status medea_synth(const medea_model *model,
                                        const medea_synth_options *options, FILE *stream,
                                        medea_result *result, medea_error *err);

#endif
