/* Three numbers of a model are set by trial: `repeats` for the autocorrelation of run times, and
 * `restraint` and, if that is not enough, `patience` for the mean wait. The logs that judge the
 * outcome are drawn with other seeds. */
#include "analysis/model/jobs/batch.h"
#include "analysis/model/jobs/traits.h"
#include "base/progress.h"

/* A trial draws about so many jobs in all, in as many logs as that makes. */
enum { TRIAL_JOBS = 240000, MOST_LOGS = 32, LEAST_LOGS = 2, LARGE_LOG = 1000000, MOST_TRIALS = 5 };

/* How far the drawn logs may be from the source. */
static const double allowed_correlation = 0.1, allowed_wait_factor = 1.3;

typedef enum { KNOB_REPEATS, KNOB_RESTRAINT, KNOB_PATIENCE, KNOB_COUNT } model_knob;

typedef struct {
    double settings[KNOB_COUNT]; /* 0 is what was measured */
    medea_job_traits mean;
    size_t measured; /* how many of the traits */
} model_trial;

typedef struct {
    medea_model *model;
    medea_job_batch batches[MOST_LOGS];
    medea_job_traits source, drawn[MOST_LOGS];
    size_t count;
} calibration;

static medea_status measure_batch(medea_job_batch *batch, medea_job_trait last,
                                  medea_job_traits *out, medea_error *err)
{
    const medea_model *model = batch->model;
    const medea_job_habits *habits = model->habits;
    medea_pool pool = {0};
    const size_t count = batch->count;
    medea_status status = batch->rows ? MEDEA_OK : medea_job_batch_draw(batch, err);
    if (status == MEDEA_OK)
        status =
            medea_job_batch_arrange(batch, 0, medea_arrivals_span(model->arrivals, count), err);
    if (status == MEDEA_OK && last >= MEDEA_TRAIT_USERS && habits->has_users)
        status = medea_job_batch_cast(batch, err);
    const medea_job_sequence jobs = {count,
                                     batch->times,
                                     medea_pool_take(&pool, count, sizeof(double)),
                                     medea_pool_take(&pool, count, sizeof(double)),
                                     medea_pool_take(&pool, count, sizeof(double)),
                                     .users = batch->users};
    if (status == MEDEA_OK && pool.failed)
        status = medea_fail_memory(err);
    for (size_t i = 0; status == MEDEA_OK && i < count; i++) {
        const size_t row = batch->rows[i];
        jobs.runs[i] = batch->columns[habits->run_column][row];
        jobs.widths[i] = batch->columns[habits->width_column][row];
        jobs.limits[i] = habits->limit_column == MEDEA_NO_COLUMN
                             ? NAN
                             : batch->columns[habits->limit_column][row];
    }
    if (status == MEDEA_OK)
        status = medea_job_traits_of(&jobs, model->processors, last, out, err);
    medea_pool_release(&pool);
    return status;
}

static medea_status measure_batches(calibration *self, size_t count, medea_job_trait last,
                                    medea_error *err)
{
    medea_status status = medea_progress("trying the model", -1, err);
    if (status != MEDEA_OK)
        return status;
#pragma omp parallel for schedule(dynamic) if (count > 1)
    for (size_t i = 0; i < count; i++) {
        medea_error cause;
        const medea_status own = measure_batch(&self->batches[i], last, &self->drawn[i], &cause);
        if (own == MEDEA_OK)
            continue;
#pragma omp critical
        status = medea_fail(err, own, "%s", cause.message);
    }
    return status;
}

static void apply(medea_job_habits *habits, const double *settings)
{
    habits->repeats = exp(settings[KNOB_REPEATS]);
    habits->restraint = 0 - sinh(settings[KNOB_RESTRAINT]);
    habits->patience = 0 - expm1(settings[KNOB_PATIENCE]);
}

/* One turn of a knob, and the trait that rises with it. */
typedef struct {
    model_knob knob;
    medea_job_trait trait;
    double least, most;
    double slope;   /* of the miss, in a usual log */
    double ignored; /* a miss that is not worth this turn */
    double aim;     /* a miss that ends it: about the noise of a trial */
} knob_turn;

static const knob_turn turns[] = {
    {KNOB_REPEATS, MEDEA_TRAIT_AUTOCORRELATION, -5, 5, 0.12, 0.02, 0.02},
    {KNOB_RESTRAINT, MEDEA_TRAIT_MEAN_WAIT, -2.1, 2.1, 0.4, 0.04, 0.04},
    {KNOB_PATIENCE, MEDEA_TRAIT_MEAN_WAIT, -12, 1.2, 1, 0.12, 0.05},
    {KNOB_REPEATS, MEDEA_TRAIT_AUTOCORRELATION, -5, 5, 0.12, 0.04, 0.02},
    {KNOB_PATIENCE, MEDEA_TRAIT_MEAN_WAIT, -12, 1.2, 1, 0.12, 0.05}};

/* Adding a tenth of a second keeps a log in which nothing waits from pulling a knob to its end. */
static double miss_of(const calibration *self, const model_trial *trial, medea_job_trait trait)
{
    const double drawn = trial->mean.of[trait], source = self->source.of[trait];
    return trait == MEDEA_TRAIT_MEAN_WAIT ? log((drawn + 0.1) / (source + 0.1)) : drawn - source;
}

