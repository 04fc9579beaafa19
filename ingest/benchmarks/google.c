/* Google Benchmark's JSON and CSV. Each row has its own time unit. Repetitions share a name, and
 * are followed by aggregate rows, which count only where the repetitions were not written. */
#include "ingest/benchmarks/sheet.h"

/* Not counters. */
static const char known_keys[] =
    "name|family_index|per_family_instance_index|run_name|run_type|repetitions|repetition_index|"
    "threads|aggregate_name|aggregate_unit|iterations|real_time|cpu_time|time_unit|error_occurred|"
    "error_message|skipped|skip_message";

/* Parts of a name that say how it was measured. */
static const char settings[] =
    "real_time|manual_time|process_time|min_time|min_warmup_time|iterations|repeats";

typedef struct {
    medea_harness_sheet *sheet;
    medea_names names; /* of all records */
    size_t *records;   /* by name: its first */
} google_reader;

static const char *text_at(const google_reader *self, size_t index, const char *key)
{
    const medea_value value = medea_harness_value(&self->sheet->records, index, key);
    return value.type == MEDEA_TEXT ? value.text : NULL;
}

static double number_at(const google_reader *self, size_t index, const char *key)
{
    return medea_harness_number(medea_harness_value(&self->sheet->records, index, key));
}

static bool is_true(const google_reader *self, size_t index, const char *key)
{
    const char *text = text_at(self, index, key);
    return text ? strcasecmp(text, "true") == 0 : number_at(self, index, key) == 1;
}

/* The first record called `base` and then `suffix`, or SIZE_MAX. */
static size_t find_record(const google_reader *self, medea_field base, const char *suffix)
{
    medea_text name = {0};
    medea_text_format(&name, "%.*s%s", (int)base.length, base.text, suffix);
    const uint32_t id = medea_names_find(&self->names, medea_text_string(&name), name.length);
    self->sheet->pool.failed |= name.failed;
    medea_text_release(&name);
    return id == MEDEA_NONE ? SIZE_MAX : self->records[id];
}

/* CSV and old JSON do not mark aggregates, and a benchmark may well be called BM_mean. But a real
 * aggregate comes with others, and a user's own statistic after the benchmark's mean. */
static bool is_aggregate(const google_reader *self, size_t index, const char *name)
{
    const char *type = text_at(self, index, "run_type"), *mark = strrchr(name, '_');
    if (type || !mark)
        return text_at(self, index, "aggregate_name") || (type && strcmp(type, "aggregate") == 0);
    const medea_field base = medea_field_between(name, mark);
    if (medea_field_is(medea_field_of(mark), "_BigO|_RMS"))
        return find_record(self, base, "_BigO") != SIZE_MAX;
    const size_t mean = find_record(self, base, "_mean");
    return mean <= index && find_record(self, base, "_stddev") != SIZE_MAX &&
           (medea_field_is(medea_field_of(mark), "_mean|_median|_stddev|_cv") ||
            number_at(self, index, "iterations") == number_at(self, mean, "iterations"));
}

/* BM_copy/64/rows:8/threads:2/real_time is of the family BM_copy, with arg, rows and threads. */
static void split_name(medea_harness_sheet *sheet, medea_harness_row *row)
{
    medea_text family = {0};
    size_t count, unnamed = 0;
    const char **parts = medea_split(&sheet->pool, row->name, '/', &count);
    for (size_t i = 0; i < count; i++) {
        const char *colon = strrchr(parts[i], ':'), *text = colon ? colon + 1 : parts[i];
        const medea_field key = colon ? medea_field_between(parts[i], colon) : medea_field_of(text);
        int64_t number;
        if (i > 0 && medea_field_is(key, settings))
            continue;
        if (i == 0 || !medea_parse_integer(text, strlen(text), &number)) {
            medea_text_format(&family, "%s%s", i ? "/" : "", parts[i]);
            continue;
        }
        const char *name = colon
                               ? medea_pool_format(&sheet->pool, "%.*s", (int)key.length, key.text)
                           : ++unnamed > 1 ? medea_pool_format(&sheet->pool, "arg%zu", unnamed)
                                           : "arg";
        medea_harness_extend(sheet, row, (medea_harness_extra){name, medea_integer(number), true});
    }
    row->family = medea_text_keep(&family, &sheet->pool);
}

static void add_counters(const google_reader *self, size_t index, medea_harness_row *row)
{
    const medea_harness_records *records = &self->sheet->records;
    const char *key;
    for (size_t i = 0;
         i < 2 * (size_t)MEDEA_MOST_HARNESS_EXTRAS && (key = medea_harness_key(records, index, i));
         i++)
        if (!medea_field_is(medea_field_of(key), known_keys))
            medea_harness_extend(self->sheet, row,
                                 (medea_harness_extra){key,
                                                       medea_harness_value(records, index, key),
                                                       .is_parameter = false});
}

