/* k-means in which every switch from one phase to another has a price (the jump model of Bemporad
 * et al., 2018). Phases are added one by one, for as long as each matters. */
#include "stats/dynamics/phases.h"
#include "base/sort.h"
#include "stats/dynamics/outliers.h"
#include <math.h>
#include <string.h>

enum { MOST_BINS = 2048, SHORTEST = 3, MOST_ROUNDS = 12 };

/* With fewer, the means leave too little to tell the size of the noise by. */
enum { POSITIONS_PER_PHASE = 10 };

/* A further phase must add this much to the variation that the phases explain. */
static const double least_gain = 0.1;

typedef struct {
    double *values; /* [position][series], in the series' units */
    size_t count, width;
    uint32_t *labels;
    uint8_t *sources; /* [position][phase]: the phase before, on the best way there */
} timeline;

typedef struct {
    size_t count;
    double centres[MEDEA_MOST_PHASES][MEDEA_MOST_PHASE_SERIES];
    double price; /* of a switch */
    double error;
} model;

static double distance(const double *a, const double *b, size_t width)
{
    double sum = 0;
    for (size_t j = 0; j < width; j++)
        sum += (a[j] - b[j]) * (a[j] - b[j]);
    return sum;
}

/* A switch costs enough that a visit of under SHORTEST positions does not pay. The price goes with
 * the distance, not its square, so that no phase is a cheap way between two others. */
static void set_prices(const model *phases, size_t width, double prices[][MEDEA_MOST_PHASES])
{
    double widest = 0;
    for (size_t a = 0; a < phases->count; a++)
        for (size_t b = 0; b < phases->count; b++)
            widest =
                fmax(widest,
                     prices[a][b] = sqrt(distance(phases->centres[a], phases->centres[b], width)));
    for (size_t a = 0; a < phases->count; a++)
        for (size_t b = 0; b < phases->count; b++)
            prices[a][b] =
                a == b ? 0 : fmax(phases->price, (SHORTEST - 0.5) / 2 * widest * prices[a][b]);
}

/* Viterbi's method. */
static void label(timeline *line, const model *phases)
{
    double costs[MEDEA_MOST_PHASES] = {0}, prices[MEDEA_MOST_PHASES][MEDEA_MOST_PHASES];
    set_prices(phases, line->width, prices);
    for (size_t t = 0; t < line->count; t++) {
        double next[MEDEA_MOST_PHASES];
        for (size_t to = 0; to < phases->count; to++) {
            size_t from = to;
            for (size_t other = 0; other < phases->count; other++)
                from = costs[other] + prices[other][to] < costs[from] + prices[from][to] ? other
                                                                                         : from;
            line->sources[t * MEDEA_MOST_PHASES + to] = (uint8_t)from;
            next[to] = costs[from] + prices[from][to] +
                       distance(line->values + t * line->width, phases->centres[to], line->width);
        }
        memcpy(costs, next, phases->count * sizeof *next);
    }
    size_t phase = 0;
    for (size_t other = 1; other < phases->count; other++)
        phase = costs[other] < costs[phase] ? other : phase;
    for (size_t t = line->count; t-- > 0; phase = line->sources[t * MEDEA_MOST_PHASES + phase])
        line->labels[t] = (uint32_t)phase;
}

static double residual(const timeline *line, const model *phases, size_t t, size_t j)
{
    return line->values[t * line->width + j] - phases->centres[line->labels[t]][j];
}

/* Moves the centres to their means. False if a phase has fewer than SHORTEST positions. */
static bool move_centres(const timeline *line, model *phases)
{
    double sizes[MEDEA_MOST_PHASES] = {0};
    memset(phases->centres, 0, sizeof phases->centres);
    for (size_t t = 0; t < line->count; t++) {
        double *centre = phases->centres[line->labels[t]];
        sizes[line->labels[t]]++;
        for (size_t j = 0; j < line->width; j++)
            centre[j] += (line->values[t * line->width + j] - centre[j]) / sizes[line->labels[t]];
    }
    for (size_t phase = 0; phase < phases->count; phase++)
        if (sizes[phase] < SHORTEST)
            return false;
    return true;
}

/* Sets the error, and Schwarz's price of 2 log n, in the long-run variance that the noise has along
 * the line from the newest phase to its nearest. */
static void measure_noise(const timeline *line, model *phases)
{
    const double *newest = phases->centres[phases->count - 1], *nearest = phases->centres[0];
    for (size_t other = 1; other + 1 < phases->count; other++)
        if (distance(newest, phases->centres[other], line->width) <
            distance(newest, nearest, line->width))
            nearest = phases->centres[other];
    const double span = distance(newest, nearest, line->width), length = (double)line->count;
    double squares = 0, products = 0, last = 0;
    phases->error = 0;
    for (size_t t = 0; t < line->count; t++) {
        double along = 0;
        for (size_t j = 0; j < line->width; j++) {
            along += residual(line, phases, t, j) * (newest[j] - nearest[j]);
            phases->error += residual(line, phases, t, j) * residual(line, phases, t, j);
        }
        squares += along * along;
        products += along * last;
        last = along;
    }
    const double correlation = squares > 0 ? fmax(products / squares, 0) : 0;
    phases->price =
        span > 0 ? 2 * log(length) * squares / span / length * (1 + correlation) / (1 - correlation)
                 : 0;
}

