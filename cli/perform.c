#include "cli/perform.h"
#include "base/text.h"
#include "cli/options.h"
#include "study/manage.h"
#include "study/output_guard.h"
#include "study/present.h"
#include <omp.h>
#include <string.h>

medea_status medea_find_table(medea_result *result, const char *name, medea_item **out,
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
    medea_status status =
        medea_find_table(result, medea_call_text(call, "table", usual), &item, err);
    if (status == MEDEA_OK)
        status = medea_study_save(call->study, name, item, err);
    if (status != MEDEA_OK)
        return status;
    const size_t count = item->table->row_count;
    if (strcmp(item->name, "summary") == 0) /* JSON has that key already */
        medea_result_truncate(result, result->item_count - 1);
    medea_note(result, "Saved %s in %s as the table %s.", medea_show_count(count, "row"),
               medea_study_path(call->study), name);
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
    if (folder && !(call->has_written_report && folder == call->report_folder))
        status = medea_present_report(result, folder, err);
    if (folder && status == MEDEA_OK)
        medea_note(result, "The report is %s/index.html", folder);
    if (status == MEDEA_OK && medea_call_has(call, "save"))
        status = save(call, result, err);
    return status;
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

medea_status medea_call_perform(medea_call *call, medea_result *result, medea_error *err)
{
    omp_set_num_threads((int)medea_call_integer(call, "threads", omp_get_max_threads()));
    call->seed = (uint64_t)medea_call_integer(call, "seed", 1);
    result->wants_figures = medea_call_has(call, "plot") || medea_call_has(call, "report");
    medea_study_choose_part(call->study, medea_call_part(call));
    medea_status status = guard_output(call, err);
    if (status == MEDEA_OK)
        status = call->command->run(call, result, err);
    if (status == MEDEA_OK)
        status = call->pool.failed ? medea_fail_memory(err) : medea_result_check(result, err);
    return status == MEDEA_OK ? keep(call, result, err) : status;
}
