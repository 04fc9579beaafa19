/* An exchange first swaps a number with each rank: the size of the parcel, and the sender's state.
 * So every rank learns of a failure, or of ranks that are out of step, at the same exchange. */
#include "base/ranks.h"
#include <omp.h>
#include <stdlib.h>
#include <string.h>

typedef enum { SUMMONING, WORKING, FINISHING, FAILING } phase;

enum {
    PHASE_BITS = 3,
    SENDS_LARGE = 4,
    SIZE_SHIFT = 3,
    SMALL_BYTES = 2048 /* always has room, so that a failure can be told without memory */
};

typedef struct {
    medea_status status;
    medea_error error;
} failure;

static struct {
    const medea_transport *transport;
    medea_parcel *out, *in, to_all;
    const medea_parcel **sent;
    uint64_t *said, *heard;
    uint8_t *small; /* SMALL_BYTES for each rank; an `in` parcel with capacity has its own */
    bool at_work, is_broken, had_job;
    failure broken;
    const char *why_alone;
    medea_pool pool;
} ranks;

bool medea_ranks_start(const medea_transport *transport)
{
    const size_t count = transport->count;
    ranks.out = medea_pool_take(&ranks.pool, count, sizeof *ranks.out);
    ranks.in = medea_pool_take(&ranks.pool, count, sizeof *ranks.in);
    ranks.sent = medea_pool_take(&ranks.pool, count, sizeof(medea_parcel *));
    ranks.said = medea_pool_take(&ranks.pool, count, sizeof *ranks.said);
    ranks.heard = medea_pool_take(&ranks.pool, count, sizeof *ranks.heard);
    ranks.small = medea_pool_take(&ranks.pool, count, SMALL_BYTES);
    ranks.transport = ranks.pool.failed ? NULL : transport;
    return !ranks.pool.failed;
}

static void empty(medea_parcel *parcel)
{
    if (parcel->capacity > 0)
        free(parcel->data);
    *parcel = (medea_parcel){0};
}

static void empty_outgoing(void)
{
    for (uint32_t rank = 0; rank < medea_rank_count(); rank++)
        empty(&ranks.out[rank]);
    empty(&ranks.to_all);
}

void medea_ranks_discard(void)
{
    for (uint32_t rank = 0; rank < medea_rank_count(); rank++)
        empty(&ranks.in[rank]);
}

void medea_ranks_stop(void)
{
    medea_ranks_discard();
    medea_pool_release(&ranks.pool);
    ranks.transport = NULL;
}

uint32_t medea_rank(void)
{
    return ranks.transport ? ranks.transport->rank : 0;
}

uint32_t medea_rank_count(void)
{
    return ranks.transport ? ranks.transport->count : 1;
}

bool medea_ranks_are_idle(void)
{
    return medea_rank_count() > 1 && medea_rank() == 0 && !ranks.at_work && omp_get_level() == 0;
}

bool medea_ranks_are_at_work(void)
{
    return ranks.at_work;
}

medea_parcel *medea_ranks_to(uint32_t rank)
{
    return &ranks.out[rank];
}

medea_parcel *medea_ranks_to_all(void)
{
    return &ranks.to_all;
}

medea_parcel *medea_ranks_from(uint32_t rank)
{
    return &ranks.in[rank];
}

static medea_status break_off(medea_status status, const char *message, medea_error *err)
{
    ranks.is_broken = true;
    ranks.broken.status = medea_fail(&ranks.broken.error, status, "%s", message);
    return medea_fail(err, status, "%s", ranks.broken.error.message);
}

/* Returns whether any rank sends a large parcel. */
static bool announce(phase now, const medea_parcel *common)
{
    uint64_t flags = now;
    for (uint32_t rank = 0; rank < medea_rank_count(); rank++) {
        ranks.sent[rank] = common ? common : &ranks.out[rank];
        flags |= ranks.sent[rank]->size > SMALL_BYTES ? SENDS_LARGE : 0;
    }
    for (uint32_t rank = 0; rank < medea_rank_count(); rank++)
        ranks.said[rank] = (uint64_t)ranks.sent[rank]->size << SIZE_SHIFT | flags;
    ranks.transport->swap_numbers(ranks.said, ranks.heard);
    for (uint32_t rank = 0; rank < medea_rank_count(); rank++)
        flags |= ranks.heard[rank];
    return flags & SENDS_LARGE;
}

static bool make_room(void)
{
    bool has_room = true;
    medea_ranks_discard();
    for (uint32_t rank = 0; rank < medea_rank_count(); rank++) {
        medea_parcel *in = &ranks.in[rank];
        in->size = ranks.heard[rank] >> SIZE_SHIFT;
        if (in->size > SMALL_BYTES && ranks.sent[rank] == &ranks.out[medea_rank()])
            continue; /* it is moved, not copied */
        in->capacity = in->size > SMALL_BYTES ? in->size : 0;
        in->data = in->capacity ? malloc(in->size) : ranks.small + (size_t)rank * SMALL_BYTES;
        has_room &= in->data != NULL;
    }
    return has_room;
}

static bool all_agree(bool own)
{
    for (uint32_t rank = 0; rank < medea_rank_count(); rank++)
        ranks.said[rank] = own;
    ranks.transport->swap_numbers(ranks.said, ranks.heard);
    for (uint32_t rank = 0; rank < medea_rank_count(); rank++)
        own &= ranks.heard[rank] != 0;
    return own;
}

