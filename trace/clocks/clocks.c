/* Corrects the clocks of a new trace, by the gentlest means that leaves no violation. */
#include "trace/clocks/clocks.h"
#include "base/ranks.h"
#include "base/text.h"
#include "base/unit.h"
#include "trace/clocks/correction.h"
#include "trace/clocks/order_ranks.h"
#include "trace/spread/border.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    WHOLE_BLAME = 1 << 20, /* blame is counted in whole numbers, whose sum no order changes */
    MOST_FITTED_MOMENTS = 1 << 21 /* one rank fits lines to so many in about a second */
};

typedef struct {
    medea_run *run;
    medea_violations violations;
    medea_order order;
    medea_clock_line *lines; /* by process, like `maps` */
    medea_clock_knots *maps; /* without knots where the line is all */
    medea_clock_jumps jumps;
    medea_pool pool;
} correction;

static void span_lines(const correction *self)
{
    const medea_run *run = self->run;
    for (size_t process = 0; process < run->process_count; process++)
        self->lines[process].ends[1].raw_ns = 1;
    for (size_t i = 0; i < run->location_count; i++) {
        medea_clock_knot *last = &self->lines[run->locations[i].process].ends[1];
        last->raw_ns = MEDEA_MAX(last->raw_ns, run->locations[i].last_ns + 1);
    }
    for (size_t process = 0; process < run->process_count; process++)
        self->lines[process].ends[0].raw_ns = self->lines[process].ends[1].raw_ns - 1;
    for (size_t i = 0; i < run->location_count; i++) {
        medea_clock_knot *first = &self->lines[run->locations[i].process].ends[0];
        if (run->locations[i].event_count > 0)
            first->raw_ns = MEDEA_MIN(first->raw_ns, run->locations[i].first_ns);
    }
}

typedef struct {
    uint64_t moments, blame;
} record;

/* Each side of a broken link shares the blame for it among those who are out of order. */
static void blame(const medea_clock_moment *moments, const medea_link *link, record *records)
{
    int64_t latest_ns = INT64_MIN, earliest_ns = INT64_MAX;
    for (uint32_t i = link->first; i < link->effects; i++)
        latest_ns = MEDEA_MAX(latest_ns, moments[i].time_ns);
    for (uint32_t i = link->effects; i < link->end; i++)
        earliest_ns = MEDEA_MIN(earliest_ns, moments[i].time_ns);
    uint64_t counts[2] = {0};
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = link->first; i < link->end; i++) {
            const bool causes = i < link->effects;
            const bool wrong =
                causes ? moments[i].time_ns > earliest_ns : moments[i].time_ns < latest_ns;
            if (pass == 0) {
                counts[causes] += wrong;
                records[moments[i].process].moments++;
            } else if (wrong) {
                records[moments[i].process].blame += WHOLE_BLAME / counts[causes];
            }
        }
    }
}

/* The process that is least often out of order. */
static uint32_t choose_reference(correction *self)
{
    record *records = medea_pool_take(&self->pool, self->run->process_count, sizeof *records);
    for (size_t i = 0; records && i < self->order.link_count; i++)
        blame(self->order.moments, &self->order.links[i], records);
    self->pool.failed |= records && !medea_order_combine(&self->order, records,
                                                         self->run->process_count * sizeof *records,
                                                         medea_merge_sums);
    uint32_t best = 0;
    for (uint32_t i = 1; records && i < self->run->process_count; i++)
        if (records[best].moments == 0 ||
            (double)records[i].blame * (double)records[best].moments <
                (double)records[best].blame * (double)records[i].moments)
            best = i;
    return best;
}

/* Offsets read best against the first process. */
static void anchor(const correction *self)
{
    const int64_t shift_ns = self->lines[0].ends[0].shift_ns;
    for (size_t process = 0; process < self->run->process_count; process++) {
        self->lines[process].ends[0].shift_ns -= shift_ns;
        self->lines[process].ends[1].shift_ns -= shift_ns;
    }
}

/* Fitting goes from one process to the next, so the leader does it, on a bounded part of the links.
 */
