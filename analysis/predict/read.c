#include "analysis/json.h"
#include "analysis/predict/application.h"
#include "stats/scaling/json.h"
#include <stdio.h>
#include <sys/stat.h>

enum { MOST_MEBIBYTES = 32, MOST_ITEMS = 4096 };

/* Reading goes on after a fault, with harmless values; the first is reported. */
typedef struct {
    medea_application *model;
    const char *list; /* being read, with the item; or NULL */
    size_t item;
    medea_status status;
    medea_error *err;
} reader;

static void note_fault(reader *self, const char *key)
{
    if (self->status != MEDEA_OK)
        return;
    self->status = medea_fail(self->err, MEDEA_ERR_DATA, "\"%s\" is missing or wrong", key);
    if (self->list)
        medea_error_prefix(self->err, "item %zu of \"%s\"", self->item, self->list);
}

static double get_amount(reader *self, yajl_val object, const char *key)
{
    const double value = medea_json_amount(object, key);
    if (isnan(value))
        note_fault(self, key);
    return value;
}

/* NaN for null. */
static double get_optional(reader *self, yajl_val object, const char *key)
{
    return YAJL_IS_NULL(medea_json_member(object, key)) ? NAN : get_amount(self, object, key);
}

static double get_rate(reader *self, yajl_val object, const char *key)
{
    const double rate = get_optional(self, object, key);
    if (rate == 0)
        note_fault(self, key);
    return rate;
}

/* MEDEA_NONE for null. */
static uint32_t get_index(reader *self, yajl_val object, const char *key, size_t end)
{
    const double index = get_optional(self, object, key);
    if (index < (double)end && index == floor(index))
        return (uint32_t)index;
    if (!isnan(index))
        note_fault(self, key);
    return MEDEA_NONE;
}

static const char *get_text(reader *self, yajl_val object, const char *key)
{
    yajl_val text = medea_json_member(object, key);
    if (!YAJL_IS_STRING(text))
        note_fault(self, key);
    return medea_pool_text(&self->model->pool, YAJL_IS_STRING(text) ? text->u.string : "");
}

static medea_scaling_model *get_model(reader *self, yajl_val object, const char *key)
{
    medea_application *model = self->model;
    medea_scaling_model *out = medea_pool_take(&model->pool, 1, sizeof *out);
    if (out && medea_scaling_read(medea_json_member(object, key), model->names,
                                  model->parameter_count, out, NULL) != MEDEA_OK)
        note_fault(self, key);
    return out;
}

/* Returns the items of a list, each made by `read`, and sets `*count`. */
static void *get_list(reader *self, yajl_val root, const char *key, size_t item_size,
                      void (*read)(reader *, yajl_val, void *), size_t *count)
{
    yajl_val list = medea_json_member(root, key);
    if (!YAJL_IS_ARRAY(list) || (list->u.array.len > MOST_ITEMS && strcmp(key, "runs") != 0)) {
        note_fault(self, key);
        return NULL;
    }
    char *items = medea_pool_take(&self->model->pool, list->u.array.len, item_size);
    self->list = key;
    for (self->item = 0; items && self->status == MEDEA_OK && self->item < list->u.array.len;
         self->item++)
        read(self, list->u.array.values[self->item], items + self->item * item_size);
    *count = self->item;
    self->list = NULL;
    return items;
}

static void read_run(reader *self, yajl_val object, void *out)
{
    yajl_val given = medea_json_member(object, "parameters");
    const size_t count = YAJL_IS_OBJECT(given) ? given->u.object.len : 0;
    medea_facts facts = {medea_pool_take(&self->model->pool, count, sizeof *facts.items),
                         .count = 0};
    if (count == 0)
        note_fault(self, "parameters");
    for (; facts.items && facts.count < count; facts.count++) {
        const char *name = given->u.object.keys[facts.count];
        facts.items[facts.count] =
            (medea_fact){medea_pool_text(&self->model->pool, name), get_text(self, given, name)};
    }
    *(medea_measured_run *)out = (medea_measured_run){facts, get_optional(self, object, "seconds")};
}

static void check_id(reader *self, yajl_val object)
{
    if (medea_json_amount(object, "id") != (double)self->item)
        note_fault(self, "id");
}

