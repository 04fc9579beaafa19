#include "trace/spread/gather.h"
#include "base/ranks.h"
#include <stdlib.h>

static bool take_matches(medea_parcel *parcel, medea_matches *lists)
{
    while (medea_parcel_has_more(parcel)) {
        medea_matches *list = &lists[medea_parcel_take_number(parcel)];
        const size_t count = medea_parcel_take_number(parcel);
        if (!medea_reserve(list->items, list->capacity, list->count + count))
            return false;
        medea_parcel_take(parcel, list->items + list->count, count * sizeof *list->items);
        list->count += count;
    }
    return true;
}

medea_status medea_matches_deliver(const medea_run *run, medea_matches *lists, medea_error *err)
{
    for (uint32_t i = 0; i < run->location_count; i++) {
        if (lists[i].count == 0 || medea_is_kept(run, i))
            continue;
        medea_parcel *parcel = medea_ranks_to(medea_keeper(run, i));
        medea_parcel_put_number(parcel, i);
        medea_parcel_put_number(parcel, lists[i].count);
        medea_parcel_put(parcel, lists[i].items, lists[i].count * sizeof *lists[i].items);
        lists[i].count = 0;
    }
    const medea_status status = medea_ranks_exchange(MEDEA_OK, err);
    for (uint32_t rank = 0; status == MEDEA_OK && rank < medea_rank_count(); rank++)
        if (!take_matches(medea_ranks_from(rank), lists))
            return medea_fail_memory(err);
    return status;
}

static void put_found(const medea_run *run, const medea_found_waits *found, medea_parcel *parcel)
{
    MEDEA_PUT(parcel, found->worst_count);
    MEDEA_PUT(parcel, found->worst);
    medea_parcel_put(parcel, found->master_paths,
                     run->callpath_count * sizeof *found->master_paths);
    for (uint32_t i = 0; i < run->location_count; i++) {
        const medea_location_waits *at = &found->locations[i];
        if (!medea_is_kept(run, i))
            continue;
        medea_parcel_put_number(parcel, i);
        MEDEA_PUT(parcel, at->total_count);
        medea_parcel_put(parcel, at->totals, at->total_count * sizeof *at->totals);
    }
}

static bool take_found(const medea_run *run, medea_found_waits *found, medea_parcel *parcel)
{
    medea_found_waits other;
    MEDEA_TAKE(parcel, other.worst_count);
    MEDEA_TAKE(parcel, other.worst);
    for (size_t i = 0; i < other.worst_count; i++)
        medea_rank_wait(found->worst, &found->worst_count, &other.worst[i]);
    for (uint32_t own = 0, masters = 0; own < run->callpath_count; own++) {
        MEDEA_TAKE(parcel, masters);
        if (masters != MEDEA_NONE)
            medea_note_master_path(found, own, masters);
    }
    while (medea_parcel_has_more(parcel)) {
        medea_location_waits *at = &found->locations[medea_parcel_take_number(parcel)];
        MEDEA_TAKE(parcel, at->total_count);
        at->totals = medea_parcel_take_array(parcel, at->total_count, sizeof *at->totals);
        if (!at->totals)
            return false;
    }
    return true;
}

medea_status medea_found_waits_gather(const medea_run *run, medea_found_waits *found,
                                      medea_error *err)
{
    if (medea_rank() > 0)
        put_found(run, found, medea_ranks_to(0));
    const medea_status status = medea_ranks_exchange(MEDEA_OK, err);
    for (uint32_t rank = 1; status == MEDEA_OK && medea_rank() == 0 && rank < medea_rank_count();
         rank++)
        if (!take_found(run, found, medea_ranks_from(rank)))
            return medea_fail_memory(err);
    return status;
}

static void merge_times(void *into, const void *from, size_t size)
{
    double *sums = into;
    const double *others = from;
    for (size_t i = 0; i < size / sizeof *sums; i++)
        sums[i] += others[i];
}

medea_status medea_account_gather(const medea_places *places, medea_account *account,
                                  medea_error *err)
{
    const medea_run *run = places->run;
    for (uint32_t i = 0; i < run->location_count; i++)
        if (medea_is_kept(run, i))
            MEDEA_PUT(medea_ranks_to(0), account->locations[i]);
    const medea_status status = medea_ranks_exchange(MEDEA_OK, err);
    for (uint32_t i = 0; status == MEDEA_OK && medea_rank() == 0 && i < run->location_count; i++)
        MEDEA_TAKE(medea_ranks_from(medea_keeper(run, i)), account->locations[i]);
    return medea_ranks_combine(status, account->places, places->count * sizeof *account->places,
                               merge_times, err);
}

medea_status medea_forks_gather(medea_pieces *pieces, medea_error *err)
{
    for (uint32_t i = 0; medea_rank() > 0 && i < pieces->lane_count; i++) {
        for (size_t j = 0; j < pieces->forks[i].capacity; j++) {
            if (pieces->forks[i].slots[j].used) {
                MEDEA_PUT(medea_ranks_to(0), i);
                MEDEA_PUT(medea_ranks_to(0), pieces->forks[i].slots[j]);
            }
        }
    }
    const medea_status status = medea_ranks_exchange(MEDEA_OK, err);
    for (uint32_t rank = 0; status == MEDEA_OK && rank < medea_rank_count(); rank++) {
        while (medea_parcel_has_more(medea_ranks_from(rank))) {
            uint32_t location = 0;
            medea_map_slot sum;
            MEDEA_TAKE(medea_ranks_from(rank), location);
            MEDEA_TAKE(medea_ranks_from(rank), sum);
            if (!medea_map_insert(&pieces->forks[location], sum.key, sum.value))
                return medea_fail_memory(err);
        }
    }
    return status;
}
