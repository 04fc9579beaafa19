/* Ranks a profile's regions, and makes the table of each view. */
#include "analysis/profile/profile.h"
#include "analysis/profile/ranked.h"
#include "analysis/sampled/details.h"
#include "analysis/sampled/error.h"
#include "base/sort.h"
#include "base/text.h"
#include "store/callpaths.h"
#include <string.h>

enum { TREE_ROWS = 40, DEEPEST_INDENT = 24, MOST_NAMED = 12 };

static medea_status choose_metric(medea_ranked_profile *self, const char *name, medea_error *err)
{
    const medea_run *run = self->run;
    if (run->callpath_count == 0 || run->metric_count == 0)
        return medea_fail(err, MEDEA_ERR_DATA,
                          "%s has no regions to profile: it is no trace or profile of a program's "
                          "calls; try `describe`",
                          run->name);
    self->metric_id = medea_run_find_metric(run, name ? name : "time");
    if (self->metric_id == MEDEA_NONE && !name)
        self->metric_id = run->metric_count > 1 && strcmp(run->metrics[0].name, "visits") == 0;
    if (self->metric_id == MEDEA_NONE) {
        const char *names = run->metrics[0].name;
        for (size_t i = 1; i < MEDEA_MIN(run->metric_count, MOST_NAMED); i++)
            names = medea_pool_format(&self->pool, "%s, %s", names, run->metrics[i].name);
        return medea_fail(
            err, MEDEA_ERR_DATA, "%s has no metric '%s'; it has %s%s", run->name, name, names,
            run->metric_count > MOST_NAMED ? " and more, which the SQL table metrics lists" : "");
    }
    self->metric = &run->metrics[self->metric_id];
    self->unit = strcmp(self->metric->unit, "s") == 0       ? MEDEA_UNIT_SECONDS
                 : strcmp(self->metric->unit, "bytes") == 0 ? MEDEA_UNIT_BYTES
                                                            : MEDEA_UNIT_NONE;
    return MEDEA_OK;
}

static medea_status rank_regions(medea_ranked_profile *self, medea_error *err)
{
    const size_t count = self->run->region_count;
    double *weights = medea_pool_take(&self->pool, count, sizeof *weights);
    self->ranking = medea_pool_take(&self->pool, count, sizeof *self->ranking);
    self->ranks = medea_pool_take(&self->pool, count, sizeof *self->ranks);
    if (self->pool.failed)
        return medea_fail_memory(err);
    for (size_t i = 0; i < count; i++)
        weights[i] = self->sums.regions[i].sum.exclusive;
    medea_order_descending(weights, count, self->ranking);
    for (size_t i = 0; i < count; i++) {
        const size_t region = self->ranking[i];
        self->ranks[region] = self->ranked_count;
        if (self->sums.regions[region].location_count > 0)
            self->ranking[self->ranked_count++] = region;
    }
    return MEDEA_OK;
}

/* A table of the columns `before`, then those of AMOUNTS, then `after`. */
static medea_table *create_table(medea_ranked_profile *self, const char *before, const char *after)
{
    medea_table *table = medea_table_create(
        "profile", medea_pool_format(&self->pool, "%s visits:int inclusive:real exclusive:real %s",
                                     before, after));
    if (table && !self->pool.failed) {
        medea_table_find(table, "inclusive")->unit = self->unit;
        medea_table_find(table, "exclusive")->unit = self->unit;
    }
    return table;
}

static medea_value visits_of(medea_amounts amounts)
{
    return fabs(amounts.visits) < 0x1p62 && amounts.visits == floor(amounts.visits)
               ? medea_integer(amounts.visits)
               : medea_real(amounts.visits);
}

#define AMOUNTS(amounts)                                                                           \
    visits_of(amounts), medea_real((amounts).inclusive), medea_real((amounts).exclusive)

static medea_value share_of(const medea_ranked_profile *self, double part)
{
    return medea_real(
        medea_metric_adds_up(self->metric) && self->sums.total > 0 ? part / self->sums.total : NAN);
}

static medea_value imbalance_of(const medea_ranked_profile *self, const medea_profile_entry *entry)
{
    const bool known =
        medea_metric_adds_up(self->metric) && entry->visitor_count > 1 && entry->sum.exclusive > 0;
    return medea_real(known ? entry->most * entry->visitor_count / entry->sum.exclusive : NAN);
}

static bool is_time(const medea_ranked_profile *self)
{
    return strcmp(self->metric->name, "time") == 0;
}

