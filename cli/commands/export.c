#include "study/export.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/render.h"
#include <string.h>
#include <strings.h>

/* In the order of --to. A .json file is a timeline if the source is a whole trace, else a table. */
typedef enum { CSV, JSON, CHROME, FOLDED, BATSIM, BATSIM_5, SUITABLE_JSON, UNKNOWN } export_form;

static const medea_option options[] = {
    {"output", MEDEA_OPTION_PATH, "FILE",
     .help = "the file to write, compressed if it ends in .gz (default: standard output)"},
    {"to", MEDEA_OPTION_CHOICE, "csv|json|chrome|folded|batsim|batsim5",
     .help = "what to write (default: by the file's extension, else csv)"},
    {"metric", MEDEA_OPTION_TEXT, "NAME", .help = "what folded stacks count (default: time)"},
    {0}};

static export_form form_of(const char *path)
{
    static const struct {
        const char *extension;
        export_form form;
    } forms[] = {
        {".csv", CSV}, {".json", SUITABLE_JSON}, {".folded", FOLDED}, {".collapsed", FOLDED}};
    const size_t length = strlen(path) - (medea_ends_with(path, ".gz") ? strlen(".gz") : 0);
    for (size_t i = 0; i < MEDEA_COUNT(forms); i++) {
        const size_t size = strlen(forms[i].extension);
        if (length >= size && strncasecmp(path + length - size, forms[i].extension, size) == 0)
            return forms[i].form;
    }
    return UNKNOWN;
}

static bool picks_rows(const medea_source *source)
{
    return source->from || source->columns || source->where;
}

static medea_status check(const medea_call *call, const medea_source *source, const char *path,
                          export_form form, medea_error *err)
{
    const bool is_run = form == CHROME || form == FOLDED;
    if (form == UNKNOWN)
        return medea_fail(err, MEDEA_ERR_USAGE,
                          "%s does not end in .csv, .json or .folded; say what to write with --to",
                          path);
    if (is_run && picks_rows(source))
        return medea_fail(err, MEDEA_ERR_USAGE,
                          "--from, --columns and --where are for CSV and JSON tables");
    if (form != FOLDED && medea_call_has(call, "metric"))
        return medea_fail(err, MEDEA_ERR_USAGE, "--metric is for folded stacks");
    if (!path && medea_call_has(call, "to") &&
        (medea_call_has(call, "json") || medea_call_has(call, "csv")))
        return medea_fail(err, MEDEA_ERR_USAGE,
                          "without -o, give only one of --to, --json and --csv");
    return MEDEA_OK;
}

static medea_status put_rows(medea_rows *rows, export_form form, FILE *stream, medea_error *err)
{
    medea_item item = {.kind = MEDEA_ITEM_TABLE, .rows = rows};
    return form == CSV ? medea_render_csv(stream, &item, err)
                       : medea_render_json_rows(stream, &item, err);
}

static medea_status put(medea_call *call, const medea_source *source, export_form *form,
                        FILE *stream, medea_result *result, medea_error *err)
{
    medea_stored_run stored = {0};
    medea_rows *rows = NULL;
    medea_status status;
    if (*form == BATSIM || *form == BATSIM_5)
        return medea_export_batsim(call->study, *source, *form == BATSIM_5, stream, result, err);
    if (*form == CHROME || *form == FOLDED)
        status = medea_call_run(call, result, &stored, err);
    else if (*form == SUITABLE_JSON && !picks_rows(source))
        status = medea_study_trace_or_rows(call->study, source, result, &stored, &rows, err);
    else
        status = medea_study_rows(call->study, source, result, &rows, err);
    if (status != MEDEA_OK)
        return status;
    if (*form == SUITABLE_JSON)
        *form = rows ? JSON : CHROME;
    if (rows)
        return put_rows(rows, *form, stream, err);
    return *form == CHROME ? medea_export_chrome(&stored, stream, result, err)
                           : medea_export_folded(&stored, medea_call_text(call, "metric", NULL),
                                                 stream, result, err);
}

/* Standard output gets the export and nothing else. */
static medea_status print(medea_call *call, const medea_source *source, export_form form,
                          medea_result *result, medea_error *err)
{
    if (medea_call_has(call, "json") || medea_call_has(call, "csv")) {
        medea_rows *rows = NULL;
        const medea_status status = medea_study_rows(call->study, source, result, &rows, err);
        if (status == MEDEA_OK)
            medea_result_adopt_rows(result, "rows", NULL, MEDEA_SHOW_EXACT, rows);
        return status;
    }
    medea_result own = {0};
    const medea_status status = put(call, source, &form, stdout, &own, err);
    for (size_t i = 0; i < own.item_count; i++)
        if (own.items[i].kind == MEDEA_ITEM_WARNING)
            medea_warn(result, "%s", own.items[i].text);
    medea_result_release(&own);
    return status;
}

static medea_status run(medea_call *call, medea_result *result, medea_error *err)
{
    static const char *const phrases[UNKNOWN + 1] = {"a CSV table",
                                                     "a JSON table",
                                                     "a Chrome trace; open it in Perfetto",
                                                     "folded stacks",
                                                     "a workload for Batsim 4",
                                                     "a workload for Batsim 5"};
    const medea_source source = medea_call_source(call);
    const char *path = medea_call_text(call, "output", "-");
    path = strcmp(path, "-") == 0 ? NULL : path;
    export_form form = medea_call_choice(call, "to", path ? (int)form_of(path) : CSV);
    medea_status status = check(call, &source, path, form, err);
    if (status != MEDEA_OK || !path)
        return status == MEDEA_OK ? print(call, &source, form, result, err) : status;
    medea_output output;
    status = medea_output_open(&output, path, err);
    if (status != MEDEA_OK)
        return status;
    status = put(call, &source, &form, output.stream, result, err);
    status = medea_output_close(&output, status, err);
    if (status == MEDEA_OK)
        medea_finding(result, "Wrote %s as %s.", path, phrases[form]);
    return status;
}

const medea_command medea_export_command = {
    .name = "export",
    .arguments = "SOURCE",
    .summary = "write CSV, JSON, a timeline for Perfetto, or folded stacks",
    .description =
        "Writes any SOURCE as a table, a trace as Chrome JSON with its messages as arrows "
        "and its waits marked, or a profile as folded stacks for flame graphs. A .json "
        "file is a timeline if the source is a whole trace, else a table. medea reads "
        "each of them back with the same values. A job log can also be written as a workload for "
        "the simulator Batsim.",
    .examples = "export jobs -o jobs.csv\n"
                "export melt --from messages -o messages.json\n"
                "export melt -o melt.json.gz\n"
                "export melt --to folded | flamegraph.pl > melt.svg",
    .topic = MEDEA_TOPIC_STORE,
    .options = options,
    .takes = MEDEA_TAKES_SOURCE,
    .run = run,
};
