/* Phases: clusters of iterations that spend their time alike. A sample is clustered, and every
 * iteration goes to the nearest centre. */
#include "analysis/cluster/cluster.h"
#include "analysis/dynamics/telling.h"
#include "stats/dynamics/outliers.h"
#include <string.h>

enum { MOST_FEATURES = 8, MOST_SAMPLED = 1000, MOST_PHASES = 6 };

typedef struct {
    const medea_course *course;
    double low, high; /* rarer values are pulled in, so that a stray one is no phase */
} feature;

typedef struct {
    size_t size, first, last, representative;
    double distance, seconds; /* of the representative from the centre; in all */
} phase;

typedef struct {
    medea_review *review;
    feature features[MOST_FEATURES];
    size_t feature_count, count;
    medea_dataset sample;
    medea_clustering clustering;
    phase phases[MOST_PHASES + 1];
} phasing;

static void add_feature(phasing *self, const medea_course *course)
{
    double q[2];
    for (size_t i = 0; i < self->feature_count; i++)
        if (strcmp(self->features[i].course->name, course->name) == 0)
            return;
    medea_rough_quantiles(course->values, course->count, false, (const double[]){0.015, 0.985}, 2,
                          q);
    if (self->feature_count < MOST_FEATURES && q[1] > q[0]) {
        self->features[self->feature_count++] = (feature){course, q[0], q[1]};
        self->count = course->count;
    }
}

/* The series that lead a lasting change. Others would only divide the noise. */
static void choose_features(phasing *self)
{
    const medea_review *review = self->review;
    for (size_t i = 0; i < review->sighting_count; i++) {
        const medea_sighting *sighting = &review->sightings[i];
        const medea_course *course = &review->courses[sighting->course];
        const medea_property_kind kind = sighting->property.kind;
        if (kind != MEDEA_PROPERTY_PEAK && kind != MEDEA_PROPERTY_VARIABILITY &&
            (!review->history || (sighting->lead == i && course->role <= MEDEA_COURSE_WHOLE)))
            add_feature(self, course);
    }
}

static double value_of(const feature *own, size_t index)
{
    const double value = own->course->values[index];
    return value < own->low ? own->low : value > own->high ? own->high : value;
}

static medea_status take_sample(phasing *self, medea_error *err)
{
    const size_t stride = (self->count + MOST_SAMPLED - 1) / MOST_SAMPLED,
                 rows = self->count / stride;
    medea_table *table = medea_table_create("iterations", "");
    self->sample = (medea_dataset){table, .noun = self->review->noun};
    for (size_t i = 0; table && i < self->feature_count; i++)
        medea_table_add_column(table, self->features[i].course->name, MEDEA_REAL, MEDEA_UNIT_NONE);
    if (!table || !medea_table_resize(table, rows))
        return medea_fail_memory(err);
    for (size_t i = 0; i < self->feature_count; i++)
        for (size_t row = 0; row < rows; row++)
            table->columns[i].reals[row] =
                value_of(&self->features[i], row * stride + medea_mix(row) % stride);
    return medea_dataset_choose(&self->sample, NULL, NULL, err);
}

static void assign(phasing *self, size_t index)
{
    const medea_prepared *prepared = &self->clustering.prepared;
    double distances[MOST_PHASES + 1] = {0};
    size_t best = 1;
    for (size_t v = 0; v < prepared->variable_count; v++) {
        const medea_variable *variable = &prepared->variables[v];
        const double value = medea_variable_scale(
            variable,
            value_of(&self->features[variable->column - self->sample.table->columns], index));
        for (size_t k = 1; k <= self->clustering.k; k++) {
            const double offset =
                value - self->clustering.centres[k * prepared->variable_count + v];
            distances[k] += offset * offset;
        }
    }
    for (size_t k = 2; k <= self->clustering.k; k++)
        best = distances[k] < distances[best] ? k : best;
    phase *own = &self->phases[best];
    if (isnan(distances[best]))
        return;
    if (own->size++ == 0)
        *own = (phase){1, index, .distance = INFINITY};
    own->last = index;
    own->seconds += self->review->history ? self->review->courses->values[index] : NAN;
    if (distances[best] < own->distance) {
        own->distance = distances[best];
        own->representative = index;
    }
}

static void report(const phasing *self, medea_table *table, medea_result *result)
{
    const char *noun = self->review->noun;
    const size_t k = self->clustering.k;
    medea_text text = {0};
    for (size_t i = 1; i <= k; i++) {
        const phase *own = &self->phases[i];
        const double mean = own->seconds / (double)own->size;
        MEDEA_ROW(table, medea_integer(i), medea_integer(own->size), medea_integer(own->first),
                  medea_integer(own->last), medea_integer(own->representative), medea_real(mean));
        medea_text_add_separator(&text, i - 1, k);
        medea_text_format(
            &text, "%s like %s %lld", medea_show_number(own->size), noun,
            (long long)medea_course_number(self->features->course, own->representative));
        if (!isnan(mean))
            medea_text_format(&text, " (%s each)", medea_show_seconds(mean));
    }
    if (k > 1)
        medea_finding(result, "The %ss fall into %zu phases: %s.", noun, k,
                      medea_text_string(&text));
    medea_text_release(&text);
}

/* A trend or a long tail can be cut ever finer. Fewer clusters do if they explain most, and the
 * further ones are no clear gain. */
static medea_status cluster(phasing *self, medea_cluster_options options, medea_error *err)
{
    medea_status status = medea_cluster(&self->sample, &options, NULL, &self->clustering, err);
    options.max_k = 0;
    for (options.k = 2; status == MEDEA_OK && options.k < self->clustering.k; options.k++) {
        medea_clustering fewer = {0};
        status = medea_cluster(&self->sample, &options, NULL, &fewer, err);
        const double gain = pow((double)self->clustering.k / (double)options.k, 2);
        if (status == MEDEA_OK && fewer.sse < 0.3 * fewer.total_sse &&
            fewer.sse < 2 * gain * self->clustering.sse) {
            medea_clustering_release(&self->clustering);
            self->clustering = fewer;
        } else {
            medea_clustering_release(&fewer);
        }
    }
    return status;
}

medea_status medea_tell_phases(medea_review *review, uint64_t seed, medea_result *result,
                               medea_error *err)
{
    phasing self = {.review = review};
    medea_table *table = medea_result_table(
        result, "phases", "Phases", MEDEA_SHOW_DETAIL,
        "phase:id iterations:int first:id last:id representative:id seconds:seconds");
    if (!review->is_divided)
        choose_features(&self);
    const bool is_steady = self.feature_count == 0;
    if (is_steady && review->history)
        add_feature(&self, review->courses);
    if (self.feature_count == 0)
        return MEDEA_OK;
    const medea_cluster_options options = {.prepare.scale = review->history ? MEDEA_SCALE_NONE
                                                                            : MEDEA_SCALE_ZSCORE,
                                           .k = is_steady,
                                           .max_k = is_steady ? 0 : MOST_PHASES,
                                           .seed = seed};
    medea_status status = take_sample(&self, err);
    if (status == MEDEA_OK)
        status = cluster(&self, options, err);
    for (size_t i = 0; status == MEDEA_OK && i < self.count; i++)
        assign(&self, i);
    if (status == MEDEA_OK)
        report(&self, table, result);
    medea_clustering_release(&self.clustering);
    medea_dataset_release(&self.sample);
    return status == MEDEA_ERR_DATA ? MEDEA_OK : status; /* too few whole rows to cluster */
}
