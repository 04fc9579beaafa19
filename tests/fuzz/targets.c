#include "targets.h"
#include "analysis/model/model.h"
#include "ingest/format.h"
#include "ingest/ingest.h"
#include "ingest/otf2/files.h"
#include "plots/files.h"
#include "study/export.h"
#include "study/sql_dates.h"
#include "trace/patterns/catalogue.h"
#include "trace/regions/regions.h"
#include <stdlib.h>
#include <string.h>

/* A sink that keeps only the open run. */
typedef struct {
    medea_sink sink;
    medea_run *run;
} drain;

static medea_status begin_run(medea_sink *sink, const char *label, medea_run **run,
                              medea_error *err)
{
    (void)label;
    drain *self = (drain *)sink;
    medea_run_destroy(self->run);
    *run = self->run = medea_run_create();
    return *run ? MEDEA_OK : medea_fail_memory(err);
}

static medea_status take_events(medea_sink *sink, uint32_t location, const medea_event *events,
                                size_t count, medea_error *err)
{
    (void)events, (void)count, (void)err;
    if (location >= ((drain *)sink)->run->location_count)
        abort();
    return MEDEA_OK;
}

static medea_status take_cells(medea_sink *sink, const medea_profile_cell *cells, size_t count,
                               medea_error *err)
{
    (void)sink, (void)cells, (void)count, (void)err;
    return MEDEA_OK;
}

static medea_status take_table(medea_sink *sink, medea_table_kind kind, medea_table *rows,
                               medea_error *err)
{
    (void)sink, (void)kind, (void)err;
    medea_table_destroy(rows);
    return MEDEA_OK;
}

static medea_status end_run(medea_sink *sink, medea_error *err)
{
    (void)sink, (void)err;
    return MEDEA_OK;
}

static const char *write_file(const char *path, const char *bytes, size_t length)
{
    remove(path); /* some file systems write a truncated file through to the disk */
    FILE *file = fopen(path, "w");
    if (!file || fwrite(bytes, 1, length, file) != length || fclose(file) != 0)
        abort();
    return path;
}

/* Form feeds divide an input among the files of a Paraver trace. */
static const char *write_input(const char *format, const char *bytes, size_t length)
{
    static const char *const parts[] = {"input.prv", "input.pcf", "input.row"};
    if (strcmp(format, "paraver") != 0)
        return write_file(strcmp(format, "tau") == 0 ? "profile.0.0.0" : "input", bytes, length);
    const char *end = bytes + length;
    for (size_t i = 0; i < MEDEA_COUNT(parts); i++) {
        const char *stop = memchr(bytes, '\f', (size_t)(end - bytes));
        write_file(parts[i], bytes, (size_t)((stop ? stop : end) - bytes));
        bytes = stop ? stop + 1 : end;
    }
    return parts[0];
}

/* Exporting a trace reads all its events back, matches them and searches them for waits. */
static void store_and_analyse(const char *path, const medea_read_options *options)
{
    medea_study *study = medea_study_create("unused.db");
    medea_result result = {0};
    medea_stored_run stored;
    FILE *stream = fopen("/dev/null", "w");
    if (!study || !stream)
        abort();
    if (medea_study_run(study, path, options, &result, &stored, NULL) == MEDEA_OK &&
        medea_export_folded(&stored, NULL, stream, &result, NULL) == MEDEA_OK)
        (void)!medea_export_chrome(&stored, stream, &result, NULL);
    fclose(stream);
    medea_result_release(&result);
    medea_study_destroy(study);
}

static void feed_format(const char *name, const char *bytes, size_t length, bool thorough)
{
    const medea_read_options options = {.format = name};
    const char *path = write_input(name, bytes, length);
    drain self = {{begin_run, take_events, NULL, take_cells, take_table, end_run}, NULL};
    medea_error err;
    const medea_status status = medea_ingest(&path, 1, &options, &self.sink, &err);
    medea_run_destroy(self.run);
    if (thorough && status == MEDEA_OK)
        store_and_analyse(path, &options);
}

/* The OTF2 library parses the records; medea's own part finds where an event file is whole. */
static void feed_otf2(const char *path)
{
    medea_otf2_inspect_events(path, 256);
}

static void feed_recognition(const char *path)
{
    const medea_read_options options = {0};
    medea_input *input = NULL;
    if (medea_input_open(path, &options, &input, NULL) == MEDEA_OK)
        for (size_t i = 0; medea_format_at(i); i++)
            medea_format_at(i)->recognise(input);
    medea_input_close(input);
}

static void feed_pattern(const char *path)
{
    medea_catalogue catalogue = {0};
    medea_error err;
    (void)!medea_catalogue_load(&path, 1, &catalogue, &err);
    medea_catalogue_release(&catalogue);
}

static void feed_rules(const char *path)
{
    medea_run *run = medea_run_create();
    medea_regions activities = {0};
    medea_error err;
    medea_run_add_region(run, &(medea_region){.name = "xfer_halo"});
    (void)!medea_regions_classify(run, path, &activities, &err);
    medea_regions_release(&activities);
    medea_run_destroy(run);
}

static void feed_model(const char *path)
{
    medea_text json = {0};
    medea_model *model = NULL;
    medea_result result = {0};
    FILE *stream = fopen("/dev/null", "w");
    if (!stream || !medea_file_load(path, SIZE_MAX, &json))
        abort();
    if (medea_model_read(medea_text_string(&json), &model, NULL) == MEDEA_OK)
        (void)!medea_synth(model, &(medea_synth_options){.rows = 20}, stream, &result, NULL);
    fclose(stream);
    medea_result_release(&result);
    medea_model_destroy(model);
    medea_text_release(&json);
}

static void feed_sql_dates(const char *path)
{
    medea_text sql = {0}, dated = {0};
    medea_run *run = medea_run_create();
    if (!run || !medea_file_load(path, SIZE_MAX, &sql))
        abort();
    run->name = run->format = "swf";
    medea_run_set(run, &run->metadata, "start_time", "1700000000");
    (void)!medea_sql_with_dates(medea_text_string(&sql), (medea_sql_context){.run = run}, &dated,
                                NULL);
    medea_text_release(&sql);
    medea_text_release(&dated);
    medea_run_destroy(run);
}

static const struct {
    const char *name;
    void (*feed)(const char *path);
} others[] = {{"otf2", feed_otf2},       {"recognition", feed_recognition},
              {"pattern", feed_pattern}, {"model", feed_model},
              {"rules", feed_rules},     {"sql-dates", feed_sql_dates}};

const char *fuzz_target_name(size_t index)
{
    if (index < MEDEA_COUNT(others))
        return others[index].name;
    index -= MEDEA_COUNT(others);
    const medea_format *format;
    for (size_t i = 0; (format = medea_format_at(i)); i++)
        if (strcmp(format->name, "otf2") != 0 && index-- == 0)
            return format->name;
    return NULL;
}

void fuzz_target_feed(const char *name, const char *bytes, size_t length, bool thorough)
{
    for (size_t i = 0; i < MEDEA_COUNT(others); i++) {
        if (strcmp(others[i].name, name) == 0) {
            others[i].feed(write_file("input", bytes, length));
            return;
        }
    }
    feed_format(name, bytes, length, thorough);
}
