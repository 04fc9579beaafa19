#include "stats/repetitions.h"
#include <gsl/gsl_cdf.h>

/* Welford's update. */
void medea_repeated_add(medea_repeated *values, double value)
{
    const double earlier = (double)values->count++;
    if (earlier == 0) {
        values->mean = value;
        return;
    }
    const double step = value - values->mean;
    const double squares = earlier > 1 ? values->variance * (earlier - 1) : 0;
    values->mean += step / (earlier + 1);
    values->variance = (squares + step * (value - values->mean)) / earlier;
}

double medea_repeated_margin(medea_repeated values)
{
    if (values.count < 2)
        return NAN;
    return gsl_cdf_tdist_Qinv(0.025, (double)(values.count - 1)) *
           sqrt(values.variance / (double)values.count);
}

static double relative_variance(medea_repeated values)
{
    return values.variance / (values.mean * values.mean);
}

/* The variance of log(mean) is about variance / (count mean^2). */
medea_repeated_ratio medea_repeated_compare(medea_repeated values, medea_repeated baseline)
{
    medea_repeated_ratio out = {baseline.mean > 0 ? values.mean / baseline.mean : NAN, NAN, NAN,
                                NAN};
    if (!(out.ratio > 0) || values.count + baseline.count < 3)
        return out;
    const double count = (double)values.count, baseline_count = (double)baseline.count;
    const double first = relative_variance(values.count > 1 ? values : baseline) / count;
    const double second =
        relative_variance(baseline.count > 1 ? baseline : values) / baseline_count;
    const double error = sqrt(first + second);
    if (error == 0)
        return (medea_repeated_ratio){out.ratio, out.ratio, out.ratio, out.ratio == 1};
    const double freedom = values.count > 1 && baseline.count > 1
                               ? pow(first + second, 2) / (first * first / (count - 1) +
                                                           second * second / (baseline_count - 1))
                               : count + baseline_count - 2;
    const double spread = exp(gsl_cdf_tdist_Qinv(0.025, freedom) * error);
    out.low = out.ratio / spread;
    out.high = out.ratio * spread;
    out.p = 2 * gsl_cdf_tdist_Q(fabs(log(out.ratio)) / error, freedom);
    return out;
}
