/* Putting a batch's jobs in order. Each period gets its share of every cluster. Drawn gaps are
 * dealt to the periods so that each lasts as long as it should. The places of a period are then
 * divided into runs, the runs get like jobs, and runs are swapped until each period has its work.
 */
#include "analysis/model/jobs/balance.h"
#include "analysis/model/jobs/batch.h"
#include "stats/random.h"
#include <gsl/gsl_randist.h>

/* Runs are swapped with others of their length, so a long one goes in pieces. Where a period's work
 * is still far off after that, the pieces get shorter. Each length divides the one before. */
enum { LONGEST_PIECE = 16 };
static const struct {
    size_t length;
    double tolerance;
} piece_passes[] = {{LONGEST_PIECE, 0.02}, {4, 0.1}, {1, 0.2}};

static const double gap_tolerance = 0.02;

/* Keeps a cluster possible in a period or an hour that has none of it. */
static const double trace_weight = 1e-9;

typedef struct {
    medea_job_batch *batch;
    const medea_model *model;
    const medea_job_habits *habits;
    const medea_model_period *periods;
    size_t *quotas;                   /* of each period and cluster */
    double *seconds, *works, *totals; /* of each period */
    medea_dealt_item *dealt;
    float *gap_ranks;   /* by place, from 0 to 1 */
    uint8_t *clusters;  /* by place */
    uint32_t *in_alike; /* by place: where its job stands in batch->alike */
    medea_pool pool;
} arranger;

static double work_of(const arranger *self, size_t row)
{
    return fmax(0, self->batch->columns[self->habits->run_column][row] *
                       self->batch->columns[self->habits->width_column][row]);
}

static void share_cluster(const arranger *self, size_t k, double *expected, double *given)
{
    const medea_job_batch *batch = self->batch;
    const size_t count = batch->starts[k + 1] - batch->starts[k];
    double all = 0, so_far = 0, work = 0;
    for (size_t row = batch->starts[k]; row < batch->starts[k + 1]; row++)
        work += work_of(self, row) / (double)count;
    for (size_t i = 0; i < batch->period_count; i++)
        all += self->periods[i].jobs[k] + trace_weight;
    for (size_t i = 0, before = 0; i < batch->period_count; i++) {
        so_far += self->periods[i].jobs[k] + trace_weight;
        const size_t up_to = (size_t)round(so_far / all * (double)count);
        self->quotas[i * self->model->cluster_count + k] = up_to - before;
        batch->period_starts[i + 1] += up_to - before;
        expected[i] += work * self->periods[i].jobs[k];
        given[i] += work * (double)(up_to - before);
        before = up_to;
    }
}

/* Sets each period's jobs, work and relative length. One without jobs hands its time on. */
static void plan_periods(const arranger *self)
{
    medea_job_batch *batch = self->batch;
    double seconds = 0;
    size_t last = 0;
    for (size_t i = 0; i <= batch->period_count; i++)
        batch->period_starts[i] = 0;
    for (size_t k = 0; k < self->model->cluster_count; k++)
        share_cluster(self, k, self->totals, self->works);
    for (size_t i = 0; i < batch->period_count; i++)
        seconds += self->periods[i].seconds;
    for (size_t i = 0; i < batch->period_count; i++) {
        const medea_model_period *period = &self->periods[i];
        self->works[i] = self->totals[i] > 0 ? period->work * self->works[i] / self->totals[i] : 0;
        if (batch->period_starts[i + 1] > 0 && batch->period_starts[i] == 0 && i > 0) {
            self->seconds[i] = self->seconds[0];
            self->seconds[0] = 0;
        }
        last = batch->period_starts[i + 1] > 0 ? i : last;
        self->seconds[last] += seconds > 0 ? period->seconds : 1;
        batch->period_starts[i + 1] += batch->period_starts[i];
    }
}

/* Makes the gaps add up to `seconds`. Only what they have above the mean is stretched, so that the
 * short gaps of bursts stay as they were drawn. */
static void fit_gaps(medea_dealt_item *gaps, size_t count, double seconds)
{
    const double mean = seconds / (double)count;
    double below = 0, above = 0;
    for (size_t i = 0; i < count; i++) {
        below += fmin(gaps[i].amount, mean);
        above += fmax(gaps[i].amount - mean, 0);
    }
    for (size_t i = 0; i < count; i++) {
        const double gap = gaps[i].amount;
        gaps[i].amount =
            above > 0   ? fmin(gap, mean) + fmax(gap - mean, 0) / above * fmax(seconds - below, 0)
            : below > 0 ? gap / below * seconds
                        : mean;
    }
}