/* The autocorrelation varies little between logs, so a third of them is enough for it. */
static medea_status measure_trial(calibration *self, model_trial *trial, medea_job_trait last,
                                  medea_error *err)
{
    const size_t count = last == MEDEA_TRAIT_AUTOCORRELATION ? (self->count + 2) / 3 : self->count;
    apply(self->model->habits, trial->settings);
    const medea_status status = measure_batches(self, count, last, err);
    trial->mean = (medea_job_traits){0};
    trial->measured = last + 1;
    for (size_t i = 0; i < count; i++)
        for (size_t trait = 0; trait < MEDEA_TRAIT_COUNT; trait++)
            trial->mean.of[trait] += self->drawn[i].of[trait] / (double)count;
    return status;
}

/* The secant method, kept between what is known to be too low and too high. The best trial wins. */
static medea_status turn_knob(calibration *self, const knob_turn *turn, model_trial *best,
                              medea_error *err)
{
    medea_status status =
        best->measured > turn->trait ? MEDEA_OK : measure_trial(self, best, turn->trait, err);
    model_trial trial = *best;
    double *value = &trial.settings[turn->knob], low = -INFINITY, high = INFINITY;
    double miss = miss_of(self, best, turn->trait), slope = turn->slope;
    for (size_t i = 0;
         status == MEDEA_OK && i < MOST_TRIALS && fabs(miss) > (i ? turn->aim : turn->ignored);
         i++) {
        const double last = *value, last_miss = miss;
        *(miss < 0 ? &low : &high) = last;
        *value = fmin(fmax(last - miss / slope, turn->least), turn->most);
        if (*value == last)
            break;
        if (*value <= low || *value >= high)
            *value = (low + high) / 2;
        status = measure_trial(self, &trial, turn->trait, err);
        miss = miss_of(self, &trial, turn->trait);
        slope = fmax((miss - last_miss) / (*value - last), slope / 3);
        if (fabs(miss) < fabs(miss_of(self, best, turn->trait)) - turn->aim / 4)
            *best = trial;
    }
    return status;
}

static medea_status turn_knobs(calibration *self, bool may_swap, model_trial *best,
                               medea_error *err)
{
    medea_status status = MEDEA_OK;
    for (size_t i = 0; status == MEDEA_OK && i < MEDEA_COUNT(turns); i++)
        if (may_swap || turns[i].knob != KNOB_RESTRAINT)
            status = turn_knob(self, &turns[i], best, err);
    return status;
}

/* The larger of the two misses, each over what a model may be off by. */
static double worst_miss(const calibration *self, const model_trial *trial)
{
    return fmax(fabs(miss_of(self, trial, MEDEA_TRAIT_AUTOCORRELATION)) / allowed_correlation,
                fabs(miss_of(self, trial, MEDEA_TRAIT_MEAN_WAIT)) / log(allowed_wait_factor));
}

/* Restraint sorts jobs by size, which can correlate run times more than `repeats` can undo. */
static medea_status find_settings(calibration *self, model_trial *best, medea_error *err)
{
    medea_status status = turn_knobs(self, true, best, err);
    if (status != MEDEA_OK || best->settings[KNOB_RESTRAINT] == 0 ||
        !(fabs(miss_of(self, best, MEDEA_TRAIT_AUTOCORRELATION)) > allowed_correlation))
        return status;
    model_trial unswapped = {0};
    status = turn_knobs(self, false, &unswapped, err);
    if (status == MEDEA_OK && worst_miss(self, &unswapped) < worst_miss(self, best))
        *best = unswapped;
    return status;
}

static void start_batches(calibration *self, uint64_t seed, size_t round)
{
    const size_t jobs = medea_habits_job_count(self->model);
    for (size_t i = 0; i < self->count; i++) {
        medea_pool_release(&self->batches[i].pool);
        self->batches[i] = (medea_job_batch){
            self->model, medea_mix(seed + 1) + round * MOST_LOGS + i, .count = jobs};
    }
}

medea_status medea_habits_calibrate(medea_model *model, const medea_job_sequence *jobs,
                                    uint64_t seed, medea_result *result, medea_error *err)
{
    calibration *self = medea_pool_take(&result->pool, 1, sizeof *self);
    if (!self)
        return medea_fail_memory(err);
    self->model = model;
    self->count = jobs->count > LARGE_LOG
                      ? 1
                      : MEDEA_MAX(LEAST_LOGS, MEDEA_MIN(TRIAL_JOBS / jobs->count, MOST_LOGS));
    medea_status status =
        medea_job_traits_of(jobs, model->processors, MEDEA_TRAIT_COUNT, &self->source, err);
    start_batches(self, seed, 0);
    model_trial best = {0};
    if (status == MEDEA_OK)
        status = find_settings(self, &best, err);
    apply(model->habits, best.settings);
    start_batches(self, seed, 1);
    if (status == MEDEA_OK)
        status = measure_batches(self, self->count, MEDEA_TRAIT_COUNT, err);
    if (status == MEDEA_OK)
        medea_job_traits_report(model, &self->source, self->drawn, self->count, result);
    for (size_t i = 0; i < self->count; i++)
        medea_pool_release(&self->batches[i].pool);
    return status;
}
