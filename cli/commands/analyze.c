#include "cli/command.h"
#include "study/report.h"

static const medea_option analyze_options[] = {
    {"output", MEDEA_OPTION_PATH, "DIR", "the folder for the report and its store",
     .required = true},
    {"run", MEDEA_OPTION_TEXT, "NAME",
     .help = "the run's name (default: the input's); several inputs then form one run"},
    {"weak", MEDEA_OPTION_FLAG, .help = "of a scaling series: the work grows with the processors"},
    {0}};

static const medea_option stored_options[] = {
    {"output", MEDEA_OPTION_PATH, "DIR", "the folder for the report", .required = true},
    {"where", MEDEA_OPTION_TEXT, "EXPR",
     .help = "keep the runs whose parameters meet this SQL condition"},
    {"weak", MEDEA_OPTION_FLAG, .help = "of a scaling series: the work grows with the processors"},
    {0}};

static medea_report_options report_options(medea_call *call)
{
    call->report_folder = medea_call_text(call, "output", NULL);
    return (medea_report_options){call->report_folder,
                                  medea_call_rules(call),
                                  call->seed,
                                  medea_call_text(call, "where", NULL),
                                  medea_call_has(call, "weak"),
                                  medea_call_part(call)};
}

static medea_status analyze(medea_call *call, medea_result *result, medea_error *err)
{
    const medea_import import = {.paths = call->arguments,
                                 .path_count = call->argument_count,
                                 .name = medea_call_text(call, "run", NULL),
                                 .replace = true,
                                 .read = medea_call_read_options(call)};
    const medea_report_options options = report_options(call);
    call->has_written_report = true;
    return medea_analyze(&import, &options, result, err);
}

const medea_command medea_analyze_command = {
    .name = "analyze",
    .arguments = "INPUT...",
    .summary = "turn monitor output into a report; start here",
    .description =
        "Imports the inputs into DIR/medea.db, runs every analysis that they allow, and writes "
        "DIR/index.html, which opens with the findings. Several runs are compared side by side.",
    .examples = "analyze scorep-run/ -o report\nanalyze jobs.swf.gz -o report\nanalyze before/ "
                "after/ -o report",
    .topic = MEDEA_TOPIC_REPORTS,
    .options = analyze_options,
    .takes = MEDEA_TAKES_FILES | MEDEA_TAKES_RULES,
    .run = analyze,
};

static medea_status report(medea_call *call, medea_result *result, medea_error *err)
{
    const medea_read_options read = medea_call_read_options(call);
    const medea_report_options options = report_options(call);
    return medea_study_report(call->study, call->arguments, call->argument_count, &read, &options,
                              result, err);
}

const medea_command medea_report_command = {
    .name = "report",
    .arguments = "RUN...",
    .summary = "write the report of stored runs",
    .description =
        "Writes the report that `analyze` would, of runs that are already stored: of one "
        "run by itself, or of several side by side, the first being the baseline.",
    .examples = "report melt -o report\nreport 'jacobi/*' -o report",
    .topic = MEDEA_TOPIC_REPORTS,
    .options = stored_options,
    .takes = MEDEA_TAKES_FILES | MEDEA_TAKES_RULES,
    .run = report,
};