/* Stratified, in random order, and each with its rank as its item. */
static void draw_gaps(const arranger *self, double seconds, gsl_rng *random)
{
    const size_t count = self->batch->count;
    const medea_arrivals *arrivals = self->model->arrivals;
    const double stretch = count > 1 ? seconds / medea_arrivals_span(arrivals, count) : 1;
    medea_dealt_item *gaps = self->dealt;
    for (size_t i = 0; i < count; i++) {
        const double share = ((double)i + gsl_rng_uniform_pos(random)) / (double)count;
        const size_t other = (size_t)(gsl_rng_uniform(random) * (double)(i + 1));
        gaps[i] = gaps[other];
        gaps[other] = (medea_dealt_item){0, (uint32_t)i,
                                         stretch * medea_marginal_quantile(&arrivals->gaps, share)};
    }
}

static void set_times(const arranger *self, double clock, double seconds, gsl_rng *random)
{
    medea_job_batch *batch = self->batch;
    const size_t count = batch->count, *starts = batch->period_starts;
    medea_dealt_item *gaps = self->dealt;
    double all = 0;
    draw_gaps(self, seconds, random);
    for (size_t period = 0; period < batch->period_count; period++) {
        all += self->seconds[period];
        for (size_t i = starts[period]; i < starts[period + 1]; i++)
            gaps[i].group = (uint32_t)period;
    }
    medea_deal_balance(&(medea_deal){gaps, (const size_t[]){0, count}, 1, self->seconds,
                                     self->totals, batch->period_count, gap_tolerance},
                       random);
    const size_t first_gap = batch->number == 0; /* a log starts with a job */
    double unspent = 0;
    for (size_t period = 0; period < batch->period_count; period++) {
        const size_t first = MEDEA_MAX(starts[period], first_gap);
        unspent += all > 0 ? self->seconds[period] / all * seconds : 0;
        if (first < starts[period + 1]) {
            fit_gaps(gaps + first, starts[period + 1] - first, unspent);
            unspent = 0;
        }
    }
    for (size_t i = 0; i < count; i++) {
        clock += i < first_gap ? 0 : gaps[i].amount;
        batch->times[i] = medea_arrivals_time(self->model->arrivals, clock);
        self->gap_ranks[i] = (float)(((double)gaps[i].item + 0.5) / (double)count);
    }
}

static uint8_t choose_cluster(const arranger *self, const size_t *left, size_t place,
                              gsl_rng *random)
{
    const size_t hour = medea_arrivals_hour(self->model->arrivals, self->batch->times[place]);
    double up_to[MEDEA_MOST_MODEL_CLUSTERS], total = 0;
    uint8_t last = 0;
    for (size_t k = 0; k < self->model->cluster_count; k++) {
        const medea_cluster_habits *own = &self->habits->clusters[k];
        up_to[k] = total += (double)left[k] * (own->hours[hour] + trace_weight) / own->run_length;
        last = left[k] > 0 ? (uint8_t)k : last;
    }
    const double drawn = gsl_rng_uniform(random) * total;
    for (uint8_t k = 0; k < last; k++)
        if (drawn < up_to[k])
            return k;
    return last;
}

/* A run of n jobs goes on with the probability n / (n + r). That is the Yule-Simon distribution,
 * whose mean is r / (r - 1) and whose tail is long, like that of real runs. */
static void divide_into_runs(const arranger *self, gsl_rng *random)
{
    medea_job_batch *batch = self->batch;
    double length = 0;
    for (size_t i = 0, period = 0, k = 0; i < batch->count; i++) {
        while (i == batch->period_starts[period + 1])
            period++;
        size_t *left = self->quotas + period * self->model->cluster_count;
        const double mean = self->habits->clusters[k].run_length;
        const double weight = length * (mean - 1) * self->habits->repeats;
        const double chance = gsl_rng_uniform(random), other = gsl_rng_uniform(random);
        batch->starts_run[i] =
            left[k] == 0 ||
            (other < self->habits->haste ? self->gap_ranks[i] : chance) >= weight / (weight + mean);
        if (batch->starts_run[i]) {
            k = choose_cluster(self, left, i, random);
            length = 0;
        }
        self->clusters[i] = (uint8_t)k;
        left[k]--;
        length++;
    }
}

/* The runs, in random order, each take the next of their cluster's jobs. */
static void give_jobs(const arranger *self, gsl_rng *random)
{
    const medea_job_batch *batch = self->batch;
    uint32_t *runs = batch->rows; /* not yet in use */
    size_t run_count = 0, next[MEDEA_MOST_MODEL_CLUSTERS];
    for (size_t i = 0; i < batch->count; i++) {
        if (!batch->starts_run[i])
            continue;
        const size_t other = (size_t)(gsl_rng_uniform(random) * (double)++run_count);
        runs[run_count - 1] = runs[other];
        runs[other] = (uint32_t)i;
    }
    for (size_t k = 0; k < self->model->cluster_count; k++)
        next[k] = batch->starts[k];
    for (size_t run = 0; run < run_count; run++)
        for (size_t i = runs[run]; i < batch->count && (i == runs[run] || !batch->starts_run[i]);
             i++)
            self->in_alike[i] = (uint32_t)next[self->clusters[i]]++;
}