static void read_subtask(reader *self, yajl_val object, void *out)
{
    check_id(self, object);
    *(medea_subtask *)out =
        (medea_subtask){get_text(self, object, "name"), get_amount(self, object, "fixed_seconds"),
                        YAJL_IS_FALSE(medea_json_member(object, "counted"))};
}

static void read_count(reader *self, yajl_val object, void *out)
{
    medea_count *count = out;
    check_id(self, object);
    count->name = get_text(self, object, "name");
    count->per = get_index(self, object, "per", self->item);
    count->subtask = get_index(self, object, "subtask", self->model->subtask_count);
    count->seconds = get_amount(self, object, "seconds");
    count->model = get_model(self, object, "model");
    if (medea_json_member(object, "miss_cost"))
        count->cache = (medea_cache_cost){get_amount(self, object, "cache_bytes"),
                                          get_amount(self, object, "miss_cost")};
    if (count->seconds > 0 && count->subtask == MEDEA_NONE)
        note_fault(self, "subtask");
}

static void read_step(reader *self, yajl_val object, void *out)
{
    medea_template_step *step = out;
    const char *word = get_text(self, object, "operation");
    while (step->operation < MEDEA_OPERATION_CREATE &&
           strcmp(word, medea_step_word(step->operation)) != 0)
        step->operation++;
    if (step->operation == MEDEA_OPERATION_CREATE)
        note_fault(self, "operation");
    step->name = get_text(self, object, "name");
    step->calls = get_index(self, object, "calls", self->model->count_count);
    step->only_starts = YAJL_IS_TRUE(medea_json_member(object, "only_starts"));
    step->bytes = get_model(self, object, "bytes");
    if (step->calls == MEDEA_NONE)
        note_fault(self, "calls");
}

static uint32_t find_parameter(const medea_application *model, yajl_val name)
{
    for (uint32_t j = 0; YAJL_IS_STRING(name) && j < model->parameter_count; j++)
        if (strcmp(name->u.string, model->names[j]) == 0)
            return j;
    return MEDEA_NONE;
}

static void read_numbers(reader *self, yajl_val root)
{
    medea_application *model = self->model;
    yajl_val hardware = medea_json_member(root, "measured_on");
    model->counted_by = get_text(self, root, "counted_by");
    model->compute_rate = get_rate(self, hardware, "compute_rate");
    model->memory_rate = get_rate(self, hardware, "memory_rate");
    model->is_calibrated = YAJL_IS_TRUE(medea_json_member(hardware, "calibrated"));
    model->latency_seconds = get_amount(self, hardware, "latency");
    model->byte_seconds = get_amount(self, hardware, "byte_seconds");
    model->startup_seconds = get_amount(self, hardware, "startup");
    model->largest_computation = get_rate(self, root, "largest_computation");
    model->cost_error = get_amount(self, root, "cost_error");
    model->disturbance = get_amount(self, root, "disturbance");
    model->held_out_ratio = get_optional(self, root, "held_out_ratio");
    model->process_parameter = find_parameter(model, medea_json_member(root, "processes"));
    model->thread_parameter = find_parameter(model, medea_json_member(root, "threads"));
    if (model->process_parameter == MEDEA_NONE)
        model->processes = get_amount(self, root, "processes");
}

/* Version 1 has none of this, and so neither hides transfers nor outgrows a cache. */
static void read_version_2(reader *self, yajl_val root)
{
    medea_application *model = self->model;
    model->overlap = get_amount(self, root, "overlap");
    model->largest_data = get_amount(self, root, "largest_data");
    model->streaming_rate = get_amount(self, root, "streaming_rate");
    if (!YAJL_IS_NULL(medea_json_member(root, "memory")))
        model->memory = get_model(self, root, "memory");
    if (self->status == MEDEA_OK)
        self->status = medea_memory_rates_read(
            medea_json_member(medea_json_member(root, "measured_on"), "memory"), &model->pool,
            &model->memory_rates, &model->memory_rate_count, self->err);
}

