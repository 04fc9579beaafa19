/* An anchor is a run of calls that comes once in each iteration. Every run of a few lengths is
 * tried on a sample: it is an anchor if the calls between its occurrences are mostly the same. */
#include "trace/iterations/repeats.h"
#include "base/sort.h"
#include <math.h>

enum { MOST_SAMPLED = 16384, FEWEST_OUTER_TURNS = 3, FEWEST_OUTER_PATHS = 4 };

static const uint64_t hash_base = UINT64_C(0x9e3779b97f4a7c15);

typedef struct {
    const medea_loop_call *calls;
    size_t count;
    size_t fewest; /* turns that make a loop */
    bool by_peer;
    double long_work_ns;       /* a call after more work than this differs from one after less */
    bool has_parts;            /* some anchor divides the work unevenly */
    size_t from, to;           /* the sample */
    uint64_t *hashes, *powers; /* of the first i calls of the sample; hash_base^i */
    uint32_t *next;            /* by position in the sample: the same run's next occurrence, or 0 */
    bool *follows;
    double *durations;
} sequence;

typedef struct {
    size_t width;         /* of the run; 0 for no anchor */
    size_t usual, length; /* an occurrence that the usual calls follow, and how many they are */
    double turns;         /* its occurrences, less twice those that come too early */
    double evenness;      /* the work of a short turn, over the mean */
    bool is_smooth;       /* most turns take about as much work as the one before */
} anchor;

/* Below this, turns are parts of an iteration whose work lies in one of them. */
static const double even_enough = 0.15;

static uint64_t symbol(const sequence *self, size_t index)
{
    const medea_loop_call *call = &self->calls[index];
    const bool follows_work =
        index > 0 && (double)(call->work_ns - call[-1].work_ns) > self->long_work_ns;
    return medea_pair_key(call->callpath, self->by_peer ? call->peer : 0) ^ (uint64_t)follows_work
                                                                                << 63;
}

static uint64_t hash_of(const sequence *self, size_t from, size_t to)
{
    return self->hashes[to] - self->hashes[from] * self->powers[to - from];
}

/* Boyer and Moore's vote for the turn that most are like. */
static size_t usual_turn(const sequence *self, size_t first)
{
    size_t usual = first;
    int votes = 0;
    for (size_t at = first; self->next[at]; at = self->next[at]) {
        usual = votes ? usual : at;
        votes +=
            hash_of(self, at, self->next[at]) == hash_of(self, usual, self->next[usual]) ? 1 : -1;
    }
    return usual;
}

static anchor judge(const sequence *self, size_t first, size_t width)
{
    const medea_loop_call *calls = self->calls + self->from;
    const size_t usual = usual_turn(self, first), length = self->next[usual] - usual;
    size_t turns = 0, alike = 0, early = 0, smooth = 0, at = first;
    for (; self->next[at]; at = self->next[at]) {
        alike += hash_of(self, at, self->next[at]) == hash_of(self, usual, usual + length);
        early += self->next[at] - at < length;
        self->durations[turns++] = (double)(calls[self->next[at]].work_ns - calls[at].work_ns);
        const double *now = &self->durations[turns - 1];
        smooth += turns > 1 && *now < 2 * now[-1] && now[-1] < 2 * *now;
    }
    const double mean = (double)(calls[at].work_ns - calls[first].work_ns) / (double)turns;
    /* Half of the calls must be in usual turns; of an outer loop's few, a turn more. */
    const size_t margin = self->fewest == FEWEST_OUTER_TURNS ? 2 * length : 0;
    if (turns + 1 < self->fewest || 2 * alike * length < at - first + margin ||
        3 * (at - first) < self->to - self->from || mean <= 0)
        return (anchor){0};
    medea_sort(self->durations, turns);
    return (anchor){width,
                    self->from + usual,
                    length,
                    (double)turns - 2 * (double)early,
                    medea_quantile(self->durations, turns, 1.0 / 3) / mean,
                    2 * smooth > turns};
}

static bool is_better(const anchor *found, const anchor *best)
{
    if (found->width == 0 || best->width == 0)
        return found->width > 0;
    if (found->length != best->length &&
        (found->evenness < even_enough || best->evenness < even_enough))
        return found->evenness > best->evenness;
    return found->turns > best->turns;
}

/* Links the occurrences of each run of `width` calls. False if memory runs out. */
static bool link_runs(sequence *self, size_t width)
{
    medea_map latest = {0};
    const size_t size = self->to - self->from;
    bool had_memory = true;
    for (size_t at = 0; at < size; at++) {
        self->next[at] = 0;
        uint64_t *last = at + width <= size
                             ? medea_map_insert(&latest, hash_of(self, at, at + width), at)
                             : NULL;
        had_memory &= last || at + width > size;
        self->follows[at] = last && *last != at;
        if (self->follows[at]) {
            self->next[*last] = (uint32_t)at;
            *last = at;
        }
    }
    medea_map_release(&latest);
    return had_memory;
}

