/* Made-up users for the runs of a batch. Each period has as many users, and as many new ones, as in
 * the source. Those who worked lately are the likeliest to return, which makes spells of work. A
 * user keeps to the limits that they have used before. */
#include "analysis/model/jobs/batch.h"
#include "stats/random.h"
#include "stats/summary.h"
#include <gsl/gsl_randist.h>

enum { MOST_CANDIDATES = 64, WORD_BITS = 64 };

/* Each of a period's users needs a run. They are offered about so many, to find one of their limit.
 */
enum { OFFERS = 4 };

/* How likely a run goes to a user who has not used its limit, against one who has. */
static const double new_limit_odds = 0.003;

/* Steps of this size spread evenly over 0 to 1, however few are taken. */
static const double golden_step = 0.6180339887498949;

typedef struct {
    double jobs_left;   /* of the number drawn for them; it only weighs their chances */
    size_t last_period; /* with a job of theirs, from 1; 0 before the first */
    uint64_t limits[MEDEA_MOST_LIMITS / WORD_BITS];
} drawn_user;

typedef struct {
    medea_job_batch *batch;
    const medea_job_habits *habits;
    gsl_rng *random;
    drawn_user *users;
    size_t user_count, capacity;
    double share; /* for the next user's number of jobs */
    double owed;  /* new users for whom earlier periods had no run */
    size_t period;
    uint32_t *cast; /* the period's users; the first `unserved` have no run in it yet */
    size_t cast_count, unserved;
    double *keys, *spare;
} casting;

static double appetite(const drawn_user *user)
{
    return fmax(user->jobs_left, 0) + 0.5;
}

/* Weighted sampling without replacement: the smallest of exponential numbers over the weights. */
static void recall_users(casting *self, size_t wanted)
{
    const size_t count = self->user_count;
    if (wanted == 0)
        return;
    for (size_t i = 0; i < count; i++) {
        const double absence = (double)(self->period - self->users[i].last_period);
        self->spare[i] = self->keys[i] = gsl_ran_exponential(self->random, 1) * absence *
                                         sqrt(absence) / sqrt(appetite(&self->users[i]));
    }
    const double bound = wanted >= count
                             ? INFINITY
                             : medea_select_quantile(self->spare, count,
                                                     ((double)wanted - 0.5) / (double)(count - 1));
    for (size_t i = 0; i < count && self->cast_count < wanted; i++)
        if (self->keys[i] <= bound)
            self->cast[self->cast_count++] = (uint32_t)i;
}

static uint32_t add_user(casting *self)
{
    self->share = fmod(self->share + golden_step, 1);
    self->users[self->user_count].jobs_left =
        medea_marginal_quantile(&self->habits->user_jobs, self->share);
    return (uint32_t)self->user_count++;
}

static void choose_cast(casting *self, const medea_model_period *period, size_t runs)
{
    const double wanted = fmin(fmax(period->users, 1), (double)runs);
    self->owed += period->new_users;
    const double fresh =
        fmin(fmax(fmin(self->owed, (double)runs), wanted - (double)self->user_count),
             (double)(self->capacity - self->user_count));
    self->owed = fmax(0, self->owed - fresh);
    self->cast_count = 0;
    recall_users(self, (size_t)fmax(0, wanted - fresh));
    for (size_t i = 0; i < (size_t)fresh; i++)
        self->cast[self->cast_count++] = add_user(self);
    self->unserved = self->cast_count;
}

/* The index of the limit of the job at `place`, or of the one above it. */
static size_t limit_at(const casting *self, size_t place)
{
    const medea_job_habits *habits = self->habits;
    if (habits->limit_count == 0)
        return 0;
    const double limit = self->batch->columns[habits->limit_column][self->batch->rows[place]];
    return medea_count_below(habits->limits, habits->limit_count - 1, fmax(limit, 0));
}

static bool may_use(const drawn_user *user, size_t limit)
{
    return user->last_period == 0 || (user->limits[limit / WORD_BITS] >> limit % WORD_BITS & 1);
}

