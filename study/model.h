/* Workload models in files. An output file is written whole or not at all. */
#ifndef MEDEA_STUDY_MODEL_H
#define MEDEA_STUDY_MODEL_H
#include "analysis/model/model.h"
#include "study/study.h"

/** Writes a model of `source` to `path`, and picks any representatives. NULL writes no file. */
MEDEA_MUST_USE medea_status medea_study_model(medea_study *study, const medea_source *source,
                                              const medea_model_options *options, const char *path,
                                              medea_result *result, medea_error *err);

/** Draws a workload from the model in `model_path` into `path`: as SWF if that ends in .swf. */
MEDEA_MUST_USE medea_status medea_study_synth(const char *model_path, medea_synth_options options,
                                              const char *path, medea_result *result,
                                              medea_error *err);

#endif
