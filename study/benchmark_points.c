/* A harness's results as the profiles that `series` and `scaling` take. */
#include "base/groups.h"
#include "base/text.h"
#include "ingest/profile/sums.h"
#include "store/runs.h"
#include "study/benchmarks.h"
#include "study/internal.h"

/* More measurements are averaged in stretches, as each repetition costs a run. */
enum { MOST_REPETITIONS = 10, MOST_PARAMETERS = 64 };

typedef struct {
    medea_benchmark_use use;
    medea_table *table; /* the rows of all results; `rows` are those in use */
    size_t *rows, row_count;
    medea_names parameters;
    const medea_column *columns[MOST_PARAMETERS]; /* of the parameters */
    uint64_t varied;                              /* those of the rows in use, a bit each */
    bool has_families;                            /* more than one */
    medea_sink *sink;
    medea_intake intake;
    medea_pool pool;
} point_maker;

static void add_parameter(point_maker *self, const char *name)
{
    if (self->parameters.count < MOST_PARAMETERS)
        self->pool.failed |= medea_names_add(&self->parameters, name, strlen(name)) == MEDEA_NONE;
}

/* The run's own parameters, such as those of `import --param`, hold for all its rows. */
static medea_status add_result(point_maker *self, const medea_stored_run *run, medea_error *err)
{
    medea_dataset data = {0};
    const medea_status status = medea_load_run_rows(run, NULL, &data, err);
    if (status != MEDEA_OK)
        return status;
    size_t count;
    const char **names = medea_split(
        &self->pool, medea_facts_find(&run->run->metadata, "benchmark_parameters"), ',', &count);
    for (size_t i = 0; i < count; i++)
        add_parameter(self, names[i]);
    const medea_facts *facts = &run->run->parameters;
    for (const medea_fact *fact = facts->items; fact < facts->items + facts->count; fact++) {
        double number = NAN;
        const bool is_number = medea_parse_real(fact->value, strlen(fact->value), &number);
        if (medea_table_find(data.table, fact->name) ||
            !medea_table_add_column(data.table, fact->name, is_number ? MEDEA_REAL : MEDEA_TEXT,
                                    MEDEA_UNIT_NONE))
            continue;
        add_parameter(self, fact->name);
        for (size_t row = 0; row < data.table->row_count; row++)
            medea_table_set(data.table, row, data.table->column_count - 1,
                            is_number ? medea_real(number) : medea_string(fact->value));
    }
    medea_table_extend(self->table, data.table);
    self->pool.failed |= data.table->failed || self->table->failed;
    medea_dataset_release(&data);
    return self->pool.failed ? medea_fail_memory(err) : MEDEA_OK;
}

static uint64_t parameters_of(const point_maker *self, size_t row)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < self->parameters.count; i++)
        if (self->columns[i] && medea_column_value(self->columns[i], row).type != MEDEA_NULL)
            bits |= UINT64_C(1) << i;
    return bits;
}

/* Runs of a series have the same parameters, so take the set that most benchmarks have. */
static void choose_parameters(point_maker *self)
{
    const medea_column *names = medea_table_find(self->table, "name");
    bool *is_seen = medea_pool_take(&self->pool, names->words.count, sizeof *is_seen);
    medea_map counts = {0};
    uint64_t most = 0;
    for (size_t i = 0; i < self->parameters.count; i++)
        self->columns[i] = medea_table_find(self->table, self->parameters.strings[i]);
    for (const size_t *row = self->rows; is_seen && row < self->rows + self->row_count; row++) {
        const uint64_t bits = parameters_of(self, *row);
        uint64_t *count = medea_map_insert(&counts, bits, 0);
        self->pool.failed |= !count;
        if (count && bits && !is_seen[names->codes[*row]] && ++*count > most) {
            most = *count;
            self->varied = bits;
        }
        is_seen[names->codes[*row]] = true;
    }
    medea_map_release(&counts);
}

