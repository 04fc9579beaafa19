/* Which families to try, and which values are censored: the options, read and checked. */
#include "analysis/fit/subject.h"
#include "base/text.h"
#include <string.h>
#include <strings.h>

static const char quick_families[] =
    "exponential,gamma,weibull,lognormal,normal,loglogistic,pareto,uniform,"
    "hyperexponential2,lognormal_mixture2,lognormal_mixture3,discrete";

static const char default_families[] =
    "exponential,gamma,weibull,lognormal,normal,loglogistic,pareto,erlang,uniform,"
    "hyperexponential2,lognormal_mixture2,hyperexponential,lognormal_mixture,hypererlang,"
    "poisson,geometric,negative_binomial,discrete";

static medea_status refuse_family(const char *name, medea_error *err)
{
    medea_text known = {0};
    const medea_family *family;
    for (size_t i = 0; (family = medea_family_at(i)) != NULL; i++)
        medea_text_format(&known, "%s%s, ", family->name, family->mixes ? "[N]" : "");
    medea_error_set(err, "there is no family '%.60s'; there are %sand discrete (N from 2 to %d)",
                    name, medea_text_string(&known), MEDEA_MAX_COMPONENTS);
    medea_text_release(&known);
    return MEDEA_ERR_USAGE;
}

static medea_status add_named(medea_candidates *list, const char *name, medea_error *err)
{
    medea_candidate candidate;
    if (strcasecmp(name, "discrete") == 0) {
        list->discrete = true;
        return MEDEA_OK;
    }
    if (!medea_candidate_named(name, &candidate))
        return refuse_family(name, err);
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].family == candidate.family &&
            list->items[i].components == candidate.components)
            return MEDEA_OK;
    list->items[list->count++] = candidate; /* there are fewer names than room */
    return MEDEA_OK;
}

medea_status medea_candidates_read(const char *list, bool quick, medea_candidates *out,
                                   medea_error *err)
{
    medea_pool pool = {0};
    size_t count;
    const char *usual = quick ? quick_families : default_families;
    const char **names = medea_split(&pool, list ? list : usual, ',', &count);
    medea_status status = pool.failed ? medea_fail_memory(err)
                          : count     ? MEDEA_OK
                                      : refuse_family("", err);
    *out = (medea_candidates){.named = list != NULL};
    for (size_t i = 0; i < count && status == MEDEA_OK; i++)
        status = add_named(out, names[i], err);
    medea_pool_release(&pool);
    return status;
}

static medea_status check_flags(const medea_table *table, const medea_column *flags,
                                medea_error *err)
{
    for (size_t row = 0; row < table->row_count; row++) {
        const medea_value value = medea_column_value(flags, row);
        medea_label buffer;
        if (value.type != MEDEA_NULL && medea_flag_value(value) < 0)
            return medea_fail(err, MEDEA_ERR_DATA,
                              "%s: column '%s' must say whether a value is censored by 1 or 0, "
                              "true or false, or yes or no; row %zu has '%.60s'",
                              table->name, flags->name, row + 1, medea_value_text(value, &buffer));
    }
    return MEDEA_OK;
}

int medea_flag_value(medea_value value)
{
    static const char *const words[] = {"0", "1", "false", "true", "no", "yes", "f", "t", "n", "y"};
    for (size_t i = 0; value.type == MEDEA_TEXT && i < MEDEA_COUNT(words); i++)
        if (strcasecmp(value.text, words[i]) == 0)
            return (int)(i % 2);
    const double number = medea_value_number(value);
    return number == 0 ? 0 : number == 1 ? 1 : -1;
}

medea_status medea_censoring_find(const medea_dataset *data, const medea_fit_options *options,
                                  medea_censoring *out, medea_error *err)
{
    medea_column *flags = NULL, *limits = NULL;
    double level = NAN;
    medea_status status = MEDEA_OK;
    if (options->censored)
        status = medea_dataset_column(data, options->censored, &flags, err);
    if (status == MEDEA_OK && flags)
        status = check_flags(data->table, flags, err);
    if (status == MEDEA_OK && options->limit &&
        !medea_parse_real(options->limit, strlen(options->limit), &level))
        status = medea_dataset_column(data, options->limit, &limits, err);
    if (status == MEDEA_OK && limits && limits->type == MEDEA_TEXT)
        status = medea_fail(err, MEDEA_ERR_DATA, "%s: column '%s' holds text, not limits",
                            data->table->name, limits->name);
    *out = (medea_censoring){flags, limits, level};
    return status;
}
