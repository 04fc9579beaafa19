#include "study/model.h"
#include "base/draft.h"
#include "ingest/input.h"
#include <string.h>
#include <strings.h>

enum { LARGEST_MODEL_MIB = 256 };

static medea_status check_output(const char *path, medea_error *err)
{
    if (strcmp(path, "-") == 0)
        return medea_fail(err, MEDEA_ERR_USAGE,
                          "-o must name a file; standard output gets the summary");
    return MEDEA_OK;
}

static medea_status make_model(const medea_dataset *data, const medea_model_options *options,
                               const char *path, medea_result *result, medea_error *err)
{
    medea_model *model = NULL;
    medea_text json = {0};
    medea_status status = medea_model_build(data, options, result, &model, err);
    if (status == MEDEA_OK && path) {
        medea_model_write(model, &json);
        status = medea_file_save(path, &json, err);
    }
    if (path)
        medea_note(result, "Wrote %s (%s); `synth` draws workloads from it.", path,
                   medea_show_bytes(json.length));
    else
        medea_note(result, "The model was not saved; -o FILE does that.");
    medea_text_release(&json);
    medea_model_destroy(model);
    return status;
}

medea_status medea_study_model(medea_study *study, const medea_source *source,
                               const medea_model_options *options, const char *path,
                               medea_result *result, medea_error *err)
{
    medea_dataset data = {0};
    medea_status status = path ? check_output(path, err) : MEDEA_OK;
    if (status == MEDEA_OK)
        status = medea_study_load(study, source, result, &data, err);
    if (status == MEDEA_OK) {
        medea_result_title(result, "Workload model", data.table->name);
        status = medea_model_choose(&data, err);
    }
    if (status == MEDEA_OK && options->representatives > 0)
        status = medea_model_represent(&data, options, result, err);
    if (status == MEDEA_OK && (path || options->representatives == 0))
        status = make_model(&data, options, path, result, err);
    medea_dataset_release(&data);
    return status;
}

static medea_status read_text(medea_input *input, medea_text *text, medea_error *err)
{
    if (input->is_folder || medea_input_is_binary(input))
        return medea_fail(err, MEDEA_ERR_DATA, "%s: this is no workload model; `model` makes one",
                          input->name);
    return medea_input_whole(input, LARGEST_MODEL_MIB, text, err);
}

static medea_status load_model(const char *path, medea_model **out, medea_error *err)
{
    const medea_read_options plain = {0};
    medea_input *input = NULL;
    medea_text json = {0};
    medea_status status = medea_input_open(path, &plain, &input, err);
    if (status == MEDEA_OK)
        status = read_text(input, &json, err);
    if (status == MEDEA_OK) {
        status = medea_model_read(medea_text_string(&json), out, err);
        if (status != MEDEA_OK)
            medea_error_prefix(err, "%s", input->name);
    }
    medea_text_release(&json);
    medea_input_close(input);
    return status;
}

static bool has_ending(const char *path, const char *ending)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, ending) == 0;
}

medea_status medea_study_synth(const char *model_path, medea_synth_options options,
                               const char *path, medea_result *result, medea_error *err)
{
    if (has_ending(path, ".gz") || has_ending(path, ".zst") || has_ending(path, ".xz"))
        return medea_fail(err, MEDEA_ERR_USAGE, "%s: synth writes plain .csv or .swf files", path);
    medea_model *model = NULL;
    medea_draft draft;
    options.swf = has_ending(path, ".swf");
    medea_result_title(result, "Synthetic workload", path);
    medea_status status = check_output(path, err);
    if (status == MEDEA_OK)
        status = load_model(model_path, &model, err);
    if (status == MEDEA_OK)
        status = medea_draft_open(&draft, path, err);
    if (status == MEDEA_OK)
        status =
            medea_draft_close(&draft, medea_synth(model, &options, draft.stream, result, err), err);
    medea_model_destroy(model);
    return status;
}