/* One of the first `count` of the cast; in a large cast, of a random stretch of them. */
static uint32_t choose_user(const casting *self, size_t count, size_t limit)
{
    const size_t first = (size_t)(gsl_rng_uniform(self->random) * (double)count);
    double total = 0;
    uint32_t chosen = 0;
    for (size_t i = 0; i < MEDEA_MIN(count, (size_t)MOST_CANDIDATES); i++) {
        const uint32_t id = self->cast[(first + i) % count];
        const double weight =
            appetite(&self->users[id]) * (may_use(&self->users[id], limit) ? 1 : new_limit_odds);
        total += weight;
        chosen = gsl_rng_uniform(self->random) * total <= weight ? id : chosen;
    }
    return chosen;
}

static uint32_t user_of_run(const casting *self, size_t place, size_t runs_left)
{
    const size_t limit = limit_at(self, place);
    if (gsl_rng_uniform(self->random) * (double)runs_left < OFFERS * (double)self->unserved) {
        const uint32_t id = choose_user(self, self->unserved, limit);
        if (may_use(&self->users[id], limit) || runs_left <= self->unserved)
            return id;
    }
    const uint32_t before = place > 0 ? self->batch->users[place - 1] : 0;
    if (place > 0 && may_use(&self->users[before], limit) &&
        gsl_rng_uniform(self->random) < self->habits->same_user)
        return before;
    return choose_user(self, self->cast_count, limit);
}

static void serve(casting *self, size_t place, uint32_t id)
{
    drawn_user *user = &self->users[id];
    const size_t limit = limit_at(self, place);
    for (size_t i = 0; user->last_period != self->period && i < self->unserved; i++) {
        if (self->cast[i] == id) {
            self->cast[i] = self->cast[--self->unserved];
            self->cast[self->unserved] = id;
        }
    }
    user->last_period = self->period;
    user->jobs_left--;
    user->limits[limit / WORD_BITS] |= UINT64_C(1) << limit % WORD_BITS;
    self->batch->users[place] = id;
}

static void cast_period(casting *self, size_t index)
{
    const medea_job_batch *batch = self->batch;
    const size_t first = batch->period_starts[index], end = batch->period_starts[index + 1];
    size_t runs = 0;
    for (size_t place = first; place < end; place++)
        runs += batch->starts_run[place];
    self->period = index + 1;
    choose_cast(self, &batch->periods[index], runs);
    for (size_t place = first; place < end; place++)
        serve(self, place,
              batch->starts_run[place] ? user_of_run(self, place, runs--)
                                       : batch->users[place - 1]);
}

medea_status medea_job_batch_cast(medea_job_batch *batch, medea_error *err)
{
    medea_pool pool = {0};
    medea_random random;
    casting self = {batch, batch->model->habits,
                    .random = medea_random_start(
                        &random, batch->seed, medea_batch_stream_number(batch, MEDEA_BATCH_USERS))};
    double most = 1, fresh = 0;
    for (size_t i = 0; i < batch->period_count; i++) {
        most = fmax(most, batch->periods[i].users);
        fresh += batch->periods[i].new_users;
    }
    const size_t earlier = (size_t)fmin(batch->earlier_users, (double)batch->count);
    self.capacity = earlier + (size_t)fmin(most + fresh, (double)batch->count);
    self.share = gsl_rng_uniform(self.random);
    self.users = medea_pool_take(&pool, self.capacity, sizeof *self.users);
    self.cast = medea_pool_take(&pool, self.capacity, sizeof *self.cast);
    self.keys = medea_pool_take(&pool, self.capacity, sizeof *self.keys);
    self.spare = medea_pool_take(&pool, self.capacity, sizeof *self.spare);
    batch->users = medea_pool_take(&batch->pool, batch->count, sizeof *batch->users);
    const bool has_room = !pool.failed && batch->users;
    while (has_room && self.user_count < earlier)
        add_user(&self);
    for (size_t i = 0; has_room && i < batch->period_count; i++)
        cast_period(&self, i);
    medea_pool_release(&pool);
    return has_room ? MEDEA_OK : medea_fail_memory(err);
}