static void deliver(void)
{
    const uint32_t own = medea_rank();
    ranks.transport->swap_parcels(ranks.sent, ranks.in);
    if (!ranks.in[own].data) {
        ranks.in[own] = ranks.out[own];
        ranks.out[own] = (medea_parcel){0};
    } else if (ranks.in[own].size > 0) {
        memcpy(ranks.in[own].data, ranks.sent[own]->data, ranks.in[own].size);
    }
}

static medea_status swap(phase now, const medea_parcel *common, medea_error *err)
{
    const bool is_large = announce(now, common);
    uint32_t failing = UINT32_MAX;
    bool in_step = true;
    for (uint32_t rank = medea_rank_count(); rank-- > 0;) {
        failing = (ranks.heard[rank] & PHASE_BITS) == FAILING ? rank : failing;
        in_step &= (ranks.heard[rank] & PHASE_BITS) == now;
    }
    const bool has_room = make_room();
    const bool is_possible = !is_large || all_agree(has_room);
    if (is_possible)
        deliver();
    empty_outgoing();
    if (!is_possible)
        return break_off(MEDEA_ERR_NOMEM, "out of memory", err);
    if (failing != UINT32_MAX) {
        failure first;
        MEDEA_TAKE(&ranks.in[failing], first);
        return break_off(first.status, first.error.message, err);
    }
    return in_step ? MEDEA_OK
                   : break_off(MEDEA_ERR_DATA,
                               "the ranks are out of step; do all see the same files?", err);
}

static medea_status swap_failure(medea_status status, medea_error *err)
{
    failure own = {.status = status};
    medea_error_set(&own.error, "%s", err ? err->message : "a rank failed");
    return swap(FAILING, &(medea_parcel){(uint8_t *)&own, .size = sizeof own}, err);
}

static medea_status swap_outgoing(phase now, medea_error *err)
{
    bool failed = ranks.to_all.failed;
    for (uint32_t rank = 0; rank < medea_rank_count(); rank++)
        failed |= ranks.out[rank].failed;
    return failed ? swap_failure(medea_fail_memory(err), err)
                  : swap(now, ranks.to_all.size > 0 ? &ranks.to_all : NULL, err);
}

medea_status medea_ranks_summon(medea_job job, medea_error *err)
{
    const int threads = omp_get_max_threads();
    MEDEA_PUT(&ranks.to_all, threads);
    MEDEA_PUT(&ranks.to_all, job);
    ranks.is_broken = false;
    ranks.at_work = true;
    ranks.had_job |= job != MEDEA_JOB_NONE;
    return swap_outgoing(SUMMONING, err);
}

medea_job medea_ranks_await(void)
{
    while (swap(SUMMONING, NULL, NULL) != MEDEA_OK)
        continue; /* the leader reports it */
    medea_parcel *orders = &ranks.in[0];
    medea_job job = MEDEA_JOB_NONE;
    int threads = 1;
    orders->position = orders->size - sizeof threads - sizeof job;
    MEDEA_TAKE(orders, threads);
    MEDEA_TAKE(orders, job);
    orders->position = 0;
    omp_set_num_threads(threads);
    ranks.is_broken = false;
    ranks.at_work = true;
    return job;
}

medea_status medea_ranks_exchange(medea_status status, medea_error *err)
{
    if (status == MEDEA_OK && ranks.is_broken)
        return medea_fail(err, ranks.broken.status, "%s", ranks.broken.error.message);
    return status == MEDEA_OK ? swap_outgoing(WORKING, err) : status;
}

medea_status medea_ranks_finish(medea_status status, medea_error *err)
{
    if (!ranks.is_broken)
        status = status == MEDEA_OK ? swap(FINISHING, NULL, err) : swap_failure(status, err);
    else if (status == MEDEA_OK)
        status = medea_ranks_exchange(status, err);
    empty_outgoing();
    medea_ranks_discard();
    ranks.at_work = false;
    return status;
}

medea_status medea_ranks_combine(medea_status status, void *bytes, size_t size, medea_merge *merge,
                                 medea_error *err)
{
    medea_parcel_put(medea_ranks_to(0), bytes, size);
    status = medea_ranks_exchange(status, err);
    for (uint32_t rank = 1; status == MEDEA_OK && medea_rank() == 0 && rank < medea_rank_count();
         rank++)
        merge(bytes, ranks.in[rank].data, MEDEA_MIN(size, ranks.in[rank].size));
    if (medea_rank() == 0)
        medea_parcel_put(medea_ranks_to_all(), bytes, size);
    status = medea_ranks_exchange(status, err);
    if (status == MEDEA_OK)
        medea_parcel_take(&ranks.in[0], bytes, size);
    return status;
}

void medea_merge_sums(void *into, const void *from, size_t size)
{
    for (size_t i = 0; i < size / sizeof(uint64_t); i++)
        ((uint64_t *)into)[i] += ((const uint64_t *)from)[i];
}

void medea_merge_least(void *into, const void *from, size_t size)
{
    int64_t *least = into;
    for (size_t i = 0; i < size / sizeof *least; i++)
        least[i] = MEDEA_MIN(least[i], ((const int64_t *)from)[i]);
}

void medea_merge_flags(void *into, const void *from, size_t size)
{
    for (size_t i = 0; i < size / sizeof(bool); i++)
        ((bool *)into)[i] |= ((const bool *)from)[i];
}

void medea_ranks_note_alone(const char *reason)
{
    if (ranks.transport && !ranks.why_alone)
        ranks.why_alone = reason;
}

const char *medea_ranks_why_alone(void)
{
    if (medea_rank_count() == 1)
        return NULL;
    return ranks.why_alone || ranks.had_job ? ranks.why_alone
                                            : "nothing in this command can be divided";
}