static void keep_usable_rows(point_maker *self, medea_result *result)
{
    const medea_column *times = medea_table_find(self->table, "real_time");
    const medea_column *families = medea_table_find(self->table, "family");
    const char *other = NULL;
    size_t kept = 0;
    for (size_t i = 0; i < self->row_count; i++) {
        const size_t row = self->rows[i];
        if (isnan(medea_column_number(times, row)))
            continue;
        if (parameters_of(self, row) != self->varied) {
            other = medea_table_value(self->table, "name", row).text;
            continue;
        }
        self->rows[kept++] = row;
        self->has_families |= families->codes[row] != families->codes[self->rows[0]];
    }
    self->row_count = kept;
    if (other)
        medea_warn(result,
                   "benchmarks with other parameters, such as %s, are left out; choose with "
                   "--where \"family = '...'\"",
                   other);
}

/* Whether a parameter tells runs apart. A model needs numbers, so there the others name regions. */
static bool is_of_point(const point_maker *self, size_t parameter)
{
    return self->use == MEDEA_BENCHMARKS_AS_CONFIGURATIONS ||
           self->columns[parameter]->type != MEDEA_TEXT;
}

static const char *label_of(point_maker *self, size_t row, bool of_point, medea_text *text)
{
    medea_label buffer;
    medea_text_clear(text);
    if (!of_point && self->use == MEDEA_BENCHMARKS_AS_CONFIGURATIONS)
        medea_text_add(text, "benchmark"); /* configurations are compared region by region */
    else if (!of_point || (self->use == MEDEA_BENCHMARKS_AS_CONFIGURATIONS && self->has_families))
        medea_text_add(text, medea_table_value(self->table, "family", row).text);
    for (size_t i = 0; i < self->parameters.count; i++)
        if (self->varied >> i & 1 && is_of_point(self, i) == of_point)
            medea_text_format(text, "%s%s=%s", text->length ? " " : "", self->columns[i]->name,
                              medea_value_text(medea_column_value(self->columns[i], row), &buffer));
    self->pool.failed |= text->failed;
    return medea_text_string(text);
}

typedef struct {
    size_t rows, seen;
    double sums[MOST_REPETITIONS], counts[MOST_REPETITIONS];
} region_times;

static void describe_point(const point_maker *self, size_t row, size_t repetition, medea_run *run)
{
    medea_label buffer;
    run->format = "benchmarks";
    if (self->use == MEDEA_BENCHMARKS_AS_CONFIGURATIONS && self->has_families)
        medea_run_set(run, &run->parameters, "benchmark",
                      medea_table_value(self->table, "family", row).text);
    for (size_t i = 0; i < self->parameters.count; i++)
        if (self->varied >> i & 1 && is_of_point(self, i))
            medea_run_set(run, &run->parameters, self->columns[i]->name,
                          medea_value_text(medea_column_value(self->columns[i], row), &buffer));
    medea_run_set(run, &run->metadata, "repetition", medea_real_text((double)repetition + 1).text);
    medea_run_set(run, &run->metadata, "partial_profile", "yes");
    medea_profile_whole_program(run);
}

static medea_status give_run(point_maker *self, const medea_group *point, size_t repetition,
                             const medea_names *regions, const region_times *times,
                             medea_error *err)
{
    medea_run *run;
    medea_status status = self->sink->begin_run(self->sink, NULL, &run, err);
    if (status != MEDEA_OK)
        return status;
    run->name = medea_pool_format(&run->pool, "%s #%zu", point->name, repetition + 1);
    self->pool.failed |=
        medea_names_add(&self->intake.names, run->name, strlen(run->name)) == MEDEA_NONE;
    describe_point(self, self->rows[point->rows[0]], repetition, run);
    const uint32_t metric = medea_run_add_metric(run, &(medea_metric){.name = "time", .unit = "s"});
    medea_sums sums = {0};
    for (size_t i = 0; i < regions->count; i++)
        if (times[i].counts[repetition] > 0)
            medea_sums_add(
                &sums, 0,
                medea_profile_call(run, MEDEA_NONE,
                                   medea_profile_region(run, medea_field_of(regions->strings[i]))),
                metric, NAN, times[i].sums[repetition] / times[i].counts[repetition]);
    status = medea_sums_end_run(&sums, self->sink, err);
    medea_sums_release(&sums);
    return status;
}

