#include "analysis/waits/waits.h"
#include "analysis/patterns/gaps.h"
#include "analysis/patterns/ranking.h"
#include "store/matching/tables.h"
#include "store/runs.h"
#include "store/spread/share.h"
#include <stdlib.h>

typedef struct {
    medea_catalogue catalogue;
    medea_blocks *own_blocks;
    medea_found_waits found;
    medea_ranking ranking;
    medea_share share;
} search;

static medea_status match_and_search(search *self, medea_store *store, const medea_run *run,
                                     medea_error *err)
{
    const medea_status status = medea_blocks_create(store, run, &self->own_blocks, err);
    return status == MEDEA_OK ? medea_patterns_search(store, self->own_blocks, &self->catalogue,
                                                      false, &self->found, err)
                              : status;
}

static bool can_divide(const medea_catalogue *catalogue, medea_store *store, const medea_run *run)
{
    for (size_t i = 0; medea_ranks_are_idle() && i < catalogue->count; i++) {
        const medea_pattern *pattern = &catalogue->patterns[i];
        if (!pattern->built_in && !medea_query_is_row_wise(store, run, pattern->query)) {
            medea_ranks_note_alone(
                "a pattern joins or groups rows, and so needs all locations at once");
            return false;
        }
    }
    return medea_ranks_are_idle();
}

static medea_status search_anew(search *self, medea_store *store, const medea_run *run,
                                const medea_waits_options *options, medea_error *err)
{
    if (!can_divide(&self->catalogue, store, run))
        return match_and_search(self, store, run, err);
    medea_status status = medea_share_offer(MEDEA_JOB_WAITS, store, run, options->pattern_files,
                                            options->pattern_file_count, &self->share, err);
    if (status == MEDEA_OK)
        status = match_and_search(self, store, &self->share.run, err);
    return medea_ranks_finish(status, err);
}

static medea_status search_run(search *self, medea_store *store, const medea_run *run,
                               const medea_waits_options *options, medea_error *err)
{
    medea_status status = medea_catalogue_load(options->pattern_files, options->pattern_file_count,
                                               &self->catalogue, err);
    if (status == MEDEA_OK && !options->blocks)
        status = search_anew(self, store, run, options, err);
    const medea_blocks *blocks = options->blocks ? options->blocks : self->own_blocks;
    if (status == MEDEA_OK && options->blocks && !options->found)
        status = medea_patterns_search(store, blocks, &self->catalogue, false, &self->found, err);
    if (status != MEDEA_OK)
        return status;
    self->ranking = (medea_ranking){.run = run,
                                    .blocks = blocks,
                                    .catalogue = &self->catalogue,
                                    .found = options->found ? options->found : &self->found};
    return medea_ranking_make(&self->ranking) ? MEDEA_OK : medea_fail_memory(err);
}

static void release_search(search *self)
{
    medea_ranking_release(&self->ranking);
    medea_found_waits_release(&self->found);
    medea_blocks_destroy(self->own_blocks);
    medea_catalogue_release(&self->catalogue);
    medea_share_release(&self->share);
}

medea_status medea_waits_serve(medea_error *err)
{
    search self = {0};
    medea_status status = medea_share_accept(&self.share, err);
    if (status == MEDEA_OK)
        status = medea_catalogue_load(self.share.arguments, self.share.argument_count,
                                      &self.catalogue, err);
    if (status == MEDEA_OK)
        status = match_and_search(&self, self.share.store, &self.share.run, err);
    release_search(&self);
    return status;
}

static medea_status save(medea_store *store, const medea_run *run, const medea_wait_totals *totals,
                         medea_error *err)
{
    medea_status status = medea_store_save_result(store, run, "waits", totals->cells, err);
    if (status == MEDEA_OK)
        status = medea_store_save_result(store, run, "wait_patterns", totals->patterns, err);
    return status;
}

/* The answer is worth having even where the store cannot keep it. */
static medea_status keep_totals(medea_store *store, const medea_ranking *ranking,
                                medea_wait_totals *out, medea_result *result, medea_error *err)
{
    *out = (medea_wait_totals){medea_ranking_patterns(ranking), medea_ranking_cells(ranking)};
    if (!out->patterns || out->patterns->failed || !out->cells || out->cells->failed)
        return medea_fail_memory(err);
    medea_error why;
    const medea_status status = save(store, ranking->run, out, &why);
    if (status == MEDEA_ERR_INTERRUPTED)
        return medea_fail(err, status, "%s", why.message);
    if (status != MEDEA_OK)
        medea_warn(result, "the waits were not saved for SQL: %s", why.message);
    return MEDEA_OK;
}

