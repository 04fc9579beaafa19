/* A sink between the importers and the store's own. */
#include "study/intake.h"
#include "analysis/benchmarks/suite.h"
#include "base/text.h"
#include "ingest/ingest.h"
#include "ingest/relay.h"
#include "store/runs.h"
#include "study/internal.h"
#include <string.h>

typedef struct {
    medea_relay relay;
    medea_intake *intake;
    medea_store *store;
    const medea_import *import;
    medea_result *result;
    medea_names stored; /* the runs that were there before */
    medea_run *run;
    bool one_of_several;
    bool is_part; /* of an input that holds several runs */
} intake_sink;

enum { MOST_ALIKE = 3, ALIKE_ENDING = 60 };

/* Of the warnings so far, those that end like `message`; its start may hold numbers. */
static size_t count_alike(const medea_result *result, const char *message)
{
    const char *ending = message + strlen(message) - MEDEA_MIN(strlen(message), ALIKE_ENDING);
    size_t count = 0;
    for (size_t i = 0; result && i < result->item_count; i++)
        count += result->items[i].kind == MEDEA_ITEM_WARNING &&
                 medea_ends_with(result->items[i].text, ending);
    return count;
}

void medea_warn_repairs(medea_result *result, const medea_run *run)
{
    for (size_t i = 0; i < run->repair_count; i++) {
        const medea_repair *repair = &run->repairs[i];
        const size_t alike = count_alike(result, repair->message);
        if (repair->count > 1)
            medea_warn(result, "%s: %s (%s in all)", run->name, repair->message,
                       medea_show_number(repair->count));
        else if (alike <= MOST_ALIKE)
            medea_warn(result, "%s%s: %s", run->name,
                       alike == MOST_ALIKE ? ", and any further runs that are not named" : "",
                       repair->message);
    }
}

static medea_status begin_run(medea_sink *sink, const char *label, medea_run **run,
                              medea_error *err)
{
    intake_sink *self = (intake_sink *)sink;
    self->is_part = label != NULL;
    self->one_of_several = label || self->intake->names.count > 0;
    if (self->intake->table)
        return medea_fail(err, MEDEA_ERR_DATA,
                          "%s holds several tables; name one, or import them and use SQL",
                          self->import->paths[0]);
    const medea_status status = self->relay.inner->begin_run(self->relay.inner, label, run, err);
    self->run = status == MEDEA_OK ? *run : NULL;
    return status;
}

static medea_status take_table(medea_sink *sink, medea_table_kind kind, medea_table *rows,
                               medea_error *err)
{
    intake_sink *self = (intake_sink *)sink;
    medea_intake *intake = self->intake;
    if (!intake->catches_tables || (self->one_of_several && medea_is_benchmark_run(self->run)) ||
        (kind != MEDEA_TABLE_PLAIN && kind != MEDEA_TABLE_JOBS))
        return self->relay.inner->table(self->relay.inner, kind, rows, err);
    intake->is_job_log = kind == MEDEA_TABLE_JOBS;
    if (intake->table) {
        medea_table_extend(intake->table, rows);
        medea_table_destroy(rows);
    } else {
        intake->table = rows;
    }
    return !intake->table || intake->table->failed ? medea_fail_memory(err) : MEDEA_OK;
}

static bool has_name(const medea_names *names, const char *name)
{
    return medea_names_find(names, name, strlen(name)) != MEDEA_NONE;
}

