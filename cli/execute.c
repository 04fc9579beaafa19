#include "cli/execute.h"
#include "cli/help.h"
#include "cli/options.h"
#include "cli/recordings.h"
#include "cli/render.h"
#include "cli/terminal.h"
#include "study/manage.h"
#include "study/output_guard.h"
#include "study/present.h"
#include <errno.h>
#include <omp.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>

const char *medea_store_path(const medea_call *call)
{
    const char *named = getenv("MEDEA_DB");
    return medea_call_text(call, "db", named && *named ? named : "medea.db");
}

/* The table called `name`, or the first for NULL. "summary" is the summary as one row. */
static medea_status find_table(medea_result *result, const char *name, medea_item **out,
                               medea_error *err)
{
    *out = medea_result_find(result, MEDEA_ITEM_TABLE, name);
    const bool has_summary = medea_result_find(result, MEDEA_ITEM_SUMMARY, NULL) != NULL;
    if (!*out && has_summary && (!name || strcmp(name, "summary") == 0)) {
        medea_table *table = medea_result_table(result, "summary", NULL, MEDEA_SHOW_NONE, "");
        medea_table_resize(table, 1);
        for (const medea_item *item = result->items; item < result->items + result->item_count;
             item++)
            if (item->kind == MEDEA_ITEM_SUMMARY &&
                medea_table_add_column(table, item->name, MEDEA_INTEGER, item->unit))
                medea_table_set(table, 0, table->column_count - 1, item->value);
        *out = medea_result_find(result, MEDEA_ITEM_TABLE, "summary");
        return *out ? medea_result_check(result, err) : medea_fail_memory(err);
    }
    if (*out)
        return MEDEA_OK;
    medea_text known = {0};
    medea_text_add(&known, has_summary ? ", summary" : "");
    for (size_t i = 0; i < result->item_count; i++)
        if (result->items[i].kind == MEDEA_ITEM_TABLE)
            medea_text_format(&known, ", %s", result->items[i].name);
    if (name && known.length > 0)
        medea_error_set(err, "the result has no table '%s'; it has %s", name, known.data + 2);
    else
        medea_error_set(err, "the result has no table");
    medea_text_release(&known);
    return MEDEA_ERR_USAGE;
}

static medea_status save(medea_call *call, medea_result *result, medea_error *err)
{
    const char *name = medea_call_text(call, "save", NULL);
    const char *usual = call->command->saved_table ? call->command->saved_table : call->first_table;
    medea_item *item;
    medea_status status = find_table(result, medea_call_text(call, "table", usual), &item, err);
    if (status == MEDEA_OK)
        status = medea_study_save(call->study, name, item, err);
    if (status != MEDEA_OK)
        return status;
    const size_t count = item->table->row_count;
    if (strcmp(item->name, "summary") == 0) /* JSON has that key already */
        medea_result_truncate(result, result->item_count - 1);
    medea_note(result, "Saved %s row%s in %s as the table %s.", medea_show_number(count),
               medea_plural(count), medea_study_path(call->study), name);
    return MEDEA_OK;
}

/* What the options ask for beside the printed result. */
static medea_status keep(medea_call *call, medea_result *result, medea_error *err)
{
    medea_status status = MEDEA_OK;
    const char *folder = medea_call_text(call, "report", call->report_folder);
    if (folder && !result->title)
        medea_result_title(result, medea_pool_format(&call->pool, "medea %s", call->command->name),
                           call->arguments[0]);
    if (folder)
        status = medea_present_report(result, folder, err);
    if (folder && status == MEDEA_OK)
        medea_note(result, "The report is %s/index.html", folder);
    if (status == MEDEA_OK && medea_call_has(call, "save"))
        status = save(call, result, err);
    return status;
}

static medea_status render(const medea_call *call, medea_result *result, medea_error *err)
{
    const char *table = medea_call_text(call, "table", NULL);
    if (medea_call_has(call, "json"))
        return medea_render_json(stdout, result, err);
    if (medea_call_has(call, "csv") || (table && !medea_call_has(call, "save"))) {
        medea_item *item;
        const medea_status status =
            find_table(result, table ? table : call->first_table, &item, err);
        if (status != MEDEA_OK)
            return status;
        return medea_call_has(call, "csv") ? medea_render_csv(stdout, item, err)
                                           : medea_render_table(stdout, item, SIZE_MAX, err);
    }
    if (call->report_folder && !medea_call_has(call, "all")) {
        medea_render_first_screen(stdout, result);
        return MEDEA_OK;
    }
    const medea_text_style style = {.all_rows = medea_call_has(call, "all"),
                                    .figures = medea_call_has(call, "plot") || call->draws};
    return medea_render_text(stdout, result, style, err);
}

