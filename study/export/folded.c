/* Folded stacks: a line per call path, with its exclusive value. */
#include "analysis/components/components.h"
#include "base/progress.h"
#include "base/text.h"
#include "store/runs.h"
#include "study/export.h"
#include <string.h>

static medea_status choose_metric(const medea_stored_run *stored, const char *name, uint32_t *out,
                                  medea_error *err)
{
    const medea_run *run = stored->run;
    if (run->callpath_count == 0 || run->metric_count == 0)
        return medea_fail(err, MEDEA_ERR_DATA, "%s is %s without call paths, so it has no stacks",
                          run->name, medea_kind_phrase(stored->kind));
    *out = medea_run_find_metric(run, name ? name : "time");
    if (*out == MEDEA_NONE && !name)
        *out = 0;
    if (*out == MEDEA_NONE) {
        medea_text known = {0};
        for (size_t i = 0; i < run->metric_count; i++)
            medea_text_format(&known, "%s%s", i ? ", " : "", run->metrics[i].name);
        medea_error_set(err, "%s has no metric '%s'; it has %s", run->name, name,
                        medea_text_string(&known));
        medea_text_release(&known);
        return MEDEA_ERR_DATA;
    }
    if (run->metrics[*out].kind >= MEDEA_METRIC_LEVEL)
        return medea_fail(err, MEDEA_ERR_DATA, "%s is a level, and does not add up along stacks",
                          run->metrics[*out].name);
    return MEDEA_OK;
}

typedef struct {
    uint32_t metric;
    double *values; /* by call path */
} path_sums;

static void add_cells(void *context, const medea_profile_cell *cells, size_t count)
{
    const path_sums *sums = context;
    for (const medea_profile_cell *cell = cells; cell < cells + count; cell++)
        if (cell->metric == sums->metric && !isnan(cell->exclusive))
            sums->values[cell->callpath] += cell->exclusive;
}

/* Moves each call path's value to the first path that differs from it only in call sites. */
static bool merge_sites(const medea_run *run, double *values, medea_pool *pool)
{
    uint32_t *firsts = medea_pool_take(pool, run->callpath_count, sizeof *firsts);
    medea_map seen = {0};
    for (uint32_t i = 0; i < run->callpath_count && !pool->failed; i++) {
        const medea_callpath *path = &run->callpaths[i];
        const uint32_t parent = path->parent == MEDEA_NONE ? MEDEA_NONE : firsts[path->parent];
        const uint64_t *first = medea_map_insert(&seen, medea_pair_key(parent, path->region), i);
        firsts[i] = first ? (uint32_t)*first : i;
        pool->failed = !first;
        if (firsts[i] != i) {
            values[firsts[i]] += values[i];
            values[i] = 0;
        }
    }
    medea_map_release(&seen);
    return !pool->failed;
}

/* The format has no way to quote. Returns whether the name had to change. */
static bool put_name(FILE *stream, const char *name, bool starts_line)
{
    bool is_changed = false;
    for (const char *at = name; *at; at++) {
        const bool is_comment = starts_line && at == name && *at == '#';
        const int letter = *at == ';'                 ? ':'
                           : (unsigned char)*at < ' ' ? ' '
                           : is_comment               ? '_'
                                                      : *at;
        is_changed |= letter != *at;
        fputc_unlocked(letter, stream);
    }
    return is_changed;
}

static void put_stack(const medea_run *run, uint32_t path, uint32_t *regions, FILE *stream,
                      medea_result *result)
{
    size_t depth = 0;
    for (; path != MEDEA_NONE; path = run->callpaths[path].parent)
        regions[depth++] = run->callpaths[path].region;
    for (size_t i = depth; i-- > 0;) {
        if (put_name(stream, run->regions[regions[i]].name, i + 1 == depth))
            medea_warn(result, "folded stacks cannot hold a ';', a control character or a leading "
                               "'#' in a name; they became ':', a blank and '_'");
        fputc_unlocked(i ? ';' : ' ', stream);
    }
}

/* Viewers want whole numbers, so times are in nanoseconds. */
static medea_status put_stacks(const medea_run *run, const medea_metric *metric,
                               const double *values, uint32_t *regions, FILE *stream,
                               medea_result *result, medea_error *err)
{
    const bool is_time = strcmp(metric->unit, "s") == 0;
    fputs("# metric: ", stream);
    put_name(stream, metric->name, false);
    fputs(" (", stream);
    put_name(stream, is_time ? "ns" : metric->unit, false);
    fputs(")\n", stream);
    size_t count = 0;
    medea_status status = MEDEA_OK;
    for (uint32_t path = 0; path < run->callpath_count && status == MEDEA_OK; path++) {
        const double value = is_time ? round(values[path] * 1e9) : values[path];
        if (value < 0 || !isfinite(value))
            medea_warn(result, "left out the call paths whose own %s is negative or not finite",
                       metric->name);
        if (value <= 0 || !isfinite(value))
            continue;
        put_stack(run, path, regions, stream, result);
        if (value == floor(value))
            fprintf(stream, "%.0f\n", value);
        else
            fprintf(stream, "%s\n", medea_real_text(value).text);
        count++;
        status = medea_progress("writing stacks", (double)path / (double)run->callpath_count, err);
    }
    medea_result_value(result, "stacks", medea_integer(count), MEDEA_UNIT_NONE);
    if (status == MEDEA_OK && count == 0)
        return medea_fail(err, MEDEA_ERR_DATA, "no call path of %s has any %s", run->name,
                          metric->name);
    return status;
}

medea_status medea_export_folded(const medea_stored_run *stored, const char *metric, FILE *stream,
                                 medea_result *result, medea_error *err)
{
    const medea_run *run = stored->run;
    medea_pool pool = {0};
    path_sums sums = {0, medea_pool_take(&pool, run->callpath_count, sizeof *sums.values)};
    uint32_t *regions = medea_pool_take(&pool, run->callpath_count, sizeof *regions);
    medea_status status =
        pool.failed ? medea_fail_memory(err) : choose_metric(stored, metric, &sums.metric, err);
    if (status == MEDEA_OK)
        status = medea_store_scan_profile(stored->store, run, add_cells, &sums, err);
    if (status == MEDEA_OK)
        status = merge_sites(run, sums.values, &pool)
                     ? put_stacks(run, &run->metrics[sums.metric], sums.values, regions, stream,
                                  result, err)
                     : medea_fail_memory(err);
    medea_pool_release(&pool);
    return status;
}
