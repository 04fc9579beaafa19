/* Whether a model queues like its source, for people. */
#include "analysis/model/jobs/traits.h"
#include "base/text.h"

/* Past these, a model should not stand in for its log. Waits of under a second tell nothing. */
static const double farthest_wait_factor = 1.3, farthest_autocorrelation = 0.1, least_wait = 1;

static const char *const trait_names[MEDEA_TRAIT_COUNT] = {
    "autocorrelation", "mean_wait", "p95_wait",     "mean_wait_on_larger_machine",
    "users",           "limits",    "reached_limit"};

static void tell_waits(const medea_model *model, const double *source, const double *mean,
                       size_t count, medea_result *result)
{
    const double own = source[MEDEA_TRAIT_MEAN_WAIT], drawn = mean[MEDEA_TRAIT_MEAN_WAIT];
    if (isnan(own + drawn))
        return;
    medea_headline(result,
                   "Replayed with EASY backfilling on %s, jobs wait %s on average in the "
                   "source, and %s in %zu log%s drawn from the model.",
                   medea_show_count(model->processors, "processor"), medea_show_seconds(own),
                   medea_show_seconds(drawn), count, medea_plural(count));
    if (own >= least_wait)
        medea_finding(result,
                      "The model was tuned to that wait. On %s processors, which it was not tuned "
                      "to, they wait %s and %s.",
                      medea_show_number(ceil(MEDEA_LARGER_MACHINE * model->processors)),
                      medea_show_seconds(source[MEDEA_TRAIT_LARGER_MACHINE_WAIT]),
                      medea_show_seconds(mean[MEDEA_TRAIT_LARGER_MACHINE_WAIT]));
    if (fmax(own, drawn) > fmax(farthest_wait_factor * fmin(own, drawn), least_wait))
        medea_warn(result,
                   "drawn logs do not queue like the source: their mean wait is %s against %s",
                   medea_show_seconds(drawn), medea_show_seconds(own));
    medea_result_value(result, "mean_wait", medea_real(own), MEDEA_UNIT_SECONDS);
    medea_result_value(result, "model_mean_wait", medea_real(drawn), MEDEA_UNIT_SECONDS);
}

static void tell_habits(const double *source, const double *mean, medea_result *result)
{
    const medea_job_trait alike = MEDEA_TRAIT_AUTOCORRELATION;
    if (!isnan(source[alike] + mean[alike]))
        medea_finding(result,
                      "A job's log run time correlates with the next one's by %.2f in the source, "
                      "and by %.2f in the drawn logs.",
                      source[alike], mean[alike]);
    if (fabs(source[alike] - mean[alike]) > farthest_autocorrelation)
        medea_warn(result, "jobs follow each other in an order that the model does not keep");
}

void medea_job_traits_report(const medea_model *model, const medea_job_traits *source,
                             const medea_job_traits *drawn, size_t count, medea_result *result)
{
    medea_table *table = medea_result_table(
        result, "queueing", "The source beside drawn logs (waits in seconds)", MEDEA_SHOW_ALL,
        "measure:text source:real model:real least:real most:real");
    double mean[MEDEA_TRAIT_COUNT] = {0};
    for (size_t trait = 0; trait < MEDEA_TRAIT_COUNT; trait++) {
        double least = NAN, most = NAN;
        for (size_t i = 0; i < count; i++) {
            mean[trait] += drawn[i].of[trait];
            least = fmin(least, drawn[i].of[trait]);
            most = fmax(most, drawn[i].of[trait]);
        }
        mean[trait] /= (double)count;
        if (!isnan(source->of[trait]))
            MEDEA_ROW(table, medea_string(trait_names[trait]), medea_real(source->of[trait]),
                      medea_real(mean[trait]), medea_real(least), medea_real(most));
    }
    tell_waits(model, source->of, mean, count, result);
    tell_habits(source->of, mean, result);
}
