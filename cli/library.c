/* The public interface, <medea/medea.h>. */
#include "cli/help.h"
#include "cli/options.h"
#include "cli/perform.h"
#include <omp.h>
#include <stdlib.h>

struct medea_answer {
    medea_result result;
    medea_call call; /* for its pool, from which the result may borrow */
};

const char *medea_version(void)
{
    return MEDEA_VERSION;
}

static medea_status refuse(medea_call *call, medea_result *result, medea_error *err)
{
    (void)result;
    return medea_fail(err, MEDEA_ERR_USAGE,
                      "the library has no '%s'; run the program medea for that",
                      call->command->name);
}

/* These take the place of the commands that need a terminal or start other programs, so that the
 * linker leaves their code out. */
#define LEFT_OUT(word)                                                                             \
    {                                                                                              \
        .name = (word), .arguments = "[...]", .takes = MEDEA_TAKES_ANYTHING, .run = refuse         \
    }
const medea_command medea_help_command = LEFT_OUT("help");
const medea_command medea_script_command = LEFT_OUT("script");
const medea_command medea_record_command = LEFT_OUT("record");
const medea_command medea_cc_command = LEFT_OUT("cc");
const medea_command medea_calibrate_command = LEFT_OUT("calibrate");

/* The library prints nothing, and with these options neither does a command. */
static medea_status parse(medea_call *call, const char *const *words, medea_error *err)
{
    static const char *const silence[] = {"--json", "--quiet"};
    const char *name = words[0] ? words[0] : "";
    size_t count = 0;
    while (words[count])
        count++;
    call->command = medea_command_find(name);
    if (!call->command)
        return medea_unknown_command(name, err);
    medea_status status = medea_call_parse(call, silence, MEDEA_COUNT(silence), err);
    if (status == MEDEA_OK)
        status = medea_call_parse(call, words + 1, count - 1, err);
    if (status == MEDEA_OK && medea_call_has(call, "db"))
        return medea_fail(err, MEDEA_ERR_USAGE,
                          "the library has no --db: the store is the study's");
    return status == MEDEA_OK ? medea_call_check(call, err) : status;
}

medea_status medea_study_command(medea_study *study, const char *const *words, medea_answer **out,
                                 medea_error *err)
{
    medea_answer *answer = calloc(1, sizeof *answer);
    if (!answer)
        return medea_fail_memory(err);
    const int threads = omp_get_max_threads();
    answer->call.study = study;
    medea_status status = parse(&answer->call, words, err);
    if (status == MEDEA_OK)
        status = medea_call_perform(&answer->call, &answer->result, err);
    for (size_t i = 0; status == MEDEA_OK && i < answer->result.item_count; i++)
        status = medea_item_collect(&answer->result.items[i], err); /* before the store closes */
    if (status == MEDEA_OK)
        *out = answer;
    else
        medea_answer_destroy(answer);
    medea_study_tidy(study);
    omp_set_num_threads(threads);
    return status;
}

medea_status medea_study_add(medea_study *study, const char *path, const char *name,
                             medea_answer **out, medea_error *err)
{
    const char *const named[] = {"import", "--run", name, "--", path, NULL};
    return medea_study_command(study, name ? named : (const char *[]){"import", "--", path, NULL},
                               out, err);
}

medea_status medea_study_ask(medea_study *study, const char *question, const char *subject,
                             medea_answer **out, medea_error *err)
{
    return medea_study_command(study, (const char *[]){question, "--", subject, NULL}, out, err);
}

void medea_answer_destroy(medea_answer *answer)
{
    if (!answer)
        return;
    medea_result_release(&answer->result);
    medea_pool_release(&answer->call.pool);
    free(answer);
}

int medea_answer_gate_tripped(const medea_answer *answer)
{
    return answer->result.gate_tripped;
}

static const char *sentence_at(const medea_answer *answer, medea_item_kind kind, size_t index)
{
    for (size_t i = 0; i < answer->result.item_count; i++)
        if (answer->result.items[i].kind == kind && index-- == 0)
            return answer->result.items[i].text;
    return NULL;
}

const char *medea_answer_finding(const medea_answer *answer, size_t index)
{
    return sentence_at(answer, MEDEA_ITEM_FINDING, index);
}

const char *medea_answer_warning(const medea_answer *answer, size_t index)
{
    return sentence_at(answer, MEDEA_ITEM_WARNING, index);
}

double medea_answer_summary(const medea_answer *answer, const char *name)
{
    const medea_item *item = medea_result_find(&answer->result, MEDEA_ITEM_SUMMARY, name);
    return item ? medea_value_number(item->value) : NAN;
}

static const medea_table *table_named(const medea_answer *answer, const char *name)
{
    const medea_item *item = medea_result_find(&answer->result, MEDEA_ITEM_TABLE, name);
    return item ? item->table : NULL;
}

size_t medea_answer_rows(const medea_answer *answer, const char *table)
{
    const medea_table *found = table_named(answer, table);
    return found ? found->row_count : 0;
}

static medea_value cell_at(const medea_answer *answer, const char *table, size_t row,
                           const char *column)
{
    const medea_table *found = table_named(answer, table);
    return found && row < found->row_count ? medea_table_value(found, column, row) : medea_null();
}

double medea_answer_number(const medea_answer *answer, const char *table, size_t row,
                           const char *column)
{
    return medea_value_number(cell_at(answer, table, row, column));
}

const char *medea_answer_text(const medea_answer *answer, const char *table, size_t row,
                              const char *column)
{
    const medea_value value = cell_at(answer, table, row, column);
    return value.type == MEDEA_TEXT ? value.text : NULL;
}