/* Starts a phase at the window that its present phases fit worst. */
static void seed_phase(const timeline *line, model *phases)
{
    double most = -1, *centre = phases->centres[phases->count];
    for (size_t length = SHORTEST; length < line->count; length += (length + 1) / 2) {
        for (size_t from = 0; from + length <= line->count; from += (length + 3) / 4) {
            double means[MEDEA_MOST_PHASE_SERIES] = {0}, gain = 0;
            for (size_t j = 0; j < line->width; j++)
                for (size_t t = from; t < from + length; t++)
                    means[j] += line->values[t * line->width + j] / (double)length;
            for (size_t t = from; t < from + length; t++)
                gain += distance(line->values + t * line->width, phases->centres[line->labels[t]],
                                 line->width) -
                        distance(line->values + t * line->width, means, line->width);
            if (gain > most) {
                most = gain;
                memcpy(centre, means, sizeof means);
            }
        }
    }
    phases->count++;
}

static bool all_differ_enough(const model *phases, size_t width)
{
    for (size_t a = 1; a < phases->count; a++) {
        for (size_t b = 0; b < a; b++) {
            double most = 0;
            for (size_t j = 0; j < width; j++)
                most = fmax(most, fabs(phases->centres[a][j] - phases->centres[b][j]));
            if (most < 1)
                return false;
        }
    }
    return true;
}

static size_t count_switches(const timeline *line)
{
    size_t switches = 0;
    for (size_t t = 1; t < line->count; t++)
        switches += line->labels[t] != line->labels[t - 1];
    return switches;
}

/* The new phase pays for its switches, and as much as one more for its centre. */
static bool add_phase(timeline *line, model *phases, double total)
{
    model more = *phases;
    const double before = (double)count_switches(line);
    seed_phase(line, &more);
    for (size_t round = 0; round < MOST_ROUNDS; round++) {
        label(line, &more);
        if (!move_centres(line, &more))
            return false;
        measure_noise(line, &more);
    }
    const double gain = phases->error - more.error;
    if (gain <= least_gain * (total - phases->error) ||
        gain <= more.price * (1 + fmax((double)count_switches(line) - before, 1)) ||
        !all_differ_enough(&more, line->width))
        return false;
    *phases = more;
    return true;
}

static bool start_timeline(timeline *line, size_t count, size_t width, medea_pool *pool)
{
    *line = (timeline){medea_pool_take(pool, count * width, sizeof(double)), count, width,
                       medea_pool_take(pool, count, sizeof(uint32_t)),
                       medea_pool_take(pool, count * MEDEA_MOST_PHASES, sizeof(uint8_t))};
    return !pool->failed;
}

/* `scratch` has room for the series twice. */
static void take_series(timeline *line, size_t j, const medea_phase_series *series, double *scratch)
{
    double last, *tamed = scratch + line->count;
    medea_rough_quantiles(series->values, line->count, false, &(double){0.5}, 1, &last);
    for (size_t t = 0; t < line->count; t++) {
        last = isfinite(series->values[t]) ? series->values[t] : last;
        tamed[t] = scratch[t] = last / series->unit;
    }
    if (line->count > (size_t)2 * SHORTEST)
        medea_tame_outliers(scratch, line->count, SHORTEST - 1, tamed);
    for (size_t t = 0; t < line->count; t++)
        line->values[t * line->width + j] = tamed[t];
}

/* A long series is fitted by the means of its bins. */
static model fit(const timeline *line, timeline *bins)
{
    const size_t stride = line->count / bins->count;
    for (size_t t = 0; t < bins->count * stride; t++)
        for (size_t j = 0; j < line->width; j++)
            bins->values[t / stride * line->width + j] +=
                line->values[t * line->width + j] / (double)stride;
    model phases = {.count = 1};
    (void)move_centres(bins, &phases);
    measure_noise(bins, &phases);
    const double total = phases.error;
    const size_t most =
        MEDEA_MIN(MEDEA_MAX(bins->count / POSITIONS_PER_PHASE, 2), (size_t)MEDEA_MOST_PHASES);
    while (phases.count < most && add_phase(bins, &phases, total))
        continue;
    phases.price *= (double)stride;
    return phases;
}

static void hand_over(const timeline *line, const model *phases, medea_phasing *out)
{
    double sizes[MEDEA_MOST_PHASES] = {0}, least[MEDEA_MOST_PHASES] = {0};
    size_t order[MEDEA_MOST_PHASES], numbers[MEDEA_MOST_PHASES];
    for (size_t t = 0; t < line->count; t++)
        sizes[line->labels[t]]++;
    medea_order_descending(sizes, phases->count, order);
    for (size_t number = 0; number < phases->count; number++) {
        numbers[order[number]] = number;
        out->count += sizes[order[number]] > 0;
    }
    for (size_t t = 0; t < line->count; t++) {
        const size_t number = numbers[line->labels[t]];
        const double off =
            distance(line->values + t * line->width, phases->centres[line->labels[t]], line->width);
        out->labels[t] = (uint32_t)number;
        if (out->sizes[number]++ == 0 || off < least[number]) {
            least[number] = off;
            out->typical[number] = t;
        }
    }
}

bool medea_phases_find(const medea_phase_series *series, size_t series_count, size_t length,
                       medea_pool *pool, medea_phasing *out)
{
    medea_pool scratch = {0};
    timeline line, bins;
    *out = (medea_phasing){.labels = medea_pool_take(pool, length, sizeof *out->labels)};
    if (length == 0)
        return out->labels != NULL;
    double *copies = medea_pool_take(&scratch, 2 * length, sizeof *copies);
    const bool had_memory = out->labels && start_timeline(&line, length, series_count, &scratch) &&
                            start_timeline(&bins, length / ((length + MOST_BINS - 1) / MOST_BINS),
                                           series_count, &scratch);
    if (had_memory) {
        for (size_t j = 0; j < series_count; j++)
            take_series(&line, j, &series[j], copies);
        const model phases = fit(&line, &bins);
        label(&line, &phases);
        hand_over(&line, &phases, out);
    }
    medea_pool_release(&scratch);
    return had_memory;
}