static anchor find_anchor(sequence *self, medea_pool *pool)
{
    static const size_t widths[] = {1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 128};
    const size_t size = self->to - self->from;
    anchor best = {0};
    self->powers[0] = 1;
    for (size_t i = 0; i < size; i++) {
        self->hashes[i + 1] =
            self->hashes[i] * hash_base + medea_mix(symbol(self, self->from + i) + 1);
        self->powers[i + 1] = self->powers[i] * hash_base;
    }
    for (size_t i = 0; i < MEDEA_COUNT(widths); i++) {
        if (i > 0 && best.evenness >= even_enough && best.length <= widths[i - 1])
            break; /* no longer run can tell more */
        pool->failed |= !link_runs(self, widths[i]);
        for (size_t at = 0; at < size; at++) {
            const anchor found =
                self->next[at] && !self->follows[at] ? judge(self, at, widths[i]) : (anchor){0};
            best = is_better(&found, &best) ? found : best;
            self->has_parts |= found.width > 0 && found.evenness < even_enough;
        }
    }
    return best;
}

/* How many calls from `at` on go as the usual turn does from `phase` on, up to `most`. */
static size_t matching(const sequence *self, const anchor *found, size_t at, size_t phase,
                       size_t most)
{
    size_t count = 0;
    while (count < most && at + count < self->count &&
           symbol(self, at + count) == symbol(self, found->usual + phase + count))
        count++;
    return count;
}

/* The loop's end tells where in a turn an iteration ends. What comes before the first anchor is an
 * iteration only if it has nine tenths of one's calls: else it is the set-up. */
static medea_repeats divide(const sequence *self, const anchor *found, medea_pool *pool)
{
    size_t count = 0;
    for (size_t at = 0; at < self->count; at++)
        count += matching(self, found, at, 0, found->width) == found->width;
    size_t *firsts = medea_pool_take(pool, count + 1, sizeof *firsts);
    if (!firsts)
        return (medea_repeats){0};
    for (size_t at = 0, i = 1; at < self->count; at++)
        if (matching(self, found, at, 0, found->width) == found->width)
            firsts[i++] = at;
    const size_t after = matching(self, found, firsts[count], 0, found->length);
    const size_t before = found->length - after;
    size_t shared = 0;
    while (shared < MEDEA_MIN(before, firsts[1]) &&
           matching(self, found, firsts[1] - shared - 1, found->length - shared - 1, 1))
        shared++;
    const bool is_whole = 10 * (after + shared) >= 9 * found->length;
    firsts[0] = firsts[1] - shared;
    /* Counted back from the next anchor, an iteration keeps the extra calls at its end. */
    for (size_t i = 1; i < count; i++) {
        const size_t next = firsts[i + 1];
        const bool leads = next > firsts[i] + before &&
                           matching(self, found, next - before, after, before) == before;
        firsts[i] = leads ? next - before : MEDEA_MIN(firsts[i] + after, next);
    }
    firsts[count] += after;
    return (medea_repeats){firsts + !is_whole, count - !is_whole, found->usual, found->length};
}

static bool is_loop(const anchor *found)
{
    return found->width > 0 &&
           (found->evenness >= even_enough || (found->is_smooth && found->evenness > 0.02));
}

/* Calls are told apart by call path and partner. If an iteration makes the same calls several
 * times, the work before them tells; if partners change from turn to turn, they are ignored. */
static anchor choose_anchor(sequence *self, medea_pool *pool)
{
    const anchor plain = find_anchor(self, pool);
    if (self->has_parts) {
        self->long_work_ns =
            (double)(self->calls[self->to - 1].work_ns - self->calls[self->from].work_ns) /
            (double)(self->to - self->from);
        const anchor timed = find_anchor(self, pool);
        if (timed.evenness >= even_enough && (!is_loop(&plain) || timed.turns > 1.5 * plain.turns))
            return timed;
        self->long_work_ns = INFINITY;
    }
    if (is_loop(&plain))
        return plain;
    self->by_peer = false;
    return find_anchor(self, pool);
}

static size_t count_paths(const medea_loop_call *calls, const medea_repeats *loop)
{
    bool seen[1024] = {0}; /* a rough count will do */
    size_t paths = 0;
    for (size_t i = loop->usual; i < loop->usual + loop->length; i++) {
        paths += calls[i].computes && !seen[calls[i].callpath % MEDEA_COUNT(seen)];
        seen[calls[i].callpath % MEDEA_COUNT(seen)] |= calls[i].computes;
    }
    return paths;
}

