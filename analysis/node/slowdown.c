#include "analysis/node/slowdown.h"
#include "base/sort.h"

/* An iteration is slow beside the lower quartile, which holds even if most of the run is slow. */
static const double usual_quantile = 0.25, slow_factor = 1.3;
static const double least_loss = 0.03; /* of the loop's time */

/* A rate or a count must also change by this factor, since its step knows nothing of the machine.
 */
static const double least_factor = 1.3;

static double length_of(medea_period period)
{
    return period.to - period.from;
}

static void split(medea_slowdown *self, const medea_period *iterations, size_t count, double limit)
{
    double longest = 0;
    for (size_t i = 0, first = 0; i < count; i++) {
        const double seconds = length_of(iterations[i]);
        if (!(seconds > limit)) {
            self->usual[self->usual_count++] = iterations[i];
            self->usual_seconds += seconds;
            first = i + 1;
            continue;
        }
        self->slow[self->slow_count++] = iterations[i];
        self->slow_seconds += seconds;
        if (iterations[i].to - iterations[first].from > longest) {
            longest = iterations[i].to - iterations[first].from;
            self->first_slow = first;
            self->last_slow = i;
        }
    }
    const double all = self->usual_seconds + self->slow_seconds;
    self->usual_seconds /= (double)self->usual_count;
    self->slow_seconds /= (double)self->slow_count;
    if (!((self->slow_seconds - self->usual_seconds) * (double)self->slow_count >=
          least_loss * all))
        self->slow_count = 0;
}

static medea_gauge_contrast contrast(const medea_slowdown *self, const medea_gauge *gauge)
{
    const double slow = medea_gauge_mean(gauge, self->slow, self->slow_count);
    const double usual = medea_gauge_mean(gauge, self->usual, self->usual_count);
    const double steps = fabs(slow - usual) / gauge->step;
    const bool matters = steps >= 1 && (gauge->unit[0] == '%' ||
                                        fmax(slow, usual) >= least_factor * fmin(slow, usual));
    return (medea_gauge_contrast){gauge, slow, usual, matters ? steps : 0};
}

/* What became saturated says most, then what rose. A single core says less than the whole. */
static double weight_of(const medea_gauge_contrast *contrast)
{
    const medea_gauge *gauge = contrast->gauge;
    const bool is_core = gauge->entity && strcmp(gauge->resource, "CPU") == 0;
    if (contrast->size == 0)
        return 0;
    return (is_core ? 1 : 4) * (contrast->slow >= gauge->ceiling   ? 3
                                : contrast->slow > contrast->usual ? 2
                                                                   : 1) +
           contrast->size / (1 + contrast->size);
}

medea_slowdown medea_slowdown_find(const medea_period *iterations, size_t count,
                                   const medea_gauges *gauges, medea_pool *pool)
{
    medea_slowdown self = {.slow = medea_pool_take(pool, count, sizeof(medea_period)),
                           .usual = medea_pool_take(pool, count, sizeof(medea_period)),
                           .contrasts =
                               medea_pool_take(pool, gauges->count, sizeof(medea_gauge_contrast))};
    double *lengths = medea_pool_take(pool, count, sizeof *lengths);
    double *weights = medea_pool_take(pool, gauges->count, sizeof *weights);
    size_t *order = medea_pool_take(pool, gauges->count, sizeof *order);
    medea_gauge_contrast *unordered = medea_pool_take(pool, gauges->count, sizeof *unordered);
    if (pool->failed || count == 0)
        return self;
    for (size_t i = 0; i < count; i++)
        lengths[i] = length_of(iterations[i]);
    medea_sort(lengths, count);
    split(&self, iterations, count, slow_factor * medea_quantile(lengths, count, usual_quantile));
    if (self.slow_count == 0)
        return self;
    for (size_t i = 0; i < gauges->count; i++) {
        unordered[i] = contrast(&self, &gauges->items[i]);
        weights[i] = weight_of(&unordered[i]);
    }
    medea_order_descending(weights, gauges->count, order);
    for (size_t i = 0; i < gauges->count; i++)
        self.contrasts[self.contrast_count++] = unordered[order[i]];
    return self;
}