typedef struct {
    size_t longest;
    size_t first, length, period;
    size_t kind; /* its cluster and length */
} run_piece;

/* Moves to the piece after `piece`, which starts with `longest` alone. False at the end. */
static bool next_piece(const arranger *self, run_piece *piece)
{
    const medea_job_batch *batch = self->batch;
    piece->first += piece->length;
    if (piece->first == batch->count)
        return false;
    while (piece->first == batch->period_starts[piece->period + 1])
        piece->period++;
    piece->length = 1;
    while (piece->length < piece->longest &&
           piece->first + piece->length < batch->period_starts[piece->period + 1] &&
           !batch->starts_run[piece->first + piece->length])
        piece->length++;
    piece->kind = (size_t)self->clusters[piece->first] * LONGEST_PIECE + piece->length - 1;
    return true;
}

static void balance_work(const arranger *self, size_t longest, double tolerance, gsl_rng *random)
{
    const medea_job_batch *batch = self->batch;
    const size_t kinds = self->model->cluster_count * LONGEST_PIECE;
    size_t starts[MEDEA_MOST_MODEL_CLUSTERS * LONGEST_PIECE + 2] = {0};
    for (run_piece piece = {.longest = longest}; next_piece(self, &piece);)
        starts[piece.kind + 2]++;
    for (size_t kind = 2; kind <= kinds; kind++)
        starts[kind] += starts[kind - 1];
    for (run_piece piece = {.longest = longest}; next_piece(self, &piece);) {
        medea_dealt_item item = {(uint32_t)piece.period, .item = self->in_alike[piece.first]};
        for (size_t i = 0; i < piece.length; i++)
            item.amount += work_of(self, batch->alike[item.item + i]);
        self->dealt[starts[piece.kind + 1]++] = item;
    }
    medea_deal_balance(&(medea_deal){self->dealt, starts, kinds, self->works, self->totals,
                                     batch->period_count, tolerance},
                       random);
    for (run_piece piece = {.longest = longest}; next_piece(self, &piece);) {
        const size_t first = self->dealt[starts[piece.kind]++].item;
        for (size_t i = 0; i < piece.length; i++)
            self->in_alike[piece.first + i] = (uint32_t)(first + i);
    }
}

medea_status medea_job_batch_arrange(medea_job_batch *batch, double start, double seconds,
                                     medea_error *err)
{
    const medea_model *model = batch->model;
    const size_t periods = batch->period_count;
    arranger self = {batch, model, model->habits, .periods = batch->periods};
    medea_pool *pool = &self.pool;
    self.quotas = medea_pool_take(pool, periods * model->cluster_count, sizeof *self.quotas);
    self.seconds = medea_pool_take(pool, periods, sizeof *self.seconds);
    self.works = medea_pool_take(pool, periods, sizeof *self.works);
    self.totals = medea_pool_take(pool, periods, sizeof *self.totals);
    self.dealt = medea_pool_take(pool, batch->count, sizeof *self.dealt);
    self.gap_ranks = medea_pool_take(pool, batch->count, sizeof *self.gap_ranks);
    self.clusters = medea_pool_take(pool, batch->count, sizeof *self.clusters);
    self.in_alike = medea_pool_take(pool, batch->count, sizeof *self.in_alike);
    const bool has_room = !pool->failed;
    if (has_room) {
        medea_random stream;
        plan_periods(&self);
        set_times(&self, start, seconds,
                  medea_random_start(&stream, batch->seed,
                                     medea_batch_stream_number(batch, MEDEA_BATCH_GAPS)));
        gsl_rng *random = medea_random_start(&stream, batch->seed,
                                             medea_batch_stream_number(batch, MEDEA_BATCH_RUNS));
        divide_into_runs(&self, random);
        give_jobs(&self, random);
        for (size_t i = 0; i < MEDEA_COUNT(piece_passes); i++)
            balance_work(&self, piece_passes[i].length, piece_passes[i].tolerance, random);
        for (size_t i = 0; i < batch->count; i++)
            batch->rows[i] = batch->alike[self.in_alike[i]];
    }
    medea_pool_release(pool);
    return has_room ? medea_job_batch_react(batch, err) : medea_fail_memory(err);
}
