/* Keeping runs whose threads lacked cores out of a model, or else saying that they are in it. */
#include "analysis/cores/cores.h"
#include "base/text.h"

enum {
    MOST_NAMED = 3,
    FEWEST_CONFIGURATIONS = 4 /* for a scaling model to do without the others */
};

static bool has_value(const medea_run *run, const medea_fact *parameter)
{
    const char *value = medea_facts_find(&run->parameters, parameter->name);
    return value && strcmp(value, parameter->value) == 0;
}

static size_t count_differences(const medea_run *run, const medea_run *other)
{
    size_t count = 0;
    for (size_t i = 0; i < run->parameters.count; i++)
        count += !has_value(other, &run->parameters.items[i]);
    return count;
}

static bool has_twin(const medea_run *run, const medea_stored_run *others, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (count_differences(run, others[i].run) == 0)
            return true;
    return false;
}

/* The sound runs must still vary each parameter in which this one differs from them. */
static bool is_dispensable(const medea_run *run, const medea_stored_run *sound, size_t count)
{
    size_t configurations = 0;
    for (size_t i = 0; i < count && configurations < FEWEST_CONFIGURATIONS; i++)
        configurations += !has_twin(sound[i].run, sound, i);
    for (size_t k = 0; count > 0 && k < run->parameters.count; k++) {
        const medea_fact *own = &run->parameters.items[k];
        const medea_fact first = {own->name, medea_facts_find(&sound->run->parameters, own->name)};
        bool varies = false;
        for (size_t i = 1; first.value && i < count; i++)
            varies |= !has_value(sound[i].run, &first);
        if (!varies && !has_value(sound->run, own))
            return false;
    }
    return configurations == FEWEST_CONFIGURATIONS;
}

typedef struct {
    const char *names[MOST_NAMED + 1];
    size_t count;
    double worst_share;
} run_list;

static void add_to(run_list *list, const medea_run *run, double share)
{
    if (list->count < MEDEA_COUNT(list->names))
        list->names[list->count] = run->name;
    list->count++;
    list->worst_share = fmax(list->worst_share, share);
}

static void tell(const run_list *dropped, const run_list *kept, medea_result *result)
{
    medea_text text = {0};
    medea_text_add_some(&text, dropped->names, dropped->count, MOST_NAMED);
    if (dropped->count > 0)
        medea_warn(
            result,
            "left out %s, whose threads were ready but had no core for up to %s of their time",
            medea_text_string(&text), medea_show_share(dropped->worst_share));
    medea_text_clear(&text);
    medea_text_add_some(&text, kept->names, kept->count, MOST_NAMED);
    if (kept->count > 0)
        medea_lead(result,
                   &(medea_lead_facts){.remedy = "Record again with a core for each thread.",
                                       .comes_first = true},
                   "The times below are too long and not to be trusted: in %s, threads were ready "
                   "but had no core for up to %s of their time.",
                   medea_text_string(&text), medea_show_share(kept->worst_share));
    medea_text_release(&text);
}

medea_status medea_cores_choose_runs(const medea_stored_run **runs, size_t *count,
                                     bool may_lose_configurations, medea_result *result,
                                     medea_error *err)
{
    medea_stored_run *chosen = medea_pool_take(&result->pool, *count, sizeof *chosen);
    medea_stored_run *sound = medea_pool_take(&result->pool, *count, sizeof *sound);
    double *lost_shares = medea_pool_take(&result->pool, *count, sizeof *lost_shares);
    if (!chosen || !sound || !lost_shares)
        return medea_fail_memory(err);
    size_t sound_count = 0, chosen_count = 0;
    for (size_t i = 0; i < *count; i++) {
        medea_cores cores;
        const medea_status status =
            medea_cores_judge((*runs)[i].store, (*runs)[i].run, &cores, err);
        lost_shares[i] = cores.lost_share;
        medea_cores_release(&cores);
        if (status != MEDEA_OK)
            return status;
        if (lost_shares[i] == 0)
            sound[sound_count++] = (*runs)[i];
    }
    run_list dropped = {0}, kept = {0};
    for (size_t i = 0; i < *count; i++) {
        const medea_run *run = (*runs)[i].run;
        const bool is_dropped =
            lost_shares[i] > 0 &&
            (has_twin(run, sound, sound_count) ||
             (may_lose_configurations && is_dispensable(run, sound, sound_count)));
        if (lost_shares[i] > 0)
            add_to(is_dropped ? &dropped : &kept, run, lost_shares[i]);
        if (!is_dropped)
            chosen[chosen_count++] = (*runs)[i];
    }
    tell(&dropped, &kept, result);
    *runs = chosen;
    *count = chosen_count;
    return MEDEA_OK;
}
