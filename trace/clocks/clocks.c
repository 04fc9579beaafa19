/* Corrects the clocks of a new trace, by the gentlest means that leaves no violation. */
#include "trace/clocks/clocks.h"
#include "base/ranks.h"
#include "base/text.h"
#include "base/unit.h"
#include "trace/clocks/correction.h"
#include <math.h>
#include <stdlib.h>

typedef struct {
    medea_run *run;
    uint64_t violations;
    int64_t largest_ns; /* of them */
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
    double moments, blame;
} record;

/* Each side of a broken link shares the blame for it among those who are out of order. */
static void blame(const medea_clock_moment *moments, const medea_link *link, record *records)
{
    int64_t latest_ns = INT64_MIN, earliest_ns = INT64_MAX;
    for (uint32_t i = link->first; i < link->effects; i++)
        latest_ns = MEDEA_MAX(latest_ns, moments[i].time_ns);
    for (uint32_t i = link->effects; i < link->end; i++)
        earliest_ns = MEDEA_MIN(earliest_ns, moments[i].time_ns);
    double counts[2] = {0};
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = link->first; i < link->end; i++) {
            const bool causes = i < link->effects;
            const bool wrong =
                causes ? moments[i].time_ns > earliest_ns : moments[i].time_ns < latest_ns;
            if (pass == 0) {
                counts[causes] += wrong;
                records[moments[i].process].moments++;
            } else if (wrong) {
                records[moments[i].process].blame += 1 / counts[causes];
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
    uint32_t best = 0;
    for (uint32_t i = 1; records && i < self->run->process_count; i++)
        if (records[best].moments == 0 ||
            records[i].blame * records[best].moments < records[best].blame * records[i].moments)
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

static bool solve(correction *self)
{
    self->lines = medea_pool_take(&self->pool, self->run->process_count, sizeof *self->lines);
    self->maps = medea_pool_take(&self->pool, self->run->process_count, sizeof *self->maps);
    const uint32_t reference = choose_reference(self);
    if (self->pool.failed)
        return false;
    span_lines(self);
    bool solved = false;
    if (!medea_clocks_find_offsets(&self->order, reference, self->lines, &solved))
        return false;
    if (!solved && !(medea_order_index(&self->order) &&
                     medea_clocks_fit_lines(&self->order, reference, self->lines) &&
                     medea_clocks_find_offsets(&self->order, reference, self->lines, &solved)))
        return false;
    anchor(self);
    return solved || medea_clocks_move_forward(&self->order, self->lines, self->maps, &self->jumps);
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
        run, MEDEA_CLOCK_VIOLATIONS, self->violations,
        "the clocks %s%s, since messages or collectives end up to %s before they start",
        *text ? "were corrected by " : "are wrong in a way that cannot be corrected", text,
        medea_show_seconds((double)self->largest_ns / 1e9));
    run->pool.failed |= means.failed;
    medea_text_release(&means);
}

static medea_status find_violations(medea_store *store, correction *self, bool *found,
                                    medea_error *err)
{
    medea_status status = medea_clocks_screen(store, self->run, found, err);
    *found &= self->run->own_rank == 0;
    if (status != MEDEA_OK || !*found)
        return status;
    medea_ranks_note_alone("the clocks may need correcting, which takes all messages at once");
    self->run->keepers = NULL;
    medea_blocks *blocks = NULL;
    status = medea_blocks_create(store, self->run, &blocks, err);
    if (status != MEDEA_OK)
        return status;
    self->violations = MEDEA_MAX(blocks->stock.early_messages + blocks->stock.early_collectives, 1);
    if (medea_order_make(blocks, &self->order))
        self->largest_ns = medea_order_largest_violation_ns(&self->order);
    else
        status = medea_fail_memory(err);
    *found = self->largest_ns > 0;
    medea_blocks_destroy(blocks);
    return status;
}

medea_status medea_clocks_correct(medea_store *store, medea_run *run, medea_error *err)
{
    correction self = {.run = run};
    bool found = false;
    medea_status status =
        run->process_count > 1 ? find_violations(store, &self, &found, err) : MEDEA_OK;
    if (status == MEDEA_OK && found)
        status = solve(&self) ? save(store, &self, err) : medea_fail_memory(err);
    if (status == MEDEA_OK && found)
        report(&self);
    for (size_t process = 0; self.maps && process < run->process_count; process++)
        free(self.maps[process].knots);
    medea_order_release(&self.order);
    medea_pool_release(&self.pool);
    return status;
}