static void read_layers(reader *self, yajl_val root)
{
    medea_application *model = self->model;
    read_numbers(self, root);
    model->subtasks = get_list(self, root, "subtasks", sizeof *model->subtasks, read_subtask,
                               &model->subtask_count);
    model->counts =
        get_list(self, root, "counts", sizeof *model->counts, read_count, &model->count_count);
    model->steps =
        get_list(self, root, "steps", sizeof *model->steps, read_step, &model->step_count);
    model->stretch = get_model(self, root, "stretch");
    if (!YAJL_IS_NULL(medea_json_member(root, "times_only")))
        model->times_only = get_model(self, root, "times_only");
    if (medea_json_amount(root, "medea_application") >= 2)
        read_version_2(self, root);
}

static medea_status read_runs(reader *self, const char *path, yajl_val *root)
{
    medea_application *model = self->model;
    const medea_status status = medea_json_load(path, MOST_MEBIBYTES, root, self->err);
    if (status != MEDEA_OK)
        return status;
    const double version = get_amount(self, *root, "medea_application");
    if (self->status == MEDEA_OK && version != 1 && version != MEDEA_APPLICATION_VERSION)
        return medea_fail(self->err, MEDEA_ERR_DATA,
                          "it has version %g, and this medea reads up to version %d", version,
                          MEDEA_APPLICATION_VERSION);
    model->runs = get_list(self, *root, "runs", sizeof *model->runs, read_run, &model->run_count);
    if (model->run_count == 0)
        note_fault(self, "runs");
    return model->pool.failed ? medea_fail_memory(self->err) : self->status;
}

/* The file's runs stand in for stored ones, with nothing but their parameters. The grid sorts them,
 * and each one's `id` tells which it is. */
static medea_status open_space(medea_application *model, const char *const *at, size_t at_count,
                               medea_space *space, medea_result *result, medea_error *err)
{
    medea_run *runs = medea_pool_take(&model->pool, model->run_count, sizeof *runs);
    medea_stored_run *stored = medea_pool_take(&model->pool, model->run_count, sizeof *stored);
    medea_measured_run *sorted = medea_pool_take(&model->pool, model->run_count, sizeof *sorted);
    if (!runs || !stored || !sorted)
        return medea_fail_memory(err);
    for (size_t i = 0; i < model->run_count; i++) {
        runs[i] = (medea_run){(int64_t)i, "a run of the model", "",
                              .parameters = model->runs[i].parameters};
        stored[i] = (medea_stored_run){.run = &runs[i], .kind = "profile"};
    }
    const medea_status status =
        medea_space_open(space, stored, model->run_count, at, at_count, result, err);
    if (status != MEDEA_OK)
        return status;
    for (size_t i = 0; i < model->run_count; i++)
        sorted[i] = model->runs[space->grid.runs[i].run->id];
    model->runs = sorted;
    model->parameter_count = space->grid.factor_count;
    memcpy(model->names, space->names, sizeof model->names);
    return MEDEA_OK;
}

medea_status medea_application_read(const char *path, const char *const *at, size_t at_count,
                                    medea_application *out, medea_space *space,
                                    medea_result *result, medea_error *err)
{
    reader self = {out, .err = err};
    yajl_val root = NULL;
    medea_status status = read_runs(&self, path, &root);
    if (status == MEDEA_OK)
        status = open_space(out, at, at_count, space, result, err);
    if (status == MEDEA_OK) {
        read_layers(&self, root);
        status = out->pool.failed ? medea_fail_memory(err) : self.status;
    }
    yajl_tree_free(root);
    if (status != MEDEA_OK)
        medea_error_prefix(err, "%s", path);
    return status;
}

bool medea_is_application_file(const char *path)
{
    struct stat info;
    FILE *file =
        stat(path, &info) == 0 && S_ISREG(info.st_mode) && info.st_size <= MOST_MEBIBYTES << 20
            ? fopen(path, "rbe")
            : NULL;
    if (!file)
        return false;
    static const char key[] = "\"medea_application\"";
    size_t matched = 0;
    for (int letter; key[matched] && (letter = getc(file)) != EOF;)
        matched = letter == key[matched] ? matched + 1 : letter == '"';
    fclose(file);
    return !key[matched];
}
