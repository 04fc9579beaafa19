#include "study/fit.h"
#include "cli/command.h"

static const medea_option options[] = {
    {"family", MEDEA_OPTION_TEXT, "A,B", .help = "the families to fit (default: all that suit)"},
    {"bootstrap", MEDEA_OPTION_INTEGER, "N",
     "replicates for p-values, or 0 for none (default: as many as are quick)", .max = 1e7},
    {"by", MEDEA_OPTION_COLUMN, "COLUMN",
     .help = "fit each group of rows apart; `cluster` finds the groups by k-means"},
    {"censored", MEDEA_OPTION_COLUMN, "COLUMN",
     .help = "a column that is 1 where the value is only a lower bound"},
    {"limit", MEDEA_OPTION_COLUMN, "COLUMN|X",
     .help = "a value that reaches this limit is only a lower bound"},
    {0}};

static medea_status run(medea_call *call, medea_result *result, medea_error *err)
{
    const bool none = medea_call_integer(call, "bootstrap", 1) == 0;
    const medea_fit_options wanted = {.families = medea_call_text(call, "family", NULL),
                                      .by = medea_call_text(call, "by", NULL),
                                      .censored = medea_call_text(call, "censored", NULL),
                                      .limit = medea_call_text(call, "limit", NULL),
                                      .bootstrap = none ? MEDEA_NO_BOOTSTRAP
                                                        : medea_call_integer(call, "bootstrap", 0),
                                      .seed = call->seed};
    return medea_study_fit(call->study, medea_call_source(call), &wanted, result, err);
}

const medea_command medea_fit_command = {
    .name = "fit",
    .arguments = "SOURCE",
    .summary = "find the distribution that each column follows",
    .description =
        "Fits distributions by maximum likelihood and ranks them by AIC, with the "
        "Kolmogorov-Smirnov and Anderson-Darling distances, bootstrap p-values, and intervals for "
        "the parameters. The families are exponential, gamma, weibull, lognormal, normal, "
        "loglogistic, pareto, erlang and uniform; the mixtures hyperexponential, lognormal_mixture "
        "and hypererlang, whose parts BIC counts unless a number follows the name; and poisson, "
        "geometric, negative_binomial and discrete for counts.",
    .examples = "fit timings.csv --plot\n"
                "fit jobs --columns run_time --family weibull,lognormal_mixture2 --by queue\n"
                "fit jobs --limit requested_time",
    .topic = MEDEA_TOPIC_STATISTICS,
    .options = options,
    .takes = MEDEA_TAKES_SOURCE,
    .run = run,
};