static bool fit_lines(const correction *self, uint32_t reference)
{
    const medea_order *order = &self->order;
    uint64_t count = order->moment_count;
    int64_t length_ns = 0;
    for (size_t process = 0; process < order->process_count; process++)
        length_ns = MEDEA_MAX(length_ns, self->lines[process].ends[1].raw_ns);
    medea_order own = {.process_count = order->process_count, .keepers = order->keepers}, all = own;
    bool ok = medea_order_combine(order, &count, sizeof count, medea_merge_sums);
    const bool thins = count > MOST_FITTED_MOMENTS;
    for (size_t i = 0; ok && !thins && i < order->link_count; i++)
        ok = medea_order_add_link(&own, order->links[i], &order->moments[order->links[i].first]);
    ok = ok &&
         (!thins || medea_order_thin(order, length_ns, count / MOST_FITTED_MOMENTS + 1, &own)) &&
         medea_order_gather(&own) && (!thins || medea_order_thin(&own, length_ns, 1, &all));
    medea_order *fitted = thins ? &all : &own;
    if (ok && self->run->own_rank == 0)
        ok = medea_order_index(fitted) && medea_clocks_fit_lines(fitted, reference, self->lines);
    medea_order_release(&own);
    medea_order_release(&all);
    return ok &&
           medea_order_announce(order, self->lines, order->process_count * sizeof *self->lines);
}

/* The leader gets the knots of all processes. */
static bool gather_maps(correction *self)
{
    const medea_run *run = self->run;
    MEDEA_PUT(medea_ranks_to(0), self->jumps);
    for (uint32_t process = 0; run->own_rank > 0 && process < run->process_count; process++) {
        const medea_clock_knots *map = &self->maps[process];
        if (medea_keeps_process(run, process)) {
            medea_parcel_put_number(medea_ranks_to(0), map->count);
            medea_parcel_put(medea_ranks_to(0), map->knots, map->count * sizeof *map->knots);
        }
    }
    bool ok = medea_ranks_exchange(MEDEA_OK, NULL) == MEDEA_OK;
    for (uint32_t rank = 1; ok && run->own_rank == 0 && rank < medea_rank_count(); rank++) {
        medea_clock_jumps jumps;
        MEDEA_TAKE(medea_ranks_from(rank), jumps);
        self->jumps.count += jumps.count;
        self->jumps.largest_ns = MEDEA_MAX(self->jumps.largest_ns, jumps.largest_ns);
    }
    for (uint32_t process = 0; ok && run->own_rank == 0 && process < run->process_count;
         process++) {
        medea_clock_knots *map = &self->maps[process];
        if (medea_keeps_process(run, process))
            continue;
        free(map->knots);
        map->count = map->capacity =
            medea_parcel_take_number(medea_ranks_from(run->keepers[process]));
        map->knots = medea_parcel_take_array(medea_ranks_from(run->keepers[process]), map->count,
                                             sizeof *map->knots);
        ok = map->knots != NULL;
    }
    return ok;
}

static bool solve(correction *self)
{
    const size_t count = self->run->process_count;
    self->lines = medea_pool_take(&self->pool, count, sizeof *self->lines);
    self->maps = medea_pool_take(&self->pool, count, sizeof *self->maps);
    const uint32_t reference = self->pool.failed ? 0 : choose_reference(self);
    if (self->pool.failed)
        return false;
    span_lines(self);
    bool solved = false;
    if (!medea_order_announce(&self->order, self->lines, count * sizeof *self->lines) ||
        !medea_clocks_find_offsets(&self->order, reference, self->lines, &solved))
        return false;
    if (!solved && !(fit_lines(self, reference) &&
                     medea_clocks_find_offsets(&self->order, reference, self->lines, &solved)))
        return false;
    anchor(self);
    return solved ||
           (medea_clocks_move_forward(&self->order, self->lines, self->maps, &self->jumps) &&
            (!self->run->keepers || gather_maps(self)));
}

static medea_status save(medea_store *store, correction *self, medea_error *err)
{
    medea_clock_map *maps = medea_pool_take(&self->pool, self->run->location_count, sizeof *maps);
    if (!maps)
        return medea_fail_memory(err);
    for (size_t i = 0; i < self->run->location_count; i++) {
        const uint32_t process = self->run->locations[i].process;
        const medea_clock_knots *own = &self->maps[process];
        maps[i] = own->count > 0 ? (medea_clock_map){own->knots, own->count}
                                 : (medea_clock_map){self->lines[process].ends, 2};
    }
    return medea_clock_map_save(store, self->run, maps, err);
}

