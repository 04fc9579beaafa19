#include "cli/preparing.h"

static const medea_option options[] = {
    {"rotate", MEDEA_OPTION_CHOICE, "none|varimax",
     .help = "turn the components so that each is made of few columns"},
    {"components", MEDEA_OPTION_INTEGER, "N",
     "how many to keep (default: all; to rotate, those above the mean eigenvalue)", .min = 1,
     .max = MEDEA_MAX_VARIABLES},
    MEDEA_PREPARE_OPTIONS,
    {0}};

static medea_status run(medea_call *call, medea_result *result, medea_error *err)
{
    const medea_source source = medea_call_source(call);
    const medea_pca_options wanted = {medea_call_prepare_options(call),
                                      medea_call_choice(call, "rotate", 0) == 1,
                                      (size_t)medea_call_integer(call, "components", 0)};
    return medea_study_pca(call->study, &source, &wanted, medea_call_wants_rows(call), result, err);
}

const medea_command medea_pca_command = {
    .name = "pca",
    .arguments = "SOURCE",
    .summary = "find the few directions in which the rows differ most",
    .description = "Gives the principal components of the scaled columns, with their loadings. "
                   "--save or --table scores gives the source's rows with their scores.",
    .examples = "pca jobs --scale auto --plot\n"
                "pca counters.csv --rotate varimax --components 3 --save scores",
    .topic = MEDEA_TOPIC_STATISTICS,
    .options = options,
    .takes = MEDEA_TAKES_SOURCE,
    .saved_table = "scores",
    .run = run,
};
