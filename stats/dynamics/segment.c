#include "stats/dynamics/segment.h"
#include <stdint.h>

enum { EVERY_POSITION_UP_TO = 128, TRIES_A_WINDOW = 8 };

typedef struct {
    size_t position;
    double cost;
} split;

/* The best of the positions first, first + stride... up to last, for dividing [from, to). */
static split best_split(const medea_line_sums *lines, size_t from, size_t to, size_t first,
                        size_t last, size_t stride, double slope_penalty)
{
    split best = {first, INFINITY};
    for (size_t t = first; t <= last; t += stride) {
        const double cost = medea_stretch_cost(lines, from, t, slope_penalty) +
                            medea_stretch_cost(lines, t, to, slope_penalty);
        if (cost < best.cost)
            best = (split){t, cost};
    }
    return best;
}

/* Notes what the best split of a window gains, if a coarse look finds that worth while. */
static void try_window(const medea_segmenter *self, size_t from, size_t to, medea_penalty least,
                       float *gains)
{
    const medea_line_sums *lines = self->lines;
    const size_t first = from + self->shortest, last = to - self->shortest;
    const double whole = medea_stretch_cost(lines, from, to, least.slope);
    size_t stride = MEDEA_MAX((to - from) / TRIES_A_WINDOW, 1);
    split best = best_split(lines, from, to, first, last, stride, least.slope);
    if (whole - best.cost < least.change / 4)
        return;
    while (stride > 1) {
        const size_t low = best.position - MEDEA_MIN(stride, best.position - first);
        const size_t high = MEDEA_MIN(best.position + stride, last);
        stride = MEDEA_MAX(stride / TRIES_A_WINDOW, 1);
        best = best_split(lines, from, to, low, high, stride, least.slope);
    }
    gains[best.position] = fmaxf(gains[best.position], (float)(whole - best.cost));
}

static void choose_cuts(medea_segmenter *self, medea_penalty least, float *gains)
{
    const size_t count = self->lines->count;
    for (size_t width = count; width >= 3 * self->shortest; width /= 2) {
        for (size_t from = 0; from + width < count; from += width / 2)
            try_window(self, from, from + width, least, gains);
        try_window(self, count - width, count, least, gains);
    }
    size_t kept = SIZE_MAX;
    for (int round = 0; kept > MEDEA_MOST_CUTS; round++) { /* the bar rises until few enough pass */
        const double bar = least.change / 2 * pow(1.25, round);
        kept = 0;
        for (size_t t = 1; t < count && kept <= MEDEA_MOST_CUTS; t++)
            if (gains[t] > bar)
                self->cuts[++kept] = t;
    }
    self->cut_count += kept;
}

bool medea_segmenter_start(medea_segmenter *self, const medea_line_sums *lines, size_t shortest,
                           medea_penalty least, medea_pool *pool)
{
    const size_t count = lines->count, room = MEDEA_MIN(count, MEDEA_MOST_CUTS) + 2;
    *self = (medea_segmenter){lines,
                              shortest,
                              .cuts = medea_pool_take(pool, room, sizeof(size_t)),
                              .cut_count = 1,
                              .costs = medea_pool_take(pool, room, sizeof(double)),
                              .previous = medea_pool_take(pool, 2 * room, sizeof(size_t)),
                              .stretches = medea_pool_take(pool, room, sizeof(medea_stretch))};
    float *gains = medea_pool_take(pool, count, sizeof *gains);
    if (pool->failed)
        return false;
    if (count > EVERY_POSITION_UP_TO)
        choose_cuts(self, least, gains);
    for (size_t t = shortest; count <= EVERY_POSITION_UP_TO && t + shortest <= count; t++)
        self->cuts[self->cut_count++] = t;
    self->cuts[self->cut_count++] = count;
    return true;
}

/* costs[j] is the least cost of the series up to cut j. A start that has fallen behind the best by
 * more than a change and a slope cannot win later, and is closed. */
static void find_best_path(medea_segmenter *self, medea_penalty penalty)
{
    size_t *open = self->previous + self->cut_count, open_count = 1;
    open[0] = 0;
    self->costs[0] = 0;
    double bar = INFINITY;
    for (size_t j = 1, judged = 0; j < self->cut_count; j++) {
        while (self->cuts[judged + 1] + self->shortest <= self->cuts[j])
            bar = self->costs[++judged] + penalty.slope;
        size_t kept = 0;
        self->costs[j] = INFINITY;
        self->previous[j] = 0;
        for (size_t k = 0; k < open_count; k++) {
            const size_t i = open[k], from = self->cuts[i];
            if (j % 8 == 0 && i < judged &&
                self->costs[i] +
                        medea_stretch_cost(self->lines, from, self->cuts[judged], penalty.slope) >
                    bar)
                continue;
            open[kept++] = i;
            if (self->cuts[j] - from < self->shortest)
                continue;
            const double cost = self->costs[i] + penalty.change +
                                medea_stretch_cost(self->lines, from, self->cuts[j], penalty.slope);
            if (cost < self->costs[j]) {
                self->costs[j] = cost;
                self->previous[j] = i;
            }
        }
        open[kept] = j;
        open_count = kept + 1;
    }
}

static void settle_change(medea_segmenter *self, medea_stretch *left, double slope_penalty)
{
    enum { REACH = 128 }; /* the cuts are already the best splits of their windows */
    medea_stretch *right = left + 1;
    const size_t first = left->from + self->shortest, last = right->to - self->shortest;
    const split best = best_split(self->lines, left->from, right->to,
                                  left->to - MEDEA_MIN(left->to - first, REACH),
                                  MEDEA_MIN(last, left->to + REACH), 1, slope_penalty);
    left->to = right->from = best.position;
}

void medea_segment(medea_segmenter *self, medea_penalty penalty)
{
    find_best_path(self, penalty);
    self->count = 0;
    for (size_t j = self->cut_count - 1; j > 0; j = self->previous[j])
        self->count++;
    for (size_t j = self->cut_count - 1, i = self->count; j > 0; j = self->previous[j])
        self->stretches[--i] = (medea_stretch){self->cuts[self->previous[j]], .to = self->cuts[j]};
    for (size_t i = 0; i < self->count; i++) {
        medea_stretch *stretch = &self->stretches[i];
        if (i + 1 < self->count)
            settle_change(self, stretch, penalty.slope);
        *stretch = medea_stretch_fit(self->lines, stretch->from, stretch->to, penalty.slope);
    }
}
