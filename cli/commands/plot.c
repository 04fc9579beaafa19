#include "study/plot.h"
#include "cli/command.h"

static const medea_option options[] = {
    {"x", MEDEA_OPTION_COLUMN, "COLUMN",
     .help = "the column along the axis, or that names the bars or boxes"},
    {"y", MEDEA_OPTION_COLUMN, "COLUMNS", .help = "the columns of numbers to draw, between commas"},
    {"by", MEDEA_OPTION_COLUMN, "COLUMN",
     .help = "draw each value of this column in its own colour"},
    {"kind", MEDEA_OPTION_CHOICE, MEDEA_CHART_KINDS,
     .help = "what to draw (default: what suits the columns)"},
    {"log", MEDEA_OPTION_CHOICE, "none|x|y|xy",
     .help = "the logarithmic axes (default: those of skewed values)"},
    {"output", MEDEA_OPTION_PATH, "FILE",
     .help = "an .svg, .png or .pdf file (default: the terminal)"},
    {0}};

static medea_status run(medea_call *call, medea_result *result, medea_error *err)
{
    const medea_source source = medea_call_source(call);
    const char *path = medea_call_text(call, "output", NULL);
    const medea_chart_options wanted = {.x = medea_call_text(call, "x", NULL),
                                        .y = medea_call_text(call, "y", NULL),
                                        .columns = source.columns,
                                        .by = medea_call_text(call, "by", NULL),
                                        .kind =
                                            medea_call_choice(call, "kind", MEDEA_CHART_SUITABLE),
                                        .log = medea_call_choice(call, "log", MEDEA_LOG_SUITABLE)};
    call->draws = !path && !medea_call_has(call, "report");
    return medea_study_plot(call->study, source, &wanted, path, result, err);
}

const medea_command medea_plot_command = {
    .name = "plot",
    .arguments = "SOURCE",
    .summary = "draw columns in the terminal, or as SVG, PNG or PDF",
    .description =
        "Draws a histogram, CDF, scatter plot, lines, bars or boxes. What is not given is "
        "chosen from the columns. Many rows are binned or sampled. With --report, the "
        "figure comes with its gnuplot script and data.",
    .examples = "plot jobs --x run_time\n"
                "plot jobs --x processors --y run_time --log xy -o jobs.svg\n"
                "plot 'SELECT region, sum(exclusive) AS seconds FROM visits GROUP BY region'",
    .topic = MEDEA_TOPIC_REPORTS,
    .options = options,
    .takes = MEDEA_TAKES_SOURCE,
    .run = run,
};