static medea_value error_of(const medea_ranked_profile *self, size_t region, double seconds)
{
    return medea_real(
        is_time(self) ? medea_sampling_error(self->run, (uint32_t)region, seconds, self->sums.total)
                      : NAN);
}

static void list_regions(medea_ranked_profile *self, size_t top, medea_result *result)
{
    medea_table *table =
        create_table(self, "region:text", "share:share locations:int imbalance:real error:seconds");
    for (size_t i = 0; i < self->ranked_count && (!top || i < top); i++) {
        const medea_profile_entry *entry = &self->sums.regions[self->ranking[i]];
        MEDEA_ROW(table, medea_string(self->run->regions[self->ranking[i]].name),
                  AMOUNTS(entry->sum), share_of(self, entry->sum.exclusive),
                  medea_integer(entry->visitor_count), imbalance_of(self, entry),
                  error_of(self, self->ranking[i], entry->sum.exclusive));
    }
    medea_result_adopt_table(result, "regions", "Regions, over all locations",
                             top ? MEDEA_SHOW_ALL : MEDEA_SHOW_HEAD, table);
}

/* Marks the `count` call paths of the largest inclusive values, and their callers. */
static bool *mark_heaviest(medea_ranked_profile *self, size_t count)
{
    const size_t all = self->run->callpath_count;
    double *weights = medea_pool_take(&self->pool, all, sizeof *weights);
    size_t *order = medea_pool_take(&self->pool, all, sizeof *order);
    bool *marked = medea_pool_take(&self->pool, all, sizeof *marked);
    if (self->pool.failed)
        return NULL;
    for (size_t i = 0; i < all; i++)
        weights[i] =
            self->sums.callpaths[i].location_count ? self->sums.callpaths[i].sum.inclusive : NAN;
    medea_order_descending(weights, all, order);
    for (size_t i = 0; i < MEDEA_MIN(count, all); i++)
        for (uint32_t at = (uint32_t)order[i];
             self->sums.callpaths[order[i]].location_count && at != MEDEA_NONE && !marked[at];
             at = self->run->callpaths[at].parent)
            marked[at] = true;
    return marked;
}

static const char *site_of(medea_ranked_profile *self, uint32_t path)
{
    const medea_site *site = &self->run->sites[self->run->callpaths[path].site];
    return site->file ? medea_pool_format(&self->pool, "%s:%u", site->file, site->line)
                      : site->function;
}

static const char *tree_label(medea_ranked_profile *self, uint32_t path, size_t depth)
{
    const char *name = self->run->regions[self->run->callpaths[path].region].name;
    const char *site = site_of(self, path);
    medea_text text = {0};
    for (size_t i = 0; i < MEDEA_MIN(depth, DEEPEST_INDENT); i++)
        medea_text_add(&text, ". ");
    if (depth > DEEPEST_INDENT)
        medea_text_format(&text, "[%zu] ", depth);
    medea_text_add(&text, name);
    if (site)
        medea_text_format(&text, " at %s", strrchr(site, '/') ? strrchr(site, '/') + 1 : site);
    return medea_text_keep(&text, &self->pool);
}

/* `callpaths` is for programs, and `tree` is its heavy part, indented for people. */
static void list_callpaths(medea_ranked_profile *self, size_t top, medea_result *result)
{
    const medea_run *run = self->run;
    const char **texts = medea_callpath_texts(run, &self->pool);
    const bool *listed = mark_heaviest(self, top ? top : SIZE_MAX);
    const bool *shown = top ? listed : mark_heaviest(self, TREE_ROWS);
    size_t *depths = medea_pool_take(&self->pool, run->callpath_count, sizeof *depths), hidden = 0;
    medea_table *all = create_table(self, "callpath:text region:text site:text depth:id",
                                    "share:share locations:int imbalance:real error:seconds");
    medea_table *tree = create_table(self, "callpath:text", "inclusive_share:share");
    for (size_t i = 0; !self->pool.failed && i < run->callpath_count; i++) {
        const uint32_t path = self->sums.preorder[i], parent = run->callpaths[path].parent;
        const medea_profile_entry *entry = &self->sums.callpaths[path];
        depths[path] = parent == MEDEA_NONE ? 0 : depths[parent] + 1;
        if (listed[path])
            MEDEA_ROW(all, medea_string(texts[path]),
                      medea_string(run->regions[run->callpaths[path].region].name),
                      medea_string(site_of(self, path)), medea_integer(depths[path]),
                      AMOUNTS(entry->sum), share_of(self, entry->sum.exclusive),
                      medea_integer(entry->visitor_count), imbalance_of(self, entry),
                      error_of(self, run->callpaths[path].region, entry->sum.exclusive));
        if (shown[path])
            MEDEA_ROW(tree, medea_string(tree_label(self, path, depths[path])), AMOUNTS(entry->sum),
                      share_of(self, entry->sum.inclusive));
        hidden += listed[path] && !shown[path];
    }
    medea_result_adopt_table(result, "callpaths", "Call paths, over all locations", MEDEA_SHOW_NONE,
                             all);
    medea_result_adopt_table(result, "tree", "Call tree, over all locations", MEDEA_SHOW_ALL, tree);
    if (hidden > 0)
        medea_note(result, "The tree leaves out %s lighter call path%s; --top N shows more.",
                   medea_show_number(hidden), medea_plural(hidden));
}

