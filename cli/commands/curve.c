#include "cli/command.h"
#include "study/fit.h"

static const medea_option options[] = {
    {"x", MEDEA_OPTION_COLUMN, "COLUMN",
     .help = "what the others are functions of (default: the number of the row)"},
    {"family", MEDEA_OPTION_TEXT, "A,B",
     .help = "of polynomial, polynomialN, exponential, power and trigonometric (default: all)"},
    {0}};

static medea_status run(medea_call *call, medea_result *result, medea_error *err)
{
    const medea_curve_options wanted = {medea_call_text(call, "x", NULL),
                                        medea_call_text(call, "family", NULL)};
    return medea_study_curves(call->study, medea_call_source(call), &wanted, result, err);
}

const medea_command medea_curve_command = {
    .name = "curve",
    .arguments = "SOURCE",
    .summary = "fit curves to columns by least squares",
    .description = "Fits a polynomial, an exponential, a power and a trigonometric curve to each "
                   "column as a function of another, and ranks them by BIC, which also chooses the "
                   "degree, the harmonics and whether a constant is added. Gives the formulas, "
                   "intervals for their parameters, and the residuals.",
    .examples = "curve timings.csv --x size --columns seconds --plot\n"
                "curve timings.csv --x size --family polynomial2,power --table residuals",
    .topic = MEDEA_TOPIC_STATISTICS,
    .options = options,
    .takes = MEDEA_TAKES_SOURCE,
    .run = run,
};
