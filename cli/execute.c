#include "cli/execute.h"
#include "cli/help.h"
#include "cli/options.h"
#include "cli/perform.h"
#include "cli/recordings.h"
#include "cli/render.h"
#include "cli/terminal.h"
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

static medea_status render(const medea_call *call, medea_result *result, medea_error *err)
{
    const char *table = medea_call_text(call, "table", NULL);
    if (medea_call_has(call, "json"))
        return medea_render_json(stdout, result, err);
    if (medea_call_has(call, "csv") || (table && !medea_call_has(call, "save"))) {
        medea_item *item;
        const medea_status status =
            medea_find_table(result, table ? table : call->first_table, &item, err);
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

static medea_status run(medea_call *call, medea_result *result, medea_error *err)
{
    call->study = medea_study_create(medea_store_path(call));
    const bool is_quiet = medea_call_has(call, "quiet");
    if (!is_quiet)
        medea_progress_show();
    medea_status status = call->study ? medea_finish_recordings(call, err) : medea_fail_memory(err);
    if (status == MEDEA_OK)
        status = medea_call_perform(call, result, err);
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
    const int threads = omp_get_max_threads();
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
    omp_set_num_threads(threads);
    return exit_status;
}
