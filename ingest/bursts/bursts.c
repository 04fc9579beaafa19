/* The profile of `medea record --profile`, as far as it has been written. Its totals are the sum
 * of the iterations and of what lies outside them. */
#include "base/text.h"
#include "ingest/bursts/parser.h"
#include "ingest/format.h"
#include "ingest/profile/sums.h"
#include <math.h>

/* Beyond this share of the time, the user should know how much the numbers rest on an estimate. */
static const double notable_probe_share = 0.05;

typedef struct {
    medea_bursts_parser parser;
    medea_sums totals;
    medea_map peaks; /* from a counter on a call path to its place among the totals */
    double seconds, probe_seconds;
} import;

/* The total of a counter is its peak. */
static void add_peak(import *self, const medea_profile_cell *cell)
{
    const size_t known = self->peaks.count;
    const uint64_t key = medea_mix(medea_pair_key(cell->location, cell->metric)) + cell->callpath;
    const uint64_t *place = medea_map_insert(&self->peaks, key, self->totals.count);
    if (!place)
        self->totals.failed = true;
    else if (self->peaks.count > known)
        medea_sums_add(&self->totals, cell->location, cell->callpath, cell->metric, NAN,
                       cell->exclusive);
    else if (*place < self->totals.count && cell->exclusive > self->totals.cells[*place].exclusive)
        self->totals.cells[*place].exclusive = cell->exclusive;
}

static medea_status take_burst(import *self, medea_sink *sink, medea_error *err)
{
    medea_bursts_parser *parser = &self->parser;
    const uint32_t time = medea_run_find_metric(parser->run, "time");
    const uint32_t probe_time = medea_run_find_metric(parser->run, "probe_time");
    size_t kept = 0;
    for (size_t i = 0; i < parser->cell_count; i++) {
        const medea_profile_cell cell = parser->cells[i];
        if (parser->run->metrics[cell.metric].kind == MEDEA_METRIC_LEVEL)
            add_peak(self, &cell);
        else
            medea_sums_add(&self->totals, cell.location, cell.callpath, cell.metric, NAN,
                           cell.exclusive);
        self->seconds += cell.metric == time ? cell.exclusive : 0;
        self->probe_seconds += cell.metric == probe_time ? cell.exclusive : 0;
        if (cell.iteration != MEDEA_NONE && cell.metric != probe_time) /* a third of all cells */
            parser->cells[kept++] = cell;
    }
    parser->cell_count = 0;
    return kept > 0 ? sink->profile(sink, parser->cells, kept, err) : MEDEA_OK;
}

static medea_status read_lines(import *self, medea_input *input, medea_sink *sink, medea_error *err)
{
    medea_bursts_parser *parser = &self->parser;
    medea_status status = MEDEA_OK;
    while (status == MEDEA_OK) {
        char *line;
        size_t length;
        status = medea_input_line(input, &line, &length, err);
        if (status != MEDEA_OK || !line || (!input->line_ended && strcmp(line, "end") != 0))
            break;
        if (medea_field_trim((medea_field){line, length}).length == 0)
            continue;
        if (parser->step == MEDEA_BURSTS_END)
            return medea_input_fail(input, err, "the profile goes on after its end");
        if ((status = medea_bursts_parse(parser, line, err)) != MEDEA_OK)
            medea_error_prefix(err, "%s: line %zu", input->name, input->line_number);
        else if (parser->step == MEDEA_BURSTS_WHOLE)
            status = take_burst(self, sink, err);
    }
    return status;
}

static medea_status give(medea_sink *sink, medea_table_kind kind, medea_table **table,
                         medea_error *err)
{
    medea_table *given = *table;
    *table = NULL;
    return given ? sink->table(sink, kind, given, err) : MEDEA_OK;
}

static medea_status end_run(import *self, const char *name, medea_sink *sink, medea_error *err)
{
    if (self->totals.count == 0 && !self->totals.failed)
        return medea_fail(err, MEDEA_ERR_DATA, "%s holds no whole burst yet", name);
    if (self->parser.step != MEDEA_BURSTS_END)
        medea_bursts_note_unfinished(&self->parser);
    const double share = self->probe_seconds / (self->seconds + self->probe_seconds);
    if (share > notable_probe_share)
        medea_run_repair(self->parser.run, "compensated", 1,
                         "the probes took about %.0f%% of the measured time, which was taken off; "
                         "the times of short regions are rough, and `record --budget` avoids that",
                         100 * share);
    medea_status status = give(sink, MEDEA_TABLE_THREADS, &self->parser.threads, err);
    if (status == MEDEA_OK)
        status = give(sink, MEDEA_TABLE_LINES, &self->parser.lines, err);
    return status == MEDEA_OK ? medea_sums_end_run(&self->totals, sink, err) : status;
}

static medea_status read_file(medea_input *input, medea_sink *sink, medea_error *err)
{
import self = {0 };
    medea_status status = sink->begin_run(sink, NULL, &self.parser.run, err);
    if (status == MEDEA_OK)
        status = read_lines(&self, input, sink, err);
    if (status == MEDEA_OK)
        status = end_run(&self, input->name, sink, err);
    medea_bursts_release(&self.parser);
    medea_sums_release(&self.totals);
    medea_map_release(&self.peaks);
    return status;
}

static const char *file_among(const medea_input *folder)
{
    for (size_t i = 0; i < folder->entry_count; i++)
        if (medea_starts_with(folder->entries[i], MEDEA_BURSTS_FILE) &&
            medea_field_is(medea_field_of(folder->entries[i] + strlen("profile")),
                           ".bursts|.bursts.gz|.bursts.zst|.bursts.xz|.bursts.bz2"))
            return folder->entries[i];
    return NULL;
}

static medea_status read_bursts(medea_input *input, medea_sink *sink, medea_error *err)
{
    if (!input->is_folder)
        return read_file(input, sink, err);
    medea_pool pool = {0};
    medea_input *file = NULL;
    const char *name = file_among(input);
    const char *path =
        medea_pool_format(&pool, "%s/%s", input->path, name ? name : MEDEA_BURSTS_FILE);
    medea_status status =
        pool.failed ? medea_fail_memory(err) : medea_input_open(path, input->options, &file, err);
    if (status == MEDEA_OK)
        status = read_file(file, sink, err);
    medea_input_close(file);
    medea_pool_release(&pool);
    return status;
}

static medea_match recognise_bursts(const medea_input *input)
{
    return file_among(input) || medea_starts_with(input->head, MEDEA_BURSTS_MARK)
               ? MEDEA_MATCH_SURE
               : MEDEA_MATCH_NONE;
}

const medea_format medea_bursts_format = {.name = "bursts",
                                          .description = "a profile from medea record --profile",
                                          .recognise = recognise_bursts,
                                          .read = read_bursts};