static medea_status name_run(intake_sink *self, medea_error *err)
{
    medea_run *run = self->run;
    const medea_import *import = self->import;
    const char *wanted = run->name;
    if (import->name)
        wanted = self->one_of_several ? medea_pool_format(&run->pool, "%s/%s", import->name, wanted)
                                      : medea_pool_text(&run->pool, import->name);
    run->name = wanted;
    for (int number = 2; !run->pool.failed; number++) {
        if (!has_name(&self->intake->names, run->name) &&
            !(self->intake->renames && has_name(&self->stored, run->name)))
            break;
        run->name = medea_pool_format(&run->pool, "%s-%d", wanted, number);
    }
    if (run->name != wanted && !(self->is_part && self->intake->renames))
        medea_warn(self->result, "two inputs are called '%s'; the later one is now '%s'", wanted,
                   run->name);
    if (!has_name(&self->stored, run->name))
        return MEDEA_OK;
    if (import->replace)
        return medea_store_remove(self->store, run->name, err);
    return medea_fail(err, MEDEA_ERR_DATA,
                      "the store already has a run called '%s'; give --run NAME or --replace",
                      run->name);
}

static medea_status end_run(medea_sink *sink, medea_error *err)
{
    intake_sink *self = (intake_sink *)sink;
    medea_run *run = self->run;
    for (size_t i = 0; i < self->import->parameter_count; i++) {
        const char *parameter = self->import->parameters[i];
        const int length = (int)strcspn(parameter, "=");
        medea_run_set(run, &run->parameters,
                      medea_pool_format(&run->pool, "%.*s", length, parameter),
                      parameter + length + 1);
    }
    medea_status status = name_run(self, err);
    if (status == MEDEA_OK &&
        medea_names_add(&self->intake->names, run->name, strlen(run->name)) == MEDEA_NONE)
        status = medea_fail_memory(err);
    if (status == MEDEA_OK)
        status = self->relay.inner->end_run(self->relay.inner, err);
    if (status == MEDEA_OK)
        medea_warn_repairs(self->result, run);
    return status;
}

static medea_status check_request(const medea_import *import, medea_error *err)
{
    if (import->name && !*import->name)
        return medea_fail(err, MEDEA_ERR_USAGE, "a run's name cannot be empty");
    for (size_t i = 0; i < import->parameter_count; i++) {
        const char *parameter = import->parameters[i], *equals = strchr(parameter, '=');
        if (!equals || equals == parameter || !equals[1])
            return medea_fail(err, MEDEA_ERR_USAGE, "--param takes NAME=VALUE, not '%s'",
                              parameter);
    }
    return MEDEA_OK;
}

static medea_status read_paths(intake_sink *self, medea_error *err)
{
    const medea_import *import = self->import;
    medea_table *listing = NULL;
    medea_status status = medea_store_list_runs(self->store, &listing, err);
    for (size_t row = 0; status == MEDEA_OK && row < listing->row_count; row++) {
        const char *name = medea_table_value(listing, "name", row).text;
        if (medea_names_add(&self->stored, name, strlen(name)) == MEDEA_NONE)
            status = medea_fail_memory(err);
    }
    if (status == MEDEA_OK)
        status = medea_store_sink_open(self->store, &self->relay.inner, err);
    medea_relay_to(&self->relay, self->relay.inner);
    const size_t together = import->name ? import->path_count : 1;
    for (size_t i = 0; status == MEDEA_OK && i < import->path_count; i += together)
        status = medea_ingest(import->paths + i, together, &import->read, &self->relay.sink, err);
    medea_store_sink_close(self->relay.inner);
    medea_names_release(&self->stored);
    medea_table_destroy(listing);
    return status;
}

medea_status medea_intake_read(medea_intake *intake, medea_store *store, const medea_import *import,
                               medea_result *result, medea_error *err)
{
    intake_sink self = {.relay.sink = {begin_run, .table = take_table, .end_run = end_run},
                        .intake = intake,
                        .store = store,
                        .import = import,
                        .result = result};
    medea_status status = check_request(import, err);
    if (status == MEDEA_OK)
        status = medea_store_begin(store, err);
    return status == MEDEA_OK ? medea_store_end(store, read_paths(&self, err), err) : status;
}

void medea_intake_release(medea_intake *intake)
{
    medea_table_destroy(intake->table);
    medea_names_release(&intake->names);
    intake->table = NULL;
}