static medea_status give_point(point_maker *self, const medea_group *point, medea_error *err)
{
    const medea_column *seconds = medea_table_find(self->table, "real_time");
    medea_pool pool = {0};
    medea_names regions = {0};
    medea_text text = {0};
    uint32_t *ids = medea_pool_take(&pool, point->row_count, sizeof *ids);
    for (size_t i = 0; ids && i < point->row_count; i++) {
        const char *name = label_of(self, self->rows[point->rows[i]], false, &text);
        ids[i] = medea_names_add(&regions, name, text.length);
        pool.failed |= ids[i] == MEDEA_NONE;
    }
    region_times *times = medea_pool_take(&pool, regions.count, sizeof *times);
    medea_status status = ids && times && !pool.failed ? MEDEA_OK : medea_fail_memory(err);
    size_t repetitions = 0;
    for (size_t i = 0; status == MEDEA_OK && i < point->row_count; i++)
        times[ids[i]].rows++;
    for (size_t i = 0; status == MEDEA_OK && i < point->row_count; i++) {
        region_times *own = &times[ids[i]];
        const size_t at = own->seen++ * MEDEA_MIN(own->rows, (size_t)MOST_REPETITIONS) / own->rows;
        own->sums[at] += medea_column_number(seconds, self->rows[point->rows[i]]);
        own->counts[at]++;
        repetitions = MEDEA_MAX(repetitions, at + 1);
    }
    for (size_t i = 0; status == MEDEA_OK && i < repetitions; i++)
        status = give_run(self, point, i, &regions, times, err);
    medea_text_release(&text);
    medea_names_release(&regions);
    medea_pool_release(&pool);
    return status;
}

static medea_status give_points(point_maker *self, medea_store *store, medea_error *err)
{
    medea_table *labels = medea_table_create("points", "point:text");
    medea_text text = {0};
    for (size_t i = 0; i < self->row_count; i++)
        MEDEA_ROW(labels, medea_string(label_of(self, self->rows[i], true, &text)));
    medea_text_release(&text);
    const bool has_labels = labels && !labels->failed;
    const medea_groups points =
        has_labels ? medea_groups_find(labels, labels->columns, &self->pool) : (medea_groups){0};
    medea_status status =
        has_labels ? medea_store_sink_open(store, &self->sink, err) : medea_fail_memory(err);
    for (size_t i = 0; status == MEDEA_OK && i < points.count; i++)
        status = give_point(self, &points.items[i], err);
    medea_store_sink_close(self->sink);
    medea_table_destroy(labels);
    return status == MEDEA_OK && self->pool.failed ? medea_fail_memory(err) : status;
}

static medea_status choose_rows(point_maker *self, medea_study *study, const char *where,
                                medea_result *result, medea_error *err)
{
    const medea_status status = medea_study_matching_rows(study, self->table, where ? where : "1",
                                                          &self->rows, &self->row_count, err);
    if (status != MEDEA_OK)
        return status;
    choose_parameters(self);
    keep_usable_rows(self, result);
    return self->row_count > 0 ? MEDEA_OK
                               : medea_fail(err, MEDEA_ERR_DATA, "no benchmark has a time%s",
                                            where ? " and meets the condition" : "");
}

medea_status medea_benchmark_points(medea_study *study, medea_benchmark_use use, const char *where,
                                    medea_result *result, const medea_stored_run **runs,
                                    size_t *count, medea_error *err)
{
    point_maker self = {use, .table = medea_table_create("results", "")};
    medea_store *store = NULL;
    medea_status status = self.table ? MEDEA_OK : medea_fail_memory(err);
    for (size_t i = 0; status == MEDEA_OK && i < *count; i++)
        status = add_result(&self, &(*runs)[i], err);
    if (status == MEDEA_OK)
        status = choose_rows(&self, study, where, result, err);
    if (status == MEDEA_OK)
        status = medea_study_store(study, MEDEA_STORE_TEMPORARY, &store, err);
    if (status == MEDEA_OK)
        status = medea_store_begin(store, err);
    if (status == MEDEA_OK)
        status = medea_store_end(store, give_points(&self, store, err), err);
    if (status == MEDEA_OK)
        status = medea_study_added_runs(study, store, &self.intake, NULL, runs, count, err);
    medea_intake_release(&self.intake);
    medea_table_destroy(self.table);
    medea_names_release(&self.parameters);
    medea_pool_release(&self.pool);
    return status;
}
