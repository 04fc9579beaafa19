/* Allocation of variation in a full factorial design, on the logarithm of time, where factors that
 * multiply do not interact. With unequal repetitions it is the analysis of unweighted means. */
#include "analysis/series/series.h"
#include "base/sort.h"
#include "base/text.h"
#include <gsl/gsl_cdf.h>

enum { MOST_NAMED = 4, MOST_BARS = 12 };

typedef struct {
    const medea_grid *grid;
    double *means;   /* by configuration, less their own mean */
    double *squares; /* by set of factors; the empty set stands for the noise */
    double total, noise_freedom;
    double repetitions; /* their harmonic mean */
    medea_pool pool;
} design;

static void read_times(design *self, const medea_lineup *lineup)
{
    const size_t count = self->grid->side_count;
    double centre = 0, inverses = 0;
    for (size_t side = 0; side < count; side++) {
        medea_repeated logs = MEDEA_NO_REPETITIONS;
        for (size_t i = 0; i < lineup->sides[side].count; i++)
            medea_repeated_add(&logs, log(medea_breakdown_value(&lineup->views[MEDEA_LINEUP_TOTAL],
                                                                lineup->sides[side].first + i, 0)));
        self->means[side] = logs.mean;
        centre += logs.mean / (double)count;
        inverses += 1 / (double)logs.count;
        self->squares[0] += logs.count > 1 ? logs.variance * (double)(logs.count - 1) : 0;
        self->noise_freedom += (double)(logs.count - 1);
    }
    for (size_t side = 0; side < count; side++)
        self->means[side] -= centre;
    self->repetitions = (double)count / inverses;
}

/* A set's own squares are those of its marginal means, less those of every smaller set in it. */
static void allocate(design *self)
{
    const size_t count = self->grid->side_count;
    uint32_t *groups = medea_pool_take(&self->pool, count, sizeof *groups);
    double *sums = medea_pool_take(&self->pool, count, sizeof *sums);
    self->total = self->squares[0];
    for (unsigned set = 1; !self->pool.failed && set <= medea_grid_all(self->grid); set++) {
        const size_t group_count = medea_grid_group(self->grid, set, groups);
        self->pool.failed |= group_count == 0;
        memset(sums, 0, count * sizeof *sums);
        for (size_t side = 0; side < count; side++)
            sums[groups[side]] += self->means[side];
        double squares = 0;
        for (size_t group = 0; group < group_count; group++)
            squares +=
                self->repetitions * sums[group] * sums[group] * (double)group_count / (double)count;
        for (unsigned part = (set - 1) & set; part; part = (part - 1) & set)
            squares -= self->squares[part];
        self->squares[set] = fmax(squares, 0);
        self->total += self->squares[set];
    }
}

static const char *name_of(design *self, unsigned set)
{
    const char *name = set ? NULL : "(noise)";
    for (size_t i = 0; i < self->grid->factor_count; i++)
        if (set >> i & 1)
            name =
                name ? medea_pool_format(&self->pool, "%s x %s", name, self->grid->factors[i].name)
                     : self->grid->factors[i].name;
    return name;
}

static double p_of(const design *self, unsigned set)
{
    double freedom = 1;
    for (size_t i = 0; i < self->grid->factor_count; i++)
        freedom *= set >> i & 1 ? (double)(self->grid->factors[i].level_count - 1) : 1;
    if (set == 0 || !(self->squares[0] > 0))
        return NAN;
    return gsl_cdf_fdist_Q(self->squares[set] / freedom / (self->squares[0] / self->noise_freedom),
                           freedom, self->noise_freedom);
}

static void present(design *self, const size_t *order, size_t count, medea_result *result)
{
    const char *names[MOST_BARS];
    double shares[MOST_BARS];
    const size_t bars = MEDEA_MIN(count, MOST_BARS);
    size_t named = 0;
    for (size_t i = 0; i < bars; i++) {
        names[i] = name_of(self, (unsigned)order[i]);
        shares[i] = self->squares[order[i]] / self->total;
        named += i < MOST_NAMED && shares[i] >= 0.01;
    }
    medea_text text = {0};
    for (size_t i = 0; i < named; i++) {
        medea_text_add_separator(&text, i, named);
        medea_text_format(
            &text, "%s%s explains %s", order[i] & (order[i] - 1) ? "the interaction " : "",
            order[i] ? names[i] : "noise between repetitions", medea_show_share(shares[i]));
    }
    medea_headline(result, "Of the variation in time, %s.",
                   named ? medea_text_string(&text) : "no factor explains 1%");
    medea_text_release(&text);
    medea_figure *figure = medea_result_figure(
        result,
        &(medea_figure){
            .name = "variation",
            .title = "Shares of the variation in time",
            .caption =
                "A large interaction means that one factor's best level depends on the other's.",
            .x = {"share", MEDEA_UNIT_SHARE, .from_zero = true},
            .y = {.categories = names, .category_count = bars}});
    medea_figure_add(figure, &(medea_layer){MEDEA_MARK_BARS, .count = bars, .y = shares});
    medea_table *table =
        medea_result_table(result, "variation", "Variation of the logarithm of time",
                           MEDEA_SHOW_HEAD, "factor:text share:share p:real");
    for (size_t i = 0; i < count; i++)
        MEDEA_ROW(table, medea_string(name_of(self, (unsigned)order[i])),
                  medea_real(self->squares[order[i]] / self->total),
                  medea_real(p_of(self, (unsigned)order[i])));
}

medea_status medea_series_variation(const medea_grid *grid, const medea_lineup *lineup,
                                    medea_result *result, medea_error *err)
{
    double combinations = 1;
    for (size_t i = 0; i < grid->factor_count; i++)
        combinations *= (double)grid->factors[i].level_count;
    if (combinations > (double)grid->side_count) {
        medea_warn(result,
                   "the factors' shares of the variation need a run of every combination, and "
                   "there are %s of %s; --where can select a full grid",
                   medea_show_number(grid->side_count), medea_show_number(combinations));
        return MEDEA_OK;
    }
    design self = {.grid = grid};
    const size_t sets = medea_grid_all(grid) + 1;
    self.means = medea_pool_take(&self.pool, grid->side_count, sizeof *self.means);
    self.squares = medea_pool_take(&self.pool, sets, sizeof *self.squares);
    size_t *order = medea_pool_take(&self.pool, sets, sizeof *order);
    if (!self.pool.failed) {
        read_times(&self, lineup);
        allocate(&self);
    }
    if (!self.pool.failed && self.total > 1e-20) {
        if (self.noise_freedom == 0)
            self.squares[0] = NAN; /* unknown, and so last */
        medea_order_descending(self.squares, sets, order);
        present(&self, order, sets - (self.noise_freedom == 0), result);
    }
    const bool failed = self.pool.failed;
    medea_pool_release(&self.pool);
    return failed ? medea_fail_memory(err) : MEDEA_OK;
}
