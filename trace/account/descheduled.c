#include "trace/account/descheduled.h"

uint32_t medea_descheduled_metric(const medea_run *run)
{
    const uint32_t metric = medea_run_find_metric(run, "descheduled");
    return metric != MEDEA_NONE && run->metrics[metric].kind == MEDEA_METRIC_TOTAL ? metric
                                                                                   : MEDEA_NONE;
}

bool medea_descheduling_add(medea_descheduling *all, const medea_event *reading)
{
    if (!medea_reserve(all->readings, all->capacity, all->count + 1))
        return false;
    all->readings[all->count].time_ns = reading->time_ns;
    all->readings[all->count++].total_ns = 1e9 * reading->value;
    return true;
}

double medea_descheduled_ns(const medea_descheduling *all, medea_span span)
{
    double ns = 0;
    for (size_t i = 1; i < all->count; i++) {
        const int64_t from_ns = all->readings[i - 1].time_ns, to_ns = all->readings[i].time_ns;
        const double gain_ns = all->readings[i].total_ns - all->readings[i - 1].total_ns;
        if (to_ns > from_ns && gain_ns > 0)
            ns += fmin(gain_ns / (double)(to_ns - from_ns), 1) *
                  (double)medea_span_overlap(span, from_ns, to_ns);
    }
    return ns;
}

medea_status medea_descheduled_totals(medea_store *store, const medea_run *run, medea_table **out,
                                      medea_error *err)
{
    const medea_value values[] = {medea_integer(run->id), medea_integer(run->location_count)};
    return medea_store_execute(store,
                               "SELECT location, descheduled FROM medea_thread_usage WHERE run_id "
                               "= ?1 AND location BETWEEN 0 AND ?2 - 1 AND descheduled >= 0",
                               values, MEDEA_COUNT(values), out, err);
}
