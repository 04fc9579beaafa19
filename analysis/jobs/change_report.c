/* Whether jobs wait longer than they did, and why, for people. */
#include "analysis/jobs/change.h"

enum { TOLD_GROUPS = 3 };

static const double significance = 0.05;

typedef struct {
    medea_job_difference difference;
    const char *where, *baseline_where; /* "since 2024-03-01", "in new.swf" */
    medea_result *result;
} change_report;

static const char *shift_in_words(const change_report *self, medea_shift_kind kind)
{
    const medea_shift *shift = &self->difference.waits[kind];
    medea_pool *pool = &self->result->pool;
    const char *interval =
        isnan(shift->low)
            ? ""
            : medea_pool_format(pool, " (%s times, 95%% interval %s to %s)",
                                medea_show_roughly(shift->ratio), medea_show_roughly(shift->low),
                                medea_show_roughly(shift->high));
    return medea_pool_format(pool, "%s against %s%s", medea_show_seconds(shift->value),
                             medea_show_seconds(shift->baseline), interval);
}

static void tell_waits(const change_report *self)
{
    const medea_shift *mean = &self->difference.waits[MEDEA_SHIFT_MEAN],
                      *tail = &self->difference.waits[MEDEA_SHIFT_P95];
    const medea_shift *clear = mean->p < significance ? mean : tail->p < significance ? tail : NULL;
    const char *verdict =
        isnan(mean->p)  ? "There are too few jobs to tell whether they wait longer"
        : !clear        ? "Jobs wait neither clearly longer nor clearly less"
        : clear == mean ? (mean->value > mean->baseline ? "Jobs wait longer" : "Jobs wait less")
                        : (tail->value > tail->baseline ? "The longest waits are longer"
                                                        : "The longest waits are shorter");
    medea_lead(self->result, &(medea_lead_facts){.figure = "cdf_wait_time"},
               "%s %s than %s. The mean is %s, and the 95th percentile %s.", verdict, self->where,
               self->baseline_where, shift_in_words(self, MEDEA_SHIFT_MEAN),
               shift_in_words(self, MEDEA_SHIFT_P95));
}

static const char *signed_time(double seconds, medea_pool *pool)
{
    return medea_pool_format(pool, "%s%s", seconds < 0 ? "-" : "+",
                             medea_show_seconds(fabs(seconds)));
}

static void tell_causes(const change_report *self)
{
    const medea_job_difference *found = &self->difference;
    medea_result *result = self->result;
    medea_pool *pool = &result->pool;
    if (!isnan(found->like_ratio))
        medea_lead(
            result, &(medea_lead_facts){0},
            "Of the change of %s in the mean wait, %s is due to another mix of jobs and %s to "
            "like jobs, which wait %s times as long.",
            signed_time(found->mix + found->like_for_like, pool), signed_time(found->mix, pool),
            signed_time(found->like_for_like, pool), medea_show_roughly(found->like_ratio));
    if (!isnan(found->replayed_ratio + found->load + found->baseline_load))
        medea_lead(
            result, &(medea_lead_facts){0},
            "The load is %s against %s. With no change to the machine, the jobs would wait %s "
            "times as long, by a replay of both with EASY backfilling on %s.",
            medea_show_share(found->load), medea_show_share(found->baseline_load),
            medea_show_roughly(found->replayed_ratio),
            medea_show_count(found->processors, "processor"));
}

medea_status medea_jobs_explain_change(const medea_dataset *jobs, const medea_groups *groups,
                                       const char *date, uint64_t seed, medea_result *result,
                                       medea_error *err)
{
    medea_table *table = medea_table_create(
        "mix", "group:text wait_change:seconds mix:seconds like_for_like:seconds mix_share:share "
               "like_for_like_ratio:real replayed_ratio:real load:share baseline_load:share");
    medea_status status = table ? MEDEA_OK : medea_fail_memory(err);
    for (size_t i = 1; status == MEDEA_OK && i < groups->count; i++) {
        const medea_group *group = &groups->items[i];
        change_report self = {
            .where = date ? medea_pool_format(&result->pool, "since %s", date)
                          : medea_pool_format(&result->pool, "in %s", group->name),
            .baseline_where =
                date ? "before" : medea_pool_format(&result->pool, "in %s", groups->items->name),
            .result = result};
        const medea_job_difference *found = &self.difference;
        status = medea_job_difference_of(jobs, group, groups->items, seed, &self.difference, err);
        if (status != MEDEA_OK || found->waited == 0 || found->baseline_waited == 0)
            continue;
        if (i <= TOLD_GROUPS) {
            tell_waits(&self);
            tell_causes(&self);
        }
        const double change = found->mix + found->like_for_like,
                     known = isnan(found->like_ratio) ? NAN : 1;
        MEDEA_ROW(table, medea_string(group->name), medea_real(change),
                  medea_real(known * found->mix), medea_real(known * found->like_for_like),
                  medea_real(change != 0 ? known * found->mix / change : NAN),
                  medea_real(found->like_ratio), medea_real(found->replayed_ratio),
                  medea_real(found->load), medea_real(found->baseline_load));
    }
    if (table)
        medea_result_adopt_table(result, "mix", "Why the mean wait changed", MEDEA_SHOW_DETAIL,
                                 table);
    return status;
}
