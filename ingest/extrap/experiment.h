/* What Extra-P's inputs hold: values of call paths and metrics at points of a parameter space.
 * Each point and repetition becomes a run. */
#ifndef MEDEA_INGEST_EXTRAP_EXPERIMENT_H
#define MEDEA_INGEST_EXTRAP_EXPERIMENT_H
#include "base/sink.h"
#include "ingest/field.h"
#include "ingest/input.h"

enum { MEDEA_MOST_EXPERIMENT_PARAMETERS = 16 };

typedef struct {
    uint32_t point, callpath, metric;
    uint32_t repetition; /* found from the order of the values */
    double value;
} medea_measurement;

typedef struct {
    double coordinates[MEDEA_MOST_EXPERIMENT_PARAMETERS]; /* 0 past the last parameter */
} medea_experiment_point;

/** Starts as {0}. */
typedef struct {
    medea_names parameters, callpaths, metrics; /* an empty name is one that was not given */
    medea_experiment_point *points;
    medea_measurement *measurements;
    size_t point_count, point_capacity, count, capacity;
    medea_map point_hashes;
    medea_map indents; /* by call path: the blanks before its name, in the text form */
    size_t cut_line;   /* where the file breaks off; 0 if it is whole */
    size_t unknown_values;
    bool failed; /* memory ran out */
} medea_experiment;

/** The number of a point, added if it is new. */
uint32_t medea_experiment_add_point(medea_experiment *experiment,
                                    const medea_experiment_point *point);

/** A value of NaN is only counted. */
void medea_experiment_add(medea_experiment *experiment, medea_measurement measurement);

/** The readers of the text, and of JSON, JSON Lines and TaLPas. Messages name the file. */
MEDEA_MUST_USE medea_status medea_experiment_read_text(medea_experiment *experiment,
                                                       medea_input *input, medea_error *err);
MEDEA_MUST_USE medea_status medea_experiment_read_json(medea_experiment *experiment,
                                                       medea_input *input, medea_error *err);

/** Gives the sink its runs. Reorders the measurements. */
MEDEA_MUST_USE medea_status medea_experiment_give(medea_experiment *experiment, const char *name,
                                                  medea_sink *sink, medea_error *err);
void medea_experiment_release(medea_experiment *experiment);

#endif