/* How many of the record's unit make a second. Before there were units, all was in nanoseconds. */
static medea_status find_unit(const google_reader *self, size_t index, double *out,
                              medea_error *err)
{
    static const char *const units[] = {"s", "ms", "us|µs", "ns"};
    const char *unit = text_at(self, index, "time_unit");
    *out = 1;
    for (size_t i = 0; i < MEDEA_COUNT(units); i++, *out *= 1000)
        if (medea_field_is(medea_field_of(unit ? unit : "ns"), units[i]))
            return MEDEA_OK;
    return medea_fail(err, MEDEA_ERR_DATA,
                      "%s: record %zu: the time unit '%.20s' is none of s, ms, us and ns",
                      self->sheet->input->name, index + 1, unit);
}

/* Makes the row of a mean stand for the repetitions. False if it is another aggregate, or they are
 * in the file themselves. */
static bool take_mean(const google_reader *self, size_t index, medea_harness_row *row)
{
    if (!medea_ends_with(row->name, "_mean"))
        return false;
    const medea_field base = {row->name, strlen(row->name) - strlen("_mean")};
    const size_t deviation = find_record(self, base, "_stddev");
    if (find_record(self, base, "") != SIZE_MAX)
        return false;
    row->name = medea_pool_format(&self->sheet->pool, "%.*s", (int)base.length, base.text);
    row->sd = deviation == SIZE_MAX ? NAN : number_at(self, deviation, "real_time");
    row->samples = number_at(self, index, "repetitions");
    row->samples = isnan(row->samples) ? row->iterations : row->samples;
    row->iterations = NAN;
    return true;
}

static medea_status convert_record(const google_reader *self, size_t index, medea_error *err)
{
    medea_harness_row row;
    double per_second = 1;
    medea_harness_start(self->sheet, index, "name", &row);
    row.iterations = number_at(self, index, "iterations");
    if (!row.name || (is_aggregate(self, index, row.name) && !take_mean(self, index, &row)))
        return MEDEA_OK;
    if (is_true(self, index, "error_occurred") || is_true(self, index, "skipped")) {
        const char *message = text_at(self, index, "error_message");
        row.error = message ? message : is_true(self, index, "skipped") ? "skipped" : "it failed";
    }
    const medea_status status = row.error ? MEDEA_OK : find_unit(self, index, &per_second, err);
    row.real_time = number_at(self, index, "real_time") / per_second;
    row.cpu_time = number_at(self, index, "cpu_time") / per_second;
    row.sd /= per_second;
    split_name(self->sheet, &row);
    add_counters(self, index, &row);
    medea_harness_add(self->sheet, &row);
    return status;
}

static void find_date(medea_harness_sheet *sheet)
{
    const char *head = sheet->input->head;
    if (sheet->records.root)
        medea_harness_date(sheet, medea_harness_scalar(yajl_tree_get(
                                      sheet->records.root,
                                      (const char *[]){"context", "date", NULL}, yajl_t_any)));
    else
        medea_harness_date(sheet, medea_string(medea_pool_format(
                                      &sheet->pool, "%.*s", (int)strcspn(head, "\r\n"), head)));
}

static medea_status convert(medea_harness_sheet *sheet, medea_error *err)
{
    const size_t count = sheet->records.count;
    google_reader self = {sheet, .records = medea_pool_take(&sheet->pool, count, sizeof(size_t))};
    for (size_t i = 0; !sheet->pool.failed && i < count; i++) {
        const char *name = text_at(&self, i, "name");
        const size_t known = self.names.count;
        const uint32_t id = name ? medea_names_add(&self.names, name, strlen(name)) : 0;
        sheet->pool.failed |= id == MEDEA_NONE;
        if (self.names.count > known)
            self.records[id] = i;
    }
    medea_status status = MEDEA_OK;
    for (size_t i = 0; status == MEDEA_OK && !sheet->pool.failed && i < count; i++)
        status = convert_record(&self, i, err);
    find_date(sheet);
    medea_names_release(&self.names);
    return status;
}

/* A row with an error lacks the columns of the counters. */
static const medea_harness harness = {
    "benchmarks", (const char *const[]){"name", "real_time", "time_unit", NULL}, 10, convert};

static medea_status read_google(medea_input *input, medea_sink *sink, medea_error *err)
{
    return medea_harness_read(&harness, input, sink, err);
}

static medea_match recognise(const medea_input *input)
{
    return medea_harness_has_keys(input, (const char *[]){"benchmarks", "real_time", NULL}) ||
                   medea_harness_has_keys(
                       input, (const char *[]){"benchmarks", "context", "num_cpus", NULL}) ||
                   medea_harness_header_line(&harness, input) > 0
               ? MEDEA_MATCH_SURE
               : MEDEA_MATCH_NONE;
}

const medea_format medea_google_benchmark_format = {.name = "google-benchmark",
                                                    .description = "Google Benchmark's JSON or CSV",
                                                    .recognise = recognise,
                                                    .read = read_google};
