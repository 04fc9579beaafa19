/* An application model as JSON, in which each run, count and step takes a line. */
#include "analysis/predict/application.h"
#include "base/draft.h"
#include "stats/scaling/json.h"
#include "trace/regions/regions.h"

static void put_index(medea_json_writer *json, const char *key, uint32_t index)
{
    medea_json_number(json, key, index == MEDEA_NONE ? NAN : (double)index);
}

static void put_model(medea_json_writer *json, const char *key, const medea_scaling_model *model,
                      const char *const *names)
{
    medea_json_wrap(json);
    if (model)
        medea_scaling_write(model, names, json, key);
    else
        medea_json_value(json, key, medea_null());
}

static void put_hardware(medea_json_writer *json, const medea_application *model)
{
    medea_json_open(json, "measured_on", MEDEA_JSON_OBJECT_LINES);
    medea_json_number(json, "compute_rate", model->compute_rate);
    medea_json_number(json, "memory_rate", model->memory_rate);
    medea_json_open(json, "memory", MEDEA_JSON_ARRAY);
    for (size_t i = 0; i < model->memory_rate_count; i++) {
        medea_json_open(json, NULL, MEDEA_JSON_OBJECT);
        medea_json_number(json, "bytes", model->memory_rates[i].bytes);
        medea_json_number(json, "rate", model->memory_rates[i].rate);
        medea_json_close(json);
    }
    medea_json_close(json);
    medea_json_bool(json, "calibrated", model->is_calibrated);
    medea_json_number(json, "latency", model->latency_seconds);
    medea_json_number(json, "byte_seconds", model->byte_seconds);
    medea_json_number(json, "startup", model->startup_seconds);
    medea_json_close(json);
    medea_json_number(json, "largest_computation", model->largest_computation);
    medea_json_number(json, "cost_error", model->cost_error);
    medea_json_number(json, "disturbance", model->disturbance);
    medea_json_number(json, "held_out_ratio", model->held_out_ratio);
}

static void put_computation(medea_json_writer *json, const medea_application *model)
{
    medea_json_open(json, "subtasks", MEDEA_JSON_ARRAY_LINES);
    for (uint32_t i = 0; i < model->subtask_count; i++) {
        medea_json_open(json, NULL, MEDEA_JSON_OBJECT);
        put_index(json, "id", i);
        medea_json_text(json, "name", model->subtasks[i].name);
        medea_json_number(json, "fixed_seconds", model->subtasks[i].fixed_seconds);
        medea_json_bool(json, "counted", !model->subtasks[i].is_uncounted);
        medea_json_close(json);
    }
    medea_json_close(json);
    medea_json_open(json, "counts", MEDEA_JSON_ARRAY_LINES);
    for (uint32_t i = 0; i < model->count_count; i++) {
        medea_json_open(json, NULL, MEDEA_JSON_OBJECT);
        put_index(json, "id", i);
        medea_json_text(json, "name", model->counts[i].name);
        put_index(json, "per", model->counts[i].per);
        put_index(json, "subtask", model->counts[i].subtask);
        medea_json_number(json, "seconds", model->counts[i].seconds);
        if (model->counts[i].cache.miss_cost > 0) {
            medea_json_number(json, "cache_bytes", model->counts[i].cache.bytes);
            medea_json_number(json, "miss_cost", model->counts[i].cache.miss_cost);
        }
        put_model(json, "model", model->counts[i].model, model->names);
        medea_json_close(json);
    }
    medea_json_close(json);
}

static void put_template(medea_json_writer *json, const medea_application *model)
{
    if (model->process_parameter == MEDEA_NONE)
        medea_json_number(json, "processes", model->processes);
    else
        medea_json_text(json, "processes", model->names[model->process_parameter]);
    if (model->thread_parameter != MEDEA_NONE)
        medea_json_text(json, "threads", model->names[model->thread_parameter]);
    medea_json_open(json, "steps", MEDEA_JSON_ARRAY_LINES);
    for (size_t i = 0; i < model->step_count; i++) {
        const medea_template_step *step = &model->steps[i];
        medea_json_open(json, NULL, MEDEA_JSON_OBJECT);
        medea_json_text(json, "name", step->name);
        medea_json_text(json, "operation", medea_step_word(step->operation));
        put_index(json, "calls", step->calls);
        medea_json_bool(json, "only_starts", step->only_starts);
        put_model(json, "bytes", step->bytes, model->names);
        medea_json_close(json);
    }
    medea_json_close(json);
    put_model(json, "stretch", model->stretch, model->names);
    medea_json_number(json, "overlap", model->overlap);
    put_model(json, "memory", model->memory, model->names);
    medea_json_number(json, "largest_data", model->largest_data);
    medea_json_number(json, "streaming_rate", model->streaming_rate);
}

static void put_runs(medea_json_writer *json, const medea_application *model)
{
    put_model(json, "times_only", model->times_only, model->names);
    medea_json_open(json, "runs", MEDEA_JSON_ARRAY_LINES);
    for (size_t i = 0; i < model->run_count; i++) {
        const medea_facts *facts = &model->runs[i].parameters;
        medea_json_open(json, NULL, MEDEA_JSON_OBJECT);
        medea_json_open(json, "parameters", MEDEA_JSON_OBJECT);
        for (size_t j = 0; j < facts->count; j++)
            medea_json_text(json, facts->items[j].name, facts->items[j].value);
        medea_json_close(json);
        medea_json_number(json, "seconds", model->runs[i].seconds);
        medea_json_close(json);
    }
    medea_json_close(json);
}

const char *medea_step_word(medea_operation operation)
{
    return operation == MEDEA_OPERATION_OTHER ? "message" : medea_operation_word(operation);
}

medea_status medea_application_write(const medea_application *model, const char *path,
                                     medea_error *err)
{
    medea_json_writer json = {0};
    medea_json_open(&json, NULL, MEDEA_JSON_OBJECT_LINES);
    medea_json_number(&json, "medea_application", MEDEA_APPLICATION_VERSION);
    medea_json_text(&json, "counted_by", model->counted_by);
    put_hardware(&json, model);
    put_computation(&json, model);
    put_template(&json, model);
    put_runs(&json, model);
    medea_json_close(&json);
    const medea_status status = medea_file_save(path, &json.text, err);
    medea_text_release(&json.text);
    return status;
}
