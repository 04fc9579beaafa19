#include "study/profile.h"
#include "cli/command.h"

static const medea_option options[] = {
    {"by", MEDEA_OPTION_CHOICE, MEDEA_PROFILE_VIEWS,
     .help = "a row per region (default), a call tree, or each region on each location"},
    {"metric", MEDEA_OPTION_TEXT, "NAME", .help = "what is summed (default: time)"},
    {"top", MEDEA_OPTION_INTEGER, "N", "only the N heaviest regions or call paths", .min = 1,
     .max = 1e9},
    {0}};

static medea_status run(medea_call *call, medea_result *result, medea_error *err)
{
    const medea_read_options read = medea_call_read_options(call);
    const medea_profile_options wanted = {.view = medea_call_choice(call, "by", MEDEA_VIEW_REGION),
                                          .metric = medea_call_text(call, "metric", NULL),
                                          .top = (size_t)medea_call_integer(call, "top", 0)};
    return medea_study_profile(call->study, call->arguments[0], &read, &wanted, result, err);
}

const medea_command medea_profile_command = {
    .name = "profile",
    .arguments = "RUN",
    .summary = "show where the time goes, by region, call path or location",
    .description = "Sums a trace or a profile over its locations. Inclusive values count callees "
                   "too, and recursion once; exclusive ones are a region's own. The imbalance is "
                   "the largest exclusive value over the mean, among the locations where the "
                   "region occurs.",
    .examples = "profile melt\n"
                "profile melt --by callpath\n"
                "profile melt --by location --metric bytes_sent --top 1",
    .topic = MEDEA_TOPIC_RUNS,
    .options = options,
    .takes = MEDEA_TAKES_FILES,
    .run = run,
};
