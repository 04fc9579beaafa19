#include "analysis/model/output.h"
#include "analysis/model/parts/habits.h"
#include <csv.h>
#include <ctype.h>
#include <string.h>

enum { RUN, PROCESSORS, CPU_TIME, MEMORY, REQUESTED_PROCESSORS, REQUESTED_TIME, REQUESTED_MEMORY };
enum { KILOBYTE = 1024 };

static const char *const measures[MEDEA_SWF_MEASURES] = {
    "run_time",       "processors",      "cpu_time", "memory", "requested_processors",
    "requested_time", "requested_memory"};

static void put_fact(FILE *stream, const char *start, const char *text)
{
    fputs(start, stream);
    for (; *text; text++)
        fputc(iscntrl((unsigned char)*text) ? ' ' : *text, stream);
    fputc('\n', stream);
}

static void start_swf(medea_synth_output *output, size_t rows)
{
    const medea_model *model = output->model;
    FILE *stream = output->stream;
    put_fact(stream, "; Version: 2.2\n; Note: synthetic, drawn by medea from a model of ",
             model->source);
    fprintf(stream, "; MaxJobs: %zu\n; MaxRecords: %zu\n", rows, rows);
    if (!isnan(model->processors))
        put_fact(stream, "; MaxProcs: ", medea_real_text(model->processors).text);
    if (!isnan(model->arrivals->unix_start))
        put_fact(stream, "; UnixStartTime: ", medea_real_text(model->arrivals->unix_start).text);
    if (model->arrivals->time_zone)
        put_fact(stream, "; TimeZoneString: ", model->arrivals->time_zone);
    for (size_t i = 0; i < MEDEA_SWF_MEASURES; i++)
        output->places[i] = medea_model_find(model, measures[i]);
}

/* An apostrophe keeps a spreadsheet from running a name as a formula. */
static void put_name(FILE *stream, const char *name)
{
    const char first = name[strspn(name, "'")];
    medea_text field = {0};
    medea_text_format(&field, "%s%s", first && strchr("=+-@\t\r", first) ? "'" : "", name);
    if (strpbrk(name, ",\"\r\n\t;|# ") || !*name)
        csv_fwrite(stream, medea_text_string(&field), field.length);
    else
        fputs(medea_text_string(&field), stream);
    medea_text_release(&field);
}

void medea_synth_output_start(medea_synth_output *output, const medea_model *model,
                              const medea_synth_options *options)
{
    *output = (medea_synth_output){output->stream, model, .swf = options->swf};
    if (output->swf) {
        start_swf(output, options->rows);
        return;
    }
    fputs(model->arrivals ? "submit_time," : "", output->stream);
    for (size_t c = 0; c < model->column_count; c++) {
        put_name(output->stream, model->columns[c].name);
        fputs(c + 1 < model->column_count ? "," : "", output->stream);
    }
    fputs(model->habits && model->habits->has_users ? ",user\n" : "\n", output->stream);
}

static void put_number(FILE *stream, double value, const char *missing, char after)
{
    fputs_unlocked(isfinite(value) ? medea_real_text(value).text : missing, stream);
    fputc_unlocked(after, stream);
}

/* SWF has CPU time and memory per processor. Every job counts as completed. */
static void add_swf(const medea_synth_output *output, double time, const double *values,
                    size_t user)
{
    double fields[MEDEA_SWF_MEASURES];
    for (size_t i = 0; i < MEDEA_SWF_MEASURES; i++)
        fields[i] = output->places[i] == MEDEA_NO_COLUMN ? NAN : values[output->places[i]];
    if (isnan(fields[REQUESTED_PROCESSORS]))
        fields[REQUESTED_PROCESSORS] = fields[PROCESSORS];
    fields[CPU_TIME] = medea_round_to(fields[CPU_TIME] / fields[PROCESSORS], 0.01);
    fields[MEMORY] = round(fields[MEMORY] / KILOBYTE / fields[PROCESSORS]);
    fields[REQUESTED_MEMORY] =
        round(fields[REQUESTED_MEMORY] / KILOBYTE / fields[REQUESTED_PROCESSORS]);
    fprintf(output->stream, "%zu %s -1 ", output->row_count, medea_real_text(round(time)).text);
    for (size_t i = 0; i < MEDEA_SWF_MEASURES; i++)
        put_number(output->stream, fields[i], "-1", ' ');
    fputs_unlocked("1 ", output->stream);
    put_number(output->stream, user ? (double)user : NAN, "-1", ' ');
    fputs_unlocked("-1 -1 -1 -1 -1 -1\n", output->stream);
}

void medea_synth_output_add(medea_synth_output *output, double time, const double *values,
                            size_t user)
{
    const size_t width = output->model->column_count;
    output->row_count++;
    if (output->swf) {
        add_swf(output, time, values, user);
        return;
    }
    if (output->model->arrivals)
        put_number(output->stream, medea_round_to(time, 1e-3), "", ',');
    for (size_t c = 0; c < width; c++) /* readers skip an empty line */
        put_number(output->stream, values[c], width > 1 ? "" : "\"\"",
                   c + 1 < width || user ? ',' : '\n');
    if (user)
        fprintf(output->stream, "user%zu\n", user);
}
