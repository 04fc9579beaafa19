#include "cli/command.h"
#include "study/manage.h"

static medea_status run(medea_call *call, medea_result *result, medea_error *err)
{
    const medea_import inputs = {.paths = call->arguments + 1,
                                 .path_count = call->argument_count - 1,
                                 .read = medea_call_read_options(call)};
    return medea_study_sql(call->study, call->arguments[0], &inputs, result, err);
}

const medea_command medea_sql_command = {
    .name = "sql",
    .arguments = "QUERY [INPUT...]",
    .summary = "run SQL on the store, or on files",
    .description = "Runs SQLite's SQL, with median, percentile and stddev added, and prints the "
                   "rows of the last statement. With inputs it works on those alone, and no store "
                   "is touched.",
    .examples = "sql 'SELECT region, median(duration) FROM visits GROUP BY region'\n"
                "sql 'SELECT queue, percentile(wait_time, 95) FROM jobs GROUP BY 1' jobs.swf",
    .topic = MEDEA_TOPIC_STORE,
    .takes = MEDEA_TAKES_FORMATS,
    .run = run,
};
