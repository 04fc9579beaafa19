/* An application model as JSON, laid out by hand so that each run, count and step takes a line. */
#include "analysis/json.h"
#include "analysis/predict/application.h"
#include "base/draft.h"
#include "stats/scaling/json.h"
#include "store/matching/roles.h"

typedef struct {
    const medea_application *model;
    medea_text json;
} writer;

static void put_text(writer *self, const char *before, const char *text)
{
    medea_text_add(&self->json, before);
    medea_json_add_string(&self->json, text);
}

static void put_number(writer *self, const char *before, double value)
{
    medea_text_format(&self->json, "%s%s", before,
                      isfinite(value) ? medea_real_text(value).text : "null");
}

static void put_index(writer *self, const char *before, uint32_t index)
{
    put_number(self, before, index == MEDEA_NONE ? NAN : (double)index);
}

static void put_model(writer *self, const char *before, const medea_scaling_model *model)
{
    yajl_gen json = model ? yajl_gen_alloc(NULL) : NULL;
    const unsigned char *text = (const unsigned char *)"null";
    size_t length = 4;
    if (model && (!json || medea_scaling_write(model, self->model->names, json, NULL) != MEDEA_OK ||
                  yajl_gen_get_buf(json, &text, &length) != yajl_gen_status_ok))
        self->json.failed = true;
    medea_text_add(&self->json, before);
    medea_text_add_utf8(&self->json, (const char *)text, length);
    if (json)
        yajl_gen_free(json);
}

static void begin_row(writer *self, size_t index)
{
    medea_text_add(&self->json, index ? "},\n    {" : "\n    {");
}

static void end_list(writer *self, size_t count)
{
    medea_text_add(&self->json, count ? "}\n  ]" : "]");
}

static void put_hardware(writer *self)
{
    const medea_application *model = self->model;
    put_number(self, ",\n  \"measured_on\": {\n    \"compute_rate\": ", model->compute_rate);
    put_number(self, ",\n    \"memory_rate\": ", model->memory_rate);
    medea_text_format(&self->json, ",\n    \"calibrated\": %s",
                      model->is_calibrated ? "true" : "false");
    put_number(self, ",\n    \"latency\": ", model->latency_seconds);
    put_number(self, ",\n    \"byte_seconds\": ", model->byte_seconds);
    put_number(self, ",\n    \"startup\": ", model->startup_seconds);
    put_number(self, "\n  },\n  \"largest_computation\": ", model->largest_computation);
    put_number(self, ",\n  \"cost_error\": ", model->cost_error);
    put_number(self, ",\n  \"disturbance\": ", model->disturbance);
    put_number(self, ",\n  \"held_out_ratio\": ", model->held_out_ratio);
}

static void put_computation(writer *self)
{
    const medea_application *model = self->model;
    medea_text_add(&self->json, ",\n  \"subtasks\": [");
    for (uint32_t i = 0; i < model->subtask_count; i++) {
        begin_row(self, i);
        put_index(self, "\"id\": ", i);
        put_text(self, ", \"name\": ", model->subtasks[i].name);
        put_number(self, ", \"fixed_seconds\": ", model->subtasks[i].fixed_seconds);
        medea_text_format(&self->json, ", \"counted\": %s",
                          model->subtasks[i].is_uncounted ? "false" : "true");
    }
    end_list(self, model->subtask_count);
    medea_text_add(&self->json, ",\n  \"counts\": [");
    for (uint32_t i = 0; i < model->count_count; i++) {
        begin_row(self, i);
        put_index(self, "\"id\": ", i);
        put_text(self, ", \"name\": ", model->counts[i].name);
        put_index(self, ", \"per\": ", model->counts[i].per);
        put_index(self, ", \"subtask\": ", model->counts[i].subtask);
        put_number(self, ", \"seconds\": ", model->counts[i].seconds);
        put_model(self, ",\n     \"model\": ", model->counts[i].model);
    }
    end_list(self, model->count_count);
}

static void put_template(writer *self)
{
    const medea_application *model = self->model;
    if (model->process_parameter == MEDEA_NONE)
        put_number(self, ",\n  \"processes\": ", model->processes);
    else
        put_text(self, ",\n  \"processes\": ", model->names[model->process_parameter]);
    if (model->thread_parameter != MEDEA_NONE)
        put_text(self, ",\n  \"threads\": ", model->names[model->thread_parameter]);
    medea_text_add(&self->json, ",\n  \"steps\": [");
    for (size_t i = 0; i < model->step_count; i++) {
        const medea_template_step *step = &model->steps[i];
        begin_row(self, i);
        put_text(self, "\"name\": ", step->name);
        put_text(self, ", \"operation\": ", medea_step_word(step->operation));
        put_index(self, ", \"calls\": ", step->calls);
        put_model(self, ",\n     \"bytes\": ", step->bytes);
    }
    end_list(self, model->step_count);
    put_model(self, ",\n  \"stretch\": ", model->stretch);
}

static void put_runs(writer *self)
{
    const medea_application *model = self->model;
    put_model(self, ",\n  \"times_only\": ", model->times_only);
    medea_text_add(&self->json, ",\n  \"runs\": [");
    for (size_t i = 0; i < model->run_count; i++) {
        const medea_facts *facts = &model->runs[i].parameters;
        begin_row(self, i);
        for (size_t j = 0; j < facts->count; j++) {
            put_text(self, j ? ", " : "\"parameters\": {", facts->items[j].name);
            put_text(self, ": ", facts->items[j].value);
        }
        put_number(self, "}, \"seconds\": ", model->runs[i].seconds);
    }
    end_list(self, model->run_count);
}

const char *medea_step_word(medea_operation operation)
{
    return operation == MEDEA_OPERATION_OTHER ? "message" : medea_operation_word(operation);
}

medea_status medea_application_write(const medea_application *model, const char *path,
                                     medea_error *err)
{
    writer self = {.model = model};
    put_number(&self, "{\n  \"medea_application\": ", MEDEA_APPLICATION_VERSION);
    put_text(&self, ",\n  \"counted_by\": ", model->counted_by);
    put_hardware(&self);
    put_computation(&self);
    put_template(&self);
    put_runs(&self);
    medea_text_add(&self.json, "\n}\n");
    medea_draft draft;
    medea_status status =
        self.json.failed ? medea_fail_memory(err) : medea_draft_open(&draft, path, err);
    if (status == MEDEA_OK) {
        fputs(medea_text_string(&self.json), draft.stream);
        status = medea_draft_close(&draft, status, err);
    }
    medea_text_release(&self.json);
    return status;
}