/* Every file that the call names, apart from its output, counts as an input. */
static medea_status guard_output(medea_call *call, medea_error *err)
{
    const char *path = medea_call_text(call, "output", NULL);
    if (!path || strcmp(path, "-") == 0)
        return MEDEA_OK;
    const char **inputs =
        medea_pool_take(&call->pool, call->argument_count + call->given_count + 2, sizeof *inputs);
    if (!inputs)
        return medea_fail_memory(err);
    size_t count = 0;
    for (size_t i = 0; i < call->argument_count; i++)
        inputs[count++] = call->arguments[i];
    for (const struct medea_given *given = call->given; given < call->given + call->given_count;
         given++)
        if (given->option->kind == MEDEA_OPTION_PATH &&
            strcmp(given->option->name, "output") != 0 &&
            strcmp(given->option->name, "report") != 0)
            inputs[count++] = given->value;
    inputs[count++] = medea_call_rules(call);
    inputs[count++] = medea_study_path(call->study);
    return medea_output_guard(path, inputs, count, err);
}

static medea_status run(medea_call *call, medea_result *result, medea_error *err)
{
    static int all_threads;
    if (!all_threads)
        all_threads = omp_get_max_threads();
    omp_set_num_threads((int)medea_call_integer(call, "threads", all_threads));
    call->seed = (uint64_t)medea_call_integer(call, "seed", 1);
    call->study = medea_study_create(medea_store_path(call));
    result->wants_figures = medea_call_has(call, "plot") || medea_call_has(call, "report");

    const bool is_quiet = medea_call_has(call, "quiet");
    if (!is_quiet)
        medea_progress_show();
    medea_status status = call->study ? medea_finish_recordings(call, err) : medea_fail_memory(err);
    if (status == MEDEA_OK)
        status = guard_output(call, err);
    if (status == MEDEA_OK)
        medea_study_choose_part(call->study, medea_call_part(call));
    if (status == MEDEA_OK)
        status = call->command->run(call, result, err);
    if (status == MEDEA_OK)
        status = call->pool.failed ? medea_fail_memory(err) : medea_result_check(result, err);
    if (status == MEDEA_OK)
        status = keep(call, result, err);
    medea_progress_hide();
    for (size_t i = 0; i < result->item_count && !is_quiet; i++)
        if (result->items[i].kind == MEDEA_ITEM_WARNING)
            medea_print_message("warning", result->items[i].text);
    return status == MEDEA_OK ? render(call, result, err) : status;
}

static medea_status parse(medea_call *call, const medea_defaults *defaults,
                          const char *const *words, size_t count, medea_error *err)
{
    call->command = medea_command_find(words[0]);
    if (!call->command)
        return medea_unknown_command(words[0], err);
    call->given = medea_pool_copy(&call->pool, defaults->options, defaults->option_count,
                                  sizeof *call->given);
    call->given_count = call->given ? defaults->option_count : 0;
    return medea_call_parse(call, words + 1, count - 1, err);
}

static medea_status finish_output(medea_status status, medea_error *err)
{
    if (status != MEDEA_OK)
        __fpurge(stdout); /* the start of a result that failed is of no use */
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == MEDEA_OK)
        status = medea_fail(err, MEDEA_ERR_IO, "cannot write the output: %s", strerror(errno));
    clearerr(stdout);
    return status;
}

int medea_execute(const medea_defaults *defaults, const char *const *words, size_t count)
{
    medea_call call = {0};
    medea_result result = {0};
    medea_error err = {""};
    medea_status status = parse(&call, defaults, words, count, &err);
    if (status == MEDEA_OK &&
        (medea_call_has(&call, "help") || (count == 2 && strcmp(words[1], "--help") == 0))) {
        medea_help_on(stdout, call.command);
    } else if (status == MEDEA_OK) {
        status = medea_call_check(&call, &err);
        if (status == MEDEA_OK)
            status = run(&call, &result, &err);
    }
    status = finish_output(status, &err);
    if (status == MEDEA_ERR_USAGE && call.command && !call.study)
        medea_error_set(&err, "%s (see `help %s`)", err.message, call.command->name);
    if (status != MEDEA_OK && defaults->place)
        medea_error_prefix(&err, "%s", defaults->place);
    if (status != MEDEA_OK)
        medea_print_message("error", err.message);

    const int exit_status = status == MEDEA_ERR_USAGE ? MEDEA_EXIT_USAGE
                            : status != MEDEA_OK      ? MEDEA_EXIT_FAILED
                            : result.gate_tripped     ? MEDEA_EXIT_GATE
                                                      : call.exit_status;
    medea_result_release(&result);
    medea_study_destroy(call.study);
    medea_pool_release(&call.pool);
    return exit_status;
}