/* Where messages lack their partners, the time in their calls at least bounds the waiting. */
static medea_status time_exchanges(medea_store *store, medea_ranking *ranking, medea_error *err)
{
    const medea_run *run = ranking->run;
    if (ranking->blocks->coverage[MEDEA_EVIDENCE_MESSAGES].unknown == 0)
        return MEDEA_OK;
    medea_profile_cell *cells = NULL;
    size_t count = 0;
    const medea_status status = medea_store_load_profile(store, run, &cells, &count, err);
    const uint32_t time = medea_run_find_metric(run, "time");
    for (size_t i = 0; status == MEDEA_OK && i < count; i++) {
        const medea_role *role = &ranking->blocks->roles[run->callpaths[cells[i].callpath].region];
        if (cells[i].metric == time && (role->transfers || role->completes))
            ranking->exchange_seconds += cells[i].exclusive;
    }
    free(cells);
    return status;
}

static medea_value lost_value(const medea_ranking *ranking, medea_loss loss, double whole)
{
    const double seconds = ranking->lost_seconds[loss];
    return seconds == 0 && ranking->partial[loss] ? medea_null() : medea_real(seconds / whole);
}

static void add_summary(const medea_ranking *ranking, medea_result *result)
{
    const medea_blocks *blocks = ranking->blocks;
    const bool unknown =
        blocks->message_count == 0 && blocks->coverage[MEDEA_EVIDENCE_MESSAGES].unknown > 0;
    medea_result_value(result, "messages",
                       unknown ? medea_null() : medea_integer(blocks->message_count),
                       MEDEA_UNIT_NONE);
    medea_result_value(result, "bytes",
                       unknown || blocks->message_bytes > INT64_MAX
                           ? medea_null()
                           : medea_integer(blocks->message_bytes),
                       MEDEA_UNIT_BYTES);
    medea_result_value(result, "cpu_time", medea_real(ranking->cpu_seconds), MEDEA_UNIT_SECONDS);
    medea_result_value(result, "waiting", lost_value(ranking, MEDEA_LOSS_WAITING, 1),
                       MEDEA_UNIT_SECONDS);
    medea_result_value(result, "waiting_share",
                       lost_value(ranking, MEDEA_LOSS_WAITING, ranking->cpu_seconds),
                       MEDEA_UNIT_SHARE);
}

medea_status medea_waits(medea_store *store, const medea_run *run,
                         const medea_waits_options *options, medea_result *result, medea_error *err)
{
    search self = {0};
    medea_wait_totals totals = {0};
    medea_status status = search_run(&self, store, run, options, err);
    if (status == MEDEA_OK)
        status = keep_totals(store, &self.ranking, &totals, result, err);
    if (status == MEDEA_OK)
        status = time_exchanges(store, &self.ranking, err);
    if (status == MEDEA_OK) {
        medea_warn_of_gaps(self.ranking.blocks, result);
        medea_ranking_add_findings(&self.ranking, result);
        add_summary(&self.ranking, result);
        medea_ranking_add_figures(&self.ranking, result);
        medea_ranking_add_tables(&self.ranking, result);
        if (self.ranking.pool.failed)
            status = medea_fail_memory(err);
    }
    medea_wait_totals_release(&totals);
    release_search(&self);
    return status;
}

medea_status medea_wait_totals_load(medea_store *store, const medea_run *run,
                                    medea_wait_totals *out, medea_error *err)
{
    *out = (medea_wait_totals){0};
    medea_status status = medea_store_load_result(store, run, "wait_patterns", &out->patterns, err);
    if (status == MEDEA_OK && out->patterns)
        status = medea_store_load_result(store, run, "waits", &out->cells, err);
    if (status != MEDEA_OK || out->cells)
        return status;
    medea_wait_totals_release(out);
    search self = {0};
    status = search_run(&self, store, run, &(medea_waits_options){0}, err);
    if (status == MEDEA_OK)
        status = keep_totals(store, &self.ranking, out, NULL, err);
    release_search(&self);
    return status;
}

void medea_wait_totals_release(medea_wait_totals *totals)
{
    medea_table_destroy(totals->patterns);
    medea_table_destroy(totals->cells);
    *totals = (medea_wait_totals){0};
}
