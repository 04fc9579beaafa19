#include "analysis/waits/ranking.h"
#include "base/sort.h"
#include "store/callpaths.h"
#include <stdlib.h>
#include <string.h>

/* A parallel region that masters reach by several paths keeps the workers' own. */
static void share_paths(const medea_ranking *self)
{
    const medea_run *run = self->run;
    uint32_t *shared =
        memcpy(self->shared_paths, self->found->master_paths, run->callpath_count * sizeof *shared);
    for (uint32_t own = 0; own < run->callpath_count; own++) {
        medea_callpath path = run->callpaths[own];
        path.parent = medea_ranking_shared_path(self, path.parent);
        if (shared[own] == MEDEA_NONE)
            shared[own] = medea_run_find_callpath(run, path);
        if (shared[own] == MEDEA_NONE)
            shared[own] = own;
    }
}

static void add_to_spot(medea_hot_spot *spot, const medea_wait_total *total, uint32_t location)
{
    spot->severity_ns += total->severity_ns;
    spot->instances += total->instances;
    spot->location_count++;
    if (total->severity_ns > spot->most_ns) {
        spot->most_ns = total->severity_ns;
        spot->most_location = location;
    }
}

static int by_severity(const void *left, const void *right)
{
    const medea_hot_spot *a = left, *b = right;
    if (a->severity_ns != b->severity_ns)
        return a->severity_ns > b->severity_ns ? -1 : 1;
    return medea_pair_key(a->pattern, a->callpath) < medea_pair_key(b->pattern, b->callpath) ? -1
                                                                                             : 1;
}

static bool find_spots(medea_ranking *self)
{
    medea_map indices = {0};
    size_t capacity = 0;
    bool ok = true;
    for (uint32_t location = 0; ok && location < self->found->location_count; location++) {
        const medea_location_waits *at = &self->found->locations[location];
        for (size_t i = 0; i < at->total_count; i++) {
            const medea_wait_total *total = &at->totals[i];
            const uint32_t callpath = medea_ranking_shared_path(self, total->callpath);
            const uint64_t *index = medea_map_insert(
                &indices, medea_pair_key(total->pattern, callpath), self->spot_count);
            ok = index && medea_reserve(self->spots, capacity, self->spot_count + 1);
            if (!ok)
                break;
            if (*index == self->spot_count)
                self->spots[self->spot_count++] =
                    (medea_hot_spot){.pattern = total->pattern, .callpath = callpath};
            add_to_spot(&self->spots[*index], total, location);
        }
    }
    medea_map_release(&indices);
    if (self->spot_count > 1)
        qsort(self->spots, self->spot_count, sizeof *self->spots, by_severity);
    return ok;
}

/* With evidence missing, finding nothing proves nothing. */
static void sum_patterns(medea_ranking *self)
{
    for (size_t i = 0; i < self->spot_count; i++) {
        medea_pattern_sum *sum = &self->sums[self->spots[i].pattern];
        sum->seconds += (double)self->spots[i].severity_ns;
        sum->instances += self->spots[i].instances;
    }
    for (size_t i = 0; i < self->catalogue->count; i++) {
        const medea_pattern *pattern = &self->catalogue->patterns[i];
        medea_pattern_sum *sum = &self->sums[i];
        sum->seconds /= 1e9;
        sum->depth = pattern->parent == MEDEA_NONE ? 0 : self->sums[pattern->parent].depth + 1;
        if (pattern->needs != MEDEA_NONE &&
            self->blocks->stock.coverage[pattern->needs].unknown > 0)
            sum->known = sum->seconds > 0 ? MEDEA_KNOWN_PART : MEDEA_KNOWN_NOTHING;
        if (medea_pattern_adds_up(pattern)) {
            self->lost_seconds[pattern->loss] += sum->seconds;
            self->partial[pattern->loss] |= sum->known != MEDEA_KNOWN_ALL;
        }
        if (sum->known == MEDEA_KNOWN_NOTHING)
            sum->seconds = NAN;
    }
}

/* Puts each pattern straight after its parent, cheapest first, so that it ends up after its
 * costlier siblings. Parents come first in the catalogue, and there are at most a thousand. */
static void order_patterns(medea_ranking *self)
{
    const size_t count = self->catalogue->count;
    double *seconds = medea_pool_take(&self->pool, count, sizeof *seconds);
    size_t *ranks = medea_pool_take(&self->pool, count, sizeof *ranks), placed = 0;
    if (!seconds || !ranks)
        return;
    for (size_t i = 0; i < count; i++) /* the unknown go before the absent */
        seconds[i] = self->sums[i].seconds == 0 ? -1 : fmax(self->sums[i].seconds, 0);
    medea_order_descending(seconds, count, ranks);
    for (uint32_t depth = 0; placed < count; depth++) {
        for (size_t rank = count; rank-- > 0;) {
            if (self->sums[ranks[rank]].depth != depth)
                continue;
            size_t at = 0;
            while (depth > 0 && self->order[at++] != self->catalogue->patterns[ranks[rank]].parent)
                continue;
            memmove(&self->order[at + 1], &self->order[at], (placed++ - at) * sizeof *self->order);
            self->order[at] = (uint32_t)ranks[rank];
        }
    }
}

bool medea_ranking_make(medea_ranking *self)
{
    self->sums = medea_pool_take(&self->pool, self->catalogue->count, sizeof *self->sums);
    self->order = medea_pool_take(&self->pool, self->catalogue->count, sizeof *self->order);
    self->callpath_texts = medea_callpath_texts(self->run, &self->pool);
    self->shared_paths = medea_pool_take(&self->pool, self->run->callpath_count, sizeof(uint32_t));
    if (self->pool.failed)
        return false;
    share_paths(self);
    if (!find_spots(self))
        return false;
    const medea_times total = medea_account_total(self->account, self->run);
    self->thread_seconds = medea_times_sum_ns(&total) / 1e9;
    sum_patterns(self);
    order_patterns(self);
    return !self->pool.failed;
}

void medea_ranking_release(medea_ranking *self)
{
    free(self->spots);
    medea_pool_release(&self->pool);
}

const char *medea_ranking_callpath(const medea_ranking *self, uint32_t callpath)
{
    return callpath == MEDEA_NONE ? "(outside every region)" : self->callpath_texts[callpath];
}

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *medea_ranking_source(medea_ranking *self, uint32_t callpath)
{
    enum { MOST_CALLERS = 3 };
    const medea_run *run = self->run;
    for (int up = 0; callpath != MEDEA_NONE && up <= MOST_CALLERS; up++) {
        const medea_site *site = &run->sites[run->callpaths[callpath].site];
        const medea_region *region = &run->regions[run->callpaths[callpath].region];
        if (up == 0 && site->file && site->line > 0)
            return medea_pool_format(&self->pool, "%s:%u", base_name(site->file), site->line);
        if (up == 0 && site->function)
            return medea_pool_format(&self->pool, "in %s", site->function);
        if (region->file && region->line > 0 && !self->blocks->roles[region - run->regions].mpi)
            return up == 0 || self->blocks->roles[region - run->regions].openmp
                       ? medea_pool_format(&self->pool, "%s%s:%u", up > 0 ? "within " : "",
                                           base_name(region->file), region->line)
                       : medea_pool_format(&self->pool, "in %s, %s:%u", region->name,
                                           base_name(region->file), region->line);
        callpath = run->callpaths[callpath].parent;
    }
    return NULL;
}
