#include "analysis/waits/waits.h"
#include "analysis/waits/gaps.h"
#include "analysis/waits/ranking.h"
#include "trace/spread/totals.h"

/* Release `*out` whatever the outcome. */
static medea_status rank(medea_inquiry *inquiry, medea_ranking *out, medea_error *err)
{
    const medea_status status = medea_inquire_totals(inquiry, false, err);
    *out = (medea_ranking){inquiry->run, inquiry->blocks, &inquiry->catalogue, &inquiry->found,
                           .account = &inquiry->account};
    return status == MEDEA_OK && !medea_ranking_make(out) ? medea_fail_memory(err) : status;
}

/* The answer is worth having even where the store cannot keep it. */
static medea_status keep_totals(medea_store *store, const medea_ranking *ranking,
                                medea_wait_totals *out, medea_result *result, medea_error *err)
{
    *out = (medea_wait_totals){medea_ranking_patterns(ranking), medea_ranking_cells(ranking)};
    if (!out->patterns || out->patterns->failed || !out->cells || out->cells->failed)
        return medea_fail_memory(err);
    medea_error why;
    medea_table *const tables[] = {out->cells, out->patterns};
    const medea_status status =
        medea_store_save_results(store, ranking->run, tables, MEDEA_COUNT(tables), &why);
    if (status == MEDEA_ERR_INTERRUPTED || status == MEDEA_ERR_NOMEM)
        return medea_fail(err, status, "%s", why.message);
    if (status != MEDEA_OK)
        medea_warn(result, "the waits were not saved for SQL: %s", why.message);
    return MEDEA_OK;
}

static medea_value lost_value(const medea_ranking *ranking, medea_loss loss, double whole)
{
    const double seconds = ranking->lost_seconds[loss];
    return seconds == 0 && ranking->partial[loss] ? medea_null() : medea_real(seconds / whole);
}

/* Returns whether there is enough to tell. `result` may be NULL. */
static bool tell_unrecorded(const medea_inquiry *inquiry, double thread_seconds,
                            medea_result *result)
{
    static const double least_told = 0.02; /* less changes the other shares too little to matter */
    const double seconds =
        inquiry->account.places[inquiry->places.paused].ns[MEDEA_TIME_UNKNOWN] / 1e9;
    if (seconds <= least_told * thread_seconds)
        return false;
    medea_finding(result,
                  "%s of the threads' time (%s) was not recorded, and may hold more waiting.",
                  medea_show_share(seconds / thread_seconds), medea_show_seconds(seconds));
    return true;
}

static void add_summary(const medea_ranking *ranking, medea_result *result)
{
    const medea_blocks *blocks = ranking->blocks;
    const bool unknown = blocks->stock.message_count == 0 &&
                         blocks->stock.coverage[MEDEA_EVIDENCE_MESSAGES].unknown > 0;
    medea_result_value(result, "messages",
                       unknown ? medea_null() : medea_integer(blocks->stock.message_count),
                       MEDEA_UNIT_NONE);
    medea_result_value(result, "bytes",
                       unknown || blocks->stock.unsized_messages > 0 ||
                               blocks->stock.message_bytes > INT64_MAX
                           ? medea_null()
                           : medea_integer(blocks->stock.message_bytes),
                       MEDEA_UNIT_BYTES);
    medea_result_value(result, "thread_time", medea_real(ranking->thread_seconds),
                       MEDEA_UNIT_SECONDS);
    medea_result_value(result, "waiting", lost_value(ranking, MEDEA_LOSS_WAITING, 1),
                       MEDEA_UNIT_SECONDS);
    medea_result_value(result, "waiting_share",
                       lost_value(ranking, MEDEA_LOSS_WAITING, ranking->thread_seconds),
                       MEDEA_UNIT_SHARE);
    const medea_times total = medea_account_total(ranking->account, ranking->run);
    medea_result_value(result, "unknown", medea_real(total.ns[MEDEA_TIME_UNKNOWN] / 1e9),
                       MEDEA_UNIT_SECONDS);
}

medea_status medea_waits(medea_inquiry *inquiry, medea_result *result, medea_error *err)
{
    medea_ranking ranking;
    medea_wait_totals totals = {0};
    medea_status status = rank(inquiry, &ranking, err);
    if (status == MEDEA_OK && !inquiry->rules)
        status = keep_totals(inquiry->store, &ranking, &totals, result, err);
    if (status == MEDEA_OK) {
        medea_warn_of_gaps(inquiry->blocks, result);
        const bool has_unknown = medea_tell_unknown(inquiry, NULL) ||
                                 tell_unrecorded(inquiry, ranking.thread_seconds, NULL);
        medea_ranking_add_headline(&ranking, has_unknown, result);
        medea_tell_unknown(inquiry, result);
        tell_unrecorded(inquiry, ranking.thread_seconds, result);
        medea_ranking_add_findings(&ranking, result);
        add_summary(&ranking, result);
        medea_ranking_add_figures(&ranking, result);
        medea_ranking_add_tables(&ranking, result);
        if (ranking.pool.failed)
            status = medea_fail_memory(err);
    }
    medea_wait_totals_release(&totals);
    medea_ranking_release(&ranking);
    return status;
}

/* Totals that an earlier release saved lack some of today's patterns. */
static bool is_current(const medea_table *patterns)
{
    medea_catalogue catalogue;
    const medea_column *names = medea_table_find(patterns, "pattern");
    bool has_all = medea_catalogue_load(NULL, 0, &catalogue, NULL) == MEDEA_OK && names;
    for (size_t i = 0; has_all && i < catalogue.count; i++)
        has_all = medea_names_find(&names->words, catalogue.patterns[i].name,
                                   strlen(catalogue.patterns[i].name)) != MEDEA_NONE;
    medea_catalogue_release(&catalogue);
    return has_all;
}

medea_status medea_wait_totals_load(medea_store *store, const medea_run *run,
                                    medea_wait_totals *out, medea_error *err)
{
    *out = (medea_wait_totals){0};
    medea_status status = medea_store_load_result(store, run, "wait_patterns", &out->patterns, err);
    if (status == MEDEA_OK && out->patterns && is_current(out->patterns))
        status = medea_store_load_result(store, run, "waits", &out->cells, err);
    if (status != MEDEA_OK || out->cells)
        return status;
    medea_wait_totals_release(out);
    medea_inquiry inquiry = {.store = store, .run = run};
    medea_ranking ranking;
    status = rank(&inquiry, &ranking, err);
    if (status == MEDEA_OK)
        status = keep_totals(store, &ranking, out, NULL, err);
    medea_ranking_release(&ranking);
    medea_inquiry_release(&inquiry);
    return status;
}

void medea_wait_totals_release(medea_wait_totals *totals)
{
    medea_table_destroy(totals->patterns);
    medea_table_destroy(totals->cells);
    *totals = (medea_wait_totals){0};
}