/* Each region has a stretch of the table's rows, which is filled in order of locations. */
typedef struct {
    const medea_ranked_profile *profile;
    medea_table *table;
    size_t region_count;
    size_t *next_rows; /* by rank */
} location_listing;

static void list_location(void *context, uint32_t location, uint32_t region, medea_amounts amounts)
{
    location_listing *self = context;
    const medea_run *run = self->profile->run;
    const size_t rank = self->profile->ranks[region];
    if (rank >= self->region_count || self->next_rows[rank] >= self->table->row_count)
        return;
    const medea_value row[] = {medea_string(run->regions[region].name), medea_integer(location),
                               medea_string(run->locations[location].name), AMOUNTS(amounts)};
    for (size_t i = 0; i < self->table->column_count; i++)
        medea_table_set(self->table, self->next_rows[rank], i, row[i]);
    self->next_rows[rank]++;
}

static medea_status list_locations(medea_ranked_profile *self, size_t top, medea_result *result,
                                   medea_error *err)
{
    const size_t count = top ? MEDEA_MIN(top, self->ranked_count) : self->ranked_count;
    location_listing listing = {self, create_table(self, "region:text location:id name:text", ""),
                                count, medea_pool_take(&self->pool, count + 1, sizeof(size_t))};
    medea_result_adopt_table(result, "locations", "Regions, location by location", MEDEA_SHOW_HEAD,
                             listing.table);
    if (self->pool.failed || !listing.table || result->pool.failed)
        return medea_fail_memory(err);
    for (size_t i = 0; i < count; i++)
        listing.next_rows[i + 1] =
            listing.next_rows[i] + self->sums.regions[self->ranking[i]].location_count;
    if (!medea_table_resize(listing.table, listing.next_rows[count]))
        return medea_fail_memory(err);
    return medea_profile_sum(self->store, self->run, self->metric_id,
                             &(medea_profile_listener){list_location, &listing}, NULL, err);
}

static medea_status present(medea_ranked_profile *self, const medea_profile_options *options,
                            medea_result *result, medea_error *err)
{
    medea_result_value(result, "metric", medea_string(self->metric->name), MEDEA_UNIT_NONE);
    medea_result_value(result, "total", medea_real(self->sums.total), self->unit);
    medea_profile_explain(self, result);
    medea_status status = MEDEA_OK;
    if (options->view == MEDEA_VIEW_REGION)
        list_regions(self, options->top, result);
    else if (options->view == MEDEA_VIEW_CALLPATH)
        list_callpaths(self, options->top, result);
    else
        status = list_locations(self, options->top, result, err);
    if (status == MEDEA_OK && is_time(self))
        status = medea_sampled_details(self->store, self->run, result, err);
    const double samples = medea_facts_number(&self->run->metadata, "samples");
    if (is_time(self) && samples > 0)
        medea_note(result,
                   "Functions without visits were found by %s. An exclusive time lies "
                   "within its error 19 times in 20.",
                   medea_show_count(samples, "sample"));
    if (status == MEDEA_OK && result->wants_figures)
        status = medea_profile_draw(self, options->top ? options->top : SIZE_MAX, result, err);
    return status == MEDEA_OK && self->pool.failed ? medea_fail_memory(err) : status;
}

medea_status medea_profile(medea_store *store, const medea_run *run,
                           const medea_profile_options *options, medea_result *result,
                           medea_error *err)
{
    medea_ranked_profile self = {.store = store, .run = run};
    medea_status status = choose_metric(&self, options->metric, err);
    if (status == MEDEA_OK)
        status = medea_profile_sum(store, run, self.metric_id, NULL, &self.sums, err);
    if (status == MEDEA_OK)
        status = rank_regions(&self, err);
    if (status == MEDEA_OK)
        status = present(&self, options, result, err);
    medea_profile_sums_release(&self.sums);
    medea_pool_release(&self.pool);
    return status;
}
