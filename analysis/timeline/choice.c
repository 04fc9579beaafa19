/* Which locations an excerpt shows, and which stretches of time in full. */
#include "analysis/timeline/excerpt.h"
#include "base/sort.h"
#include <stdlib.h>

/* These keep the bins near 3 MB, and the stretches' states and calls under 5 MB. */
enum {
    MOST_ROWS = 4096,
    MOST_CELLS = 500000,
    MOST_BINS = 4096,
    MOST_PIECES = 200000,
    LEAST_PIECES_PER_ROW = 48, /* a shorter stretch shows too little to explain a wait */
    CANDIDATES = 256
};

static bool has_worst_wait(const medea_inquiry *inquiry, uint32_t location)
{
    for (size_t i = 0; i < inquiry->found.worst_count; i++)
        if (inquiry->found.worst[i].location == location ||
            inquiry->found.worst[i].cause_location == location)
            return true;
    return false;
}

/* Of too many, an even sample and those of the worst waits. */
static void choose_rows(const medea_inquiry *inquiry, medea_excerpt *excerpt)
{
    const size_t count = inquiry->pieces.lane_count;
    size_t present = 0, seen = 0;
    for (size_t i = 0; i < count; i++)
        present += inquiry->pieces.lanes[i].count > 0;
    const size_t stride = (present + MOST_ROWS - 1) / MOST_ROWS;
    for (size_t i = 0; i < count; i++) {
        const uint32_t location = inquiry->blocks->by_process[i];
        const medea_lane *lane = &inquiry->pieces.lanes[location];
        excerpt->row_of[location] = MEDEA_NONE;
        if (lane->count == 0 || (seen++ % stride != 0 && !has_worst_wait(inquiry, location)))
            continue;
        excerpt->row_of[location] = (uint32_t)excerpt->row_count;
        excerpt->rows[excerpt->row_count++] = (medea_excerpt_row){location, .lane = lane};
    }
    excerpt->hidden_count = present - excerpt->row_count;
}

static size_t count_pieces(const medea_excerpt *excerpt, medea_span span)
{
    size_t count = 0;
    for (size_t row = 0; row < excerpt->row_count; row++)
        count += medea_lane_count_in(excerpt->rows[row].lane, span);
    return count;
}

/* The widest stretch of at most `budget` pieces. It has more time before `moment_ns` than after,
 * since a wait's cause comes before its end. */
static medea_span stretch_around(const medea_excerpt *excerpt, int64_t moment_ns, size_t budget)
{
    medea_span best = {moment_ns, moment_ns};
    int64_t low = 1, high = excerpt->span.end_ns - excerpt->span.start_ns;
    while (low <= high) {
        const int64_t reach = low + (high - low) / 2;
        const medea_span span = medea_span_common(
            excerpt->span, (medea_span){moment_ns - reach, moment_ns + reach / 2 + 1});
        if (count_pieces(excerpt, span) > budget) {
            high = reach - 1;
        } else {
            best = span;
            low = reach + 1;
        }
    }
    return best;
}

/* Keeps them in order, and joins those that meet. */
static void add_stretch(medea_excerpt *excerpt, medea_span added)
{
    medea_span *stretches = excerpt->stretches;
    size_t kept = 0;
    for (size_t i = 0; i < excerpt->stretch_count; i++) {
        if (stretches[i].end_ns < added.start_ns || stretches[i].start_ns > added.end_ns)
            stretches[kept++] = stretches[i];
        else
            added = (medea_span){MEDEA_MIN(added.start_ns, stretches[i].start_ns),
                                 MEDEA_MAX(added.end_ns, stretches[i].end_ns)};
    }
    excerpt->stretch_count = kept + 1;
    for (; kept > 0 && stretches[kept - 1].start_ns > added.start_ns; kept--)
        stretches[kept] = stretches[kept - 1];
    stretches[kept] = added;
}

/* Where the longest waits end, longest first; then at even steps, for a run that seldom waits. */
static size_t list_moments(const medea_inquiry *inquiry, medea_excerpt *excerpt, int64_t *moments)
{
    medea_longest longest = {.most = CANDIDATES};
    for (size_t row = 0; row < excerpt->row_count; row++) {
        const medea_location_waits *at = &inquiry->found.locations[excerpt->rows[row].location];
        for (const medea_wait *wait = at->waits; wait < at->waits + at->wait_count; wait++)
            if (medea_is_waiting(inquiry, wait) &&
                medea_span_overlap(excerpt->span, wait->start_ns, wait->end_ns) > 0)
                medea_longest_offer(
                    &longest,
                    (medea_interval){medea_span_common(excerpt->span,
                                                       (medea_span){wait->start_ns, wait->end_ns}),
                                     .depth = 0});
    }
    double lengths[CANDIDATES];
    size_t order[CANDIDATES], count = 0;
    for (size_t i = 0; i < longest.count; i++)
        lengths[i] = (double)(longest.items[i].span.end_ns - longest.items[i].span.start_ns);
    if (longest.count > 0)
        medea_order_descending(lengths, longest.count, order);
    for (; count < longest.count; count++)
        moments[count] = longest.items[order[count]].span.end_ns - 1;
    const int64_t step = (excerpt->span.end_ns - excerpt->span.start_ns) / MEDEA_MOST_STRETCHES;
    for (int i = 0; i < MEDEA_MOST_STRETCHES; i++) /* from the middle on, past the start-up */
        moments[count++] =
            excerpt->span.start_ns + (4 + 3 * i) % MEDEA_MOST_STRETCHES * step + step / 2;
    excerpt->pool.failed |= longest.failed;
    free(longest.items);
    return count;
}

static void choose_stretches(const medea_inquiry *inquiry, medea_excerpt *excerpt)
{
    if (count_pieces(excerpt, excerpt->span) <= MOST_PIECES) {
        add_stretch(excerpt, excerpt->span);
        return;
    }
    int64_t moments[CANDIDATES + MEDEA_MOST_STRETCHES];
    const size_t count = list_moments(inquiry, excerpt, moments);
    const size_t affordable = MOST_PIECES / (LEAST_PIECES_PER_ROW * excerpt->row_count);
    const size_t wanted = MEDEA_MIN(MEDEA_MAX(affordable, 1), MEDEA_MOST_STRETCHES);
    for (size_t i = 0, made = 0; i < count && made < wanted; i++) {
        if (medea_excerpt_details(excerpt, (medea_span){moments[i], moments[i]}))
            continue;
        add_stretch(excerpt, stretch_around(excerpt, moments[i], MOST_PIECES / wanted));
        made++;
    }
}

bool medea_excerpt_choose(const medea_inquiry *inquiry, medea_excerpt *excerpt)
{
    const size_t count = inquiry->pieces.lane_count;
    excerpt->span = inquiry->pieces.span;
    excerpt->row_of = medea_pool_take(&excerpt->pool, count, sizeof *excerpt->row_of);
    excerpt->rows = medea_pool_take(
        &excerpt->pool, MEDEA_MIN(count, MOST_ROWS + 2 * MEDEA_WORST_WAITS), sizeof *excerpt->rows);
    if (excerpt->pool.failed)
        return false;
    choose_rows(inquiry, excerpt);
    if (excerpt->row_count == 0 || excerpt->span.end_ns <= excerpt->span.start_ns)
        return true;
    excerpt->bin_count = MEDEA_MIN(MOST_CELLS / excerpt->row_count, MOST_BINS);
    choose_stretches(inquiry, excerpt);
    return !excerpt->pool.failed;
}