static void describe(const correction *self, medea_text *text)
{
    double offset = 0, drift = 0;
    for (size_t process = 0; process < self->run->process_count; process++) {
        const medea_clock_knot *ends = self->lines[process].ends;
        offset = fmax(offset, fabs((double)ends[0].shift_ns / 1e9));
        drift = fmax(drift, fabs((double)(ends[1].shift_ns - ends[0].shift_ns)) /
                                (double)(ends[1].raw_ns - ends[0].raw_ns));
    }
    const size_t count = (size_t)(offset > 0) + (drift > 0) + (self->jumps.count > 0);
    if (offset > 0)
        medea_text_format(text, "offsets of up to %s", medea_show_seconds(offset));
    if (drift > 0) {
        medea_text_add_separator(text, offset > 0, count);
        medea_text_format(text, "drifts of up to %s per second", medea_show_seconds(drift));
    }
    if (self->jumps.count > 0) {
        medea_text_add_separator(text, count - 1, count);
        medea_text_format(text, "%s jump%s forward of up to %s",
                          medea_show_number(self->jumps.count), medea_plural(self->jumps.count),
                          medea_show_seconds((double)self->jumps.largest_ns / 1e9));
    }
}

static void report(const correction *self)
{
    medea_run *run = self->run;
    medea_text means = {0};
    describe(self, &means);
    const char *text = medea_text_string(&means);
    if (*text)
        medea_run_set(run, &run->metadata, MEDEA_CLOCK_CORRECTION, text);
    medea_run_repair(
        run, MEDEA_CLOCK_VIOLATIONS, self->violations.count,
        "the clocks %s%s, since messages or collectives end up to %s before they start",
        *text ? "were corrected by " : "are wrong in a way that cannot be corrected", text,
        medea_show_seconds((double)self->violations.largest_ns / 1e9));
    run->pool.failed |= means.failed;
    medea_text_release(&means);
}

static void merge_violations(void *into, const void *from, size_t size)
{
    medea_violations *all = into, other;
    memcpy(&other, from, size);
    all->count += other.count;
    all->largest_ns = MEDEA_MAX(all->largest_ns, other.largest_ns);
}

static bool add_hosted(void *order, const medea_blocks *hosted)
{
    return medea_order_add_meetings(order, hosted);
}

/* In a divided run, only its host sees the whole of a collective, and so adds its links. */
static medea_status pair(medea_blocks *blocks, medea_order *order, medea_error *err)
{
    if (!blocks->run->keepers)
        return medea_messages_pair(blocks) && medea_collectives_pair(blocks)
                   ? MEDEA_OK
                   : medea_fail_memory(err);
    const medea_status status = medea_border_match_collectives(
        blocks, false, &(medea_host_watcher){add_hosted, order}, err);
    return status == MEDEA_OK ? medea_border_match_messages(blocks, false, err) : status;
}

static medea_status find_violations(medea_store *store, correction *self, bool *found,
                                    medea_error *err)
{
    medea_status status = medea_clocks_screen(store, self->run, found, err);
    if (status != MEDEA_OK || !*found)
        return status;
    medea_order *order = &self->order;
    *order =
        (medea_order){.process_count = self->run->process_count, .keepers = self->run->keepers};
    medea_blocks *blocks = NULL;
    status = medea_blocks_scan(store, self->run, &blocks, err);
    if (status == MEDEA_OK)
        status = pair(blocks, order, err);
    if (status == MEDEA_OK && !(medea_order_add_messages(order, blocks) &&
                                (order->keepers || medea_order_add_meetings(order, blocks))))
        status = medea_fail_memory(err);
    medea_blocks_destroy(blocks);
    self->violations = medea_order_violations(order);
    if (order->keepers)
        status = medea_ranks_combine(status, &self->violations, sizeof self->violations,
                                     merge_violations, err);
    *found = self->violations.count > 0;
    return status;
}

medea_status medea_clocks_correct(medea_store *store, medea_run *run, medea_error *err)
{
    correction self = {.run = run};
    bool found = false;
    medea_status status =
        run->process_count > 1 ? find_violations(store, &self, &found, err) : MEDEA_OK;
    if (status == MEDEA_OK && found && !solve(&self))
        status = medea_fail_memory(err);
    if (status == MEDEA_OK && found && run->own_rank == 0) {
        status = save(store, &self, err);
        report(&self);
    }
    for (size_t process = 0; self.maps && process < run->process_count; process++)
        free(self.maps[process].knots);
    medea_order_release(&self.order);
    medea_pool_release(&self.pool);
    return status;
}