/* A sequence less the turns that only repeat the one before, and less their work. */
typedef struct {
    medea_loop_call *calls;
    size_t *places; /* of each in the sequence, and one more for its end */
    size_t count;
    double turn_ns; /* the mean work of those turns */
    double share;   /* of all work */
} digest;

static digest drop_repetitions(const sequence *self, size_t length, medea_pool *pool)
{
    digest out = {medea_pool_take(pool, self->count, sizeof *out.calls),
                  .places = medea_pool_take(pool, self->count + 1, sizeof *out.places)};
    const medea_loop_call *calls = self->calls;
    int64_t dropped_ns = 0, turns = 0;
    for (size_t at = 0, repeated = 0; out.calls && out.places && at < self->count; at++) {
        out.calls[out.count] = calls[at];
        out.calls[out.count].work_ns -= dropped_ns;
        out.places[out.count++] = at;
        repeated = at >= length && symbol(self, at) == symbol(self, at - length) ? repeated + 1 : 0;
        if (repeated == length) {
            dropped_ns += calls[at].work_ns - calls[at - length].work_ns;
            out.count -= length;
            repeated = 0;
            turns++;
        }
        out.places[out.count] = self->count;
    }
    out.turn_ns = (double)dropped_ns / (double)turns;
    out.share = (double)dropped_ns / (double)(calls[self->count - 1].work_ns - calls->work_ns);
    return out;
}

/* Whether what interrupts a loop is the rest of a time step, not a rebuild or an output. Such a
 * step computes in many more regions than the loop. If only its communication shows, it computes at
 * length twice or more; and it takes a fair share of the work, or holds a solver whose turns vary.
 */
static bool is_time_step(const digest *rest, const medea_repeats *outer, size_t inner_paths,
                         bool is_innermost)
{
    static const double most_share = 0.8, most_share_unseen = 0.65;
    const size_t *firsts = outer->firsts, *places = rest->places;
    if (2 * (places[firsts[outer->count]] - places[firsts[0]]) < places[rest->count])
        return false; /* it is not around the loop, but beside it */
    if (count_paths(rest->calls, outer) >=
        inner_paths + MEDEA_MAX(inner_paths, (size_t)FEWEST_OUTER_PATHS))
        return !is_innermost || rest->share < most_share;
    size_t busy = 0, varying = 0;
    for (size_t i = 1; i < outer->count; i++) {
        size_t long_ones = 0;
        for (const medea_loop_call *at = rest->calls + firsts[i]; at < rest->calls + firsts[i + 1];
             at++)
            long_ones += (double)(at->work_ns - at[-1].work_ns) > 2 * rest->turn_ns;
        busy += long_ones >= 2;
        varying += places[firsts[i + 1]] + places[firsts[i - 1]] != 2 * places[firsts[i]];
    }
    return inner_paths == 0 && 2 * busy > outer->count &&
           (rest->share < most_share_unseen || 2 * varying > outer->count);
}

medea_repeats medea_repeats_find(const medea_loop_call *calls, size_t count, size_t fewest,
                                 medea_pool *pool)
{
    const size_t size = MEDEA_MIN(count, MOST_SAMPLED);
    medea_pool scratch = {0};
    sequence self = {calls, count, fewest, .by_peer = true, .long_work_ns = INFINITY};
    self.from = (count - size) / 2;
    self.to = self.from + size;
    self.hashes = medea_pool_take(&scratch, size + 1, sizeof *self.hashes);
    self.powers = medea_pool_take(&scratch, size + 1, sizeof *self.powers);
    self.next = medea_pool_take(&scratch, size, sizeof *self.next);
    self.follows = medea_pool_take(&scratch, size, sizeof *self.follows);
    self.durations = medea_pool_take(&scratch, size, sizeof *self.durations);
    const anchor found = scratch.failed ? (anchor){0} : choose_anchor(&self, &scratch);
    medea_repeats loop = is_loop(&found) ? divide(&self, &found, pool) : (medea_repeats){0};
    /* With the loop's turns dropped, what repeats in the rest may be a loop around it. */
    const digest rest =
        loop.count > 0 ? drop_repetitions(&self, loop.length, &scratch) : (digest){0};
    const medea_repeats outer =
        rest.count > 0 && rest.count < count
            ? medea_repeats_find(rest.calls, rest.count, FEWEST_OUTER_TURNS, pool)
            : (medea_repeats){0};
    if (outer.count > 1 && outer.count < loop.count &&
        is_time_step(&rest, &outer, count_paths(calls, &loop), fewest > FEWEST_OUTER_TURNS)) {
        loop = outer;
        loop.usual = rest.places[outer.usual];
        loop.length = rest.places[outer.usual + outer.length] - loop.usual;
        for (size_t i = 0; i <= loop.count; i++)
            loop.firsts[i] = rest.places[loop.firsts[i]];
    }
    pool->failed |= scratch.failed;
    medea_pool_release(&scratch);
    return loop;
}
