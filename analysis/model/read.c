/* Reading a model, which people may have edited. The first fault is kept, with its place; after it
 * every step yields something harmless, so that only the end needs a check. */
#include "analysis/json.h"
#include "analysis/model/model.h"
#include "analysis/model/parts/habits.h"
#include "stats/fit/copula.h"
#include <float.h>
#include <string.h>
#include <yajl/yajl_tree.h>

#define SHARE_SLACK 1e-3 /* shares are rounded in the file */

typedef struct {
    medea_model *model;
    char place[160]; /* "cluster 2, run_time: ", or "" */
    bool failed;
    medea_error *err;
} reader;

static void demand(reader *self, bool holds, const char *key, const char *wanted)
{
    if (!holds && !self->failed)
        medea_error_set(self->err, "the model is damaged: %s\"%.60s\" must %s", self->place, key,
                        wanted);
    self->failed |= !holds;
}

static const char *string_of(yajl_val value)
{
    return YAJL_IS_STRING(value) ? value->u.string : NULL;
}

static size_t length_of(yajl_val value)
{
    return YAJL_IS_ARRAY(value) ? value->u.array.len : 0;
}

static yajl_val item(yajl_val array, size_t index)
{
    return index < length_of(array) ? array->u.array.values[index] : NULL;
}

static double number_of(yajl_val value)
{
    double number = NAN;
    if (YAJL_IS_NUMBER(value))
        medea_parse_real(value->u.number.r, strlen(value->u.number.r), &number);
    return number;
}

typedef struct {
    double low, high;
    const char *wanted;
} range;

static const range any = {-DBL_MAX, DBL_MAX, "be a number"},
                   positive = {DBL_MIN, DBL_MAX, "be a number above 0"},
                   from_zero = {0, DBL_MAX, "be a number from 0 up"},
                   share = {0, 1, "be a number from 0 to 1"};

static double number_in(reader *self, yajl_val value, const char *key, range allowed)
{
    const double number = number_of(value);
    demand(self, number >= allowed.low && number <= allowed.high, key, allowed.wanted);
    return number;
}

static double number_at(reader *self, yajl_val object, const char *key, range allowed)
{
    return number_in(self, medea_json_member(object, key), key, allowed);
}

static double optional_number(reader *self, yajl_val object, const char *key, range allowed,
                              double otherwise)
{
    return medea_json_member(object, key) ? number_at(self, object, key, allowed) : otherwise;
}

static size_t read_knots(reader *self, yajl_val object, const char *key, medea_knot *out,
                         size_t most)
{
    yajl_val pairs = medea_json_member(object, key);
    const size_t count = MEDEA_MIN(length_of(pairs), most);
    demand(self, !pairs || YAJL_IS_ARRAY(pairs), key, "be a list");
    demand(self, length_of(pairs) <= most, key, "be a shorter list");
    for (size_t i = 0; i < count; i++) {
        yajl_val pair = item(pairs, i);
        out[i] = (medea_knot){number_of(item(pair, 0)), number_of(item(pair, 1))};
        demand(self,
               length_of(pair) == 2 && !isnan(out[i].value) && out[i].share >= 0 &&
                   out[i].share <= 1,
               key, "hold pairs of a value and a share from 0 to 1");
        demand(self, i == 0 || out[i].value >= out[i - 1].value, key, "be in ascending order");
    }
    return count;
}

static void read_family(reader *self, yajl_val object, medea_marginal *out)
{
    const char *name = string_of(medea_json_member(object, "family"));
    medea_candidate candidate = {0};
    demand(self,
           name && medea_candidate_named(name, &candidate) &&
               (!candidate.family->mixes || candidate.components > 0),
           "family", "name a family, and a mixture's number of parts");
    out->min = number_at(self, object, "min", any);
    out->max = number_at(self, object, "max", any);
    if (self->failed)
        return;
    out->rest =
        (medea_distribution){candidate.family, .components = MEDEA_MAX(candidate.components, 1)};
    for (size_t i = 0; i < medea_parameter_count(&out->rest); i++)
        medea_parameter_set(&out->rest, i,
                            number_at(self, medea_json_member(object, "parameters"),
                                      medea_parameter_name(&out->rest, i).text, any));
    demand(self, medea_distribution_prepare(&out->rest), "parameters", "be in the family's range");
}

static void read_quantiles(reader *self, yajl_val object, medea_marginal *out)
{
    const size_t count = out->knot_count =
        read_knots(self, object, "quantiles", out->knots, MEDEA_MOST_KNOTS);
    bool rises = count == 0 || (out->knots[0].share == 0 && out->knots[count - 1].share == 1);
    for (size_t i = 1; i < count; i++)
        rises &= out->knots[i].share > out->knots[i - 1].share;
    demand(self, rises, "quantiles", "have shares that rise from 0 to 1");
}

static void read_marginal(reader *self, yajl_val object, const char *key, medea_marginal *out)
{
    demand(self, YAJL_IS_OBJECT(object), key, "have a marginal");
    out->missing = optional_number(self, object, "missing", share, 0);
    out->atom_count = read_knots(self, object, "values", out->atoms, MEDEA_MOST_ATOMS);
    if (medea_json_member(object, "family"))
        read_family(self, object, out);
    else
        read_quantiles(self, object, out);
    if (self->failed)
        return;
    demand(self, medea_marginal_prepare(out), "family", "have some probability from min to max");
    double total = out->rest_share;
    for (size_t i = 0; i < out->atom_count; i++)
        total += out->atoms[i].share;
    demand(self, fabs(total - 1) <= SHARE_SLACK || out->missing == 1, "values",
           "have shares that add up to 1, or to less beside a family or quantiles");
}

static void read_column(reader *self, yajl_val object, size_t index)
{
    medea_model *model = self->model;
    medea_model_column *column = &model->columns[index];
    const char *name = string_of(medea_json_member(object, "name")),
               *unit = string_of(medea_json_member(object, "unit"));
    yajl_val factors = medea_json_member(object, "per");
    snprintf(self->place, sizeof self->place, "column %zu: ", index + 1);
    demand(self, name && medea_model_find(model, name) == MEDEA_NO_COLUMN, "name",
           "be a text that no other column has");
    column->name = medea_pool_text(&model->pool, name ? name : "");
    column->unit = medea_unit_named(unit ? unit : "");
    column->step = optional_number(self, object, "step", from_zero, 0);
    column->factor_count = MEDEA_MIN(length_of(factors), (size_t)MEDEA_MOST_FACTORS);
    bool known =
        !factors || (column->factor_count > 0 && column->factor_count == length_of(factors));
    for (size_t i = 0; i < column->factor_count; i++) {
        const char *factor = string_of(item(factors, i));
        column->factors[i] = factor ? medea_model_find(model, factor) : MEDEA_NO_COLUMN;
        known &= column->factors[i] < index;
    }
    demand(self, known, "per", "list one or two earlier columns");
}

static void read_correlations(reader *self, yajl_val rows, size_t width, double *matrix)
{
    static const range entry = {-1, 1, "have a row and a column for each column, from -1 to 1"};
    demand(self, length_of(rows) == width, "correlation", entry.wanted);
    for (size_t i = 0; i < width; i++) {
        demand(self, length_of(item(rows, i)) == width, "correlation", entry.wanted);
        for (size_t j = 0; j < width; j++)
            matrix[i * width + j] = number_in(self, item(item(rows, i), j), "correlation", entry);
        for (size_t j = 0; j <= i; j++)
            demand(self, matrix[i * width + j] == (i == j ? 1 : matrix[j * width + i]),
                   "correlation", "be symmetric, with 1 on its diagonal");
    }
}

static void read_cluster(reader *self, yajl_val object, size_t index)
{
    const medea_model *model = self->model;
    medea_model_cluster *cluster = &model->clusters[index];
    for (size_t c = 0; c < model->column_count; c++) {
        const char *name = model->columns[c].name;
        snprintf(self->place, sizeof self->place, "cluster %zu, %.60s: ", index + 1, name);
        read_marginal(self, medea_json_member(medea_json_member(object, "marginals"), name), name,
                      &cluster->marginals[c]);
    }
    snprintf(self->place, sizeof self->place, "cluster %zu: ", index + 1);
    cluster->weight = number_at(self, object, "weight", share);
    read_correlations(self, medea_json_member(object, "correlation"), model->column_count,
                      cluster->correlations);
    if (!self->failed)
        self->failed = medea_copula_factor(cluster->correlations, model->column_count,
                                           cluster->factor, self->err) != MEDEA_OK;
}

static void read_cycle(reader *self, yajl_val days, medea_arrivals *out)
{
    static const range speed = {0, 1e9, "list 24 numbers from 0 up"};
    double total = 0;
    for (size_t day = 0; day < MEDEA_WEEK_DAYS; day++) {
        yajl_val hours = medea_json_member(days, medea_day_names[day]);
        demand(self, length_of(hours) == MEDEA_DAY_HOURS, medea_day_names[day], speed.wanted);
        for (size_t hour = 0; hour < MEDEA_DAY_HOURS; hour++)
            total += out->cycle[day * MEDEA_DAY_HOURS + hour] =
                number_in(self, item(hours, hour), medea_day_names[day], speed);
    }
    demand(self, total > 0, "cycle", "have an hour above 0");
    medea_arrivals_prepare(out);
}

static void read_arrivals(reader *self, yajl_val object)
{
    static const range in_week = {0, 604800, "be a second of the week, from 0 to 604800"};
    medea_pool *pool = &self->model->pool;
    medea_arrivals *out = self->model->arrivals = medea_pool_take(pool, 1, sizeof *out);
    if (!out)
        return;
    snprintf(self->place, sizeof self->place, "arrivals: ");
    out->per_hour = number_at(self, object, "per_hour", positive);
    out->start = optional_number(self, object, "start", in_week, 0);
    out->unix_start = optional_number(self, object, "unix_start", any, NAN);
    out->time_zone = medea_pool_text(pool, string_of(medea_json_member(object, "time_zone")));
    read_cycle(self, medea_json_member(object, "cycle"), out);
    read_marginal(self, medea_json_member(object, "gaps"), "gaps", &out->gaps);
    demand(self,
           !self->failed && out->gaps.missing == 0 && medea_marginal_quantile(&out->gaps, 0) >= 0,
           "gaps", "be neither missing nor negative");
}

static void read_cluster_habits(reader *self, yajl_val object, medea_cluster_habits *out)
{
    static const range length = {1, 1e9, "be a number from 1 to 1e9"},
                       spread = {0, 100, "be a number from 0 to 100"},
                       odds = {0, 1e9, "list 24 numbers from 0 up"};
    yajl_val hours = medea_json_member(object, "hours");
    out->run_length = optional_number(self, object, "run_length", length, 1);
    out->spread = optional_number(self, object, "spread", spread, 0);
    out->reached = optional_number(self, object, "reached", share, 0);
    demand(self, !hours || length_of(hours) == MEDEA_DAY_HOURS, "hours", odds.wanted);
    for (size_t hour = 0; hour < MEDEA_DAY_HOURS; hour++)
        out->hours[hour] = hours ? number_in(self, item(hours, hour), "hours", odds) : 1;
}

/* Returns its number of jobs. */
static double read_period(reader *self, yajl_val row, medea_model_period *out)
{
    static const range hours = {0, 1e15, "be a number from 0 up"},
                       users = {0, MEDEA_MOST_PERIOD_USERS, "be a number from 0 to 1,000,000"},
                       jobs = {0, 1e9, "list a number from 0 up for each cluster"};
    double total = 0;
    out->seconds = MEDEA_HOUR_SECONDS * number_in(self, item(row, 0), "hours", hours);
    out->work = MEDEA_HOUR_SECONDS * number_in(self, item(row, 1), "processor hours", hours);
    out->users = floor(number_in(self, item(row, 2), "users", users));
    out->new_users = floor(number_in(self, item(row, 3), "new users", users));
    demand(self, length_of(item(row, 4)) == self->model->cluster_count, "jobs", jobs.wanted);
    for (size_t k = 0; k < self->model->cluster_count; k++)
        total += out->jobs[k] = floor(number_in(self, item(item(row, 4), k), "jobs", jobs));
    demand(self, total > 0, "jobs", "not all be 0");
    return total;
}

static void read_limits(reader *self, yajl_val limits, medea_job_habits *out)
{
    static const range limit = {DBL_MIN, 1e15, "list up to 256 rising numbers above 0"};
    demand(self, !limits || (YAJL_IS_ARRAY(limits) && length_of(limits) <= MEDEA_MOST_LIMITS),
           "limits", limit.wanted);
    demand(self, length_of(limits) == 0 || out->limit_column != MEDEA_NO_COLUMN, "limits",
           "go with a column requested_time");
    out->limit_count = self->failed ? 0 : length_of(limits);
    for (size_t i = 0; i < out->limit_count; i++) {
        out->limits[i] = number_in(self, item(limits, i), "limits", limit);
        demand(self, i == 0 || out->limits[i] > out->limits[i - 1], "limits", limit.wanted);
    }
}

static void read_habits(reader *self, yajl_val object, yajl_val clusters)
{
    static const range repeats = {0, 1e6, "be a number from 0 to 1e6"},
                       restraint = {-100, 100, "be a number from -100 to 100"},
                       patience = {-100, 1, "be a number from -100 to 1"};
    medea_model *model = self->model;
    yajl_val periods = medea_json_member(object, "periods");
    const size_t count = length_of(periods);
    demand(self, count > 0 && count <= MEDEA_MOST_PERIODS, "periods", "list 1 to 20,000");
    if (self->failed || !medea_habits_create(model, count))
        return;
    medea_job_habits *out = model->habits;
    demand(self,
           model->arrivals && !isnan(model->processors) && out->run_column != MEDEA_NO_COLUMN &&
               out->width_column != MEDEA_NO_COLUMN,
           "jobs", "go with arrivals, processors, and the columns run_time and processors");
    snprintf(self->place, sizeof self->place, "jobs: ");
    out->repeats = optional_number(self, object, "repeats", repeats, 1);
    out->restraint = optional_number(self, object, "restraint", restraint, 0);
    out->patience = optional_number(self, object, "patience", patience, 0);
    out->haste = optional_number(self, object, "haste", share, 0);
    out->overrun = optional_number(self, object, "overrun", from_zero, 0);
    out->same_user = optional_number(self, object, "same_user", share, 0);
    read_limits(self, medea_json_member(object, "limits"), out);
    out->has_users = medea_json_member(object, "user_jobs") != NULL;
    if (out->has_users)
        read_marginal(self, medea_json_member(object, "user_jobs"), "user_jobs", &out->user_jobs);
    double jobs = 0;
    for (size_t i = 0; i < count; i++) {
        snprintf(self->place, sizeof self->place, "period %zu: ", i + 1);
        jobs += read_period(self, item(periods, i), &out->periods[i]);
        demand(self, jobs <= 1e9, "jobs", "add up to at most 1e9 over the periods");
    }
    for (size_t k = 0; k < model->cluster_count; k++) {
        snprintf(self->place, sizeof self->place, "cluster %zu: ", k + 1);
        read_cluster_habits(self, item(clusters, k), &out->clusters[k]);
    }
}

static void read_parts(reader *self, yajl_val root, double version)
{
    medea_model *model = self->model;
    const char *source = string_of(medea_json_member(root, "source"));
    model->source = medea_pool_text(&model->pool, source ? source : "a workload");
    model->rows = (size_t)fmax(0, fmin(1e15, optional_number(self, root, "rows", from_zero, 0)));
    model->processors = optional_number(self, root, "processors", positive, NAN);
    for (size_t c = 0; c < model->column_count; c++)
        read_column(self, item(medea_json_member(root, "columns"), c), c);
    if (medea_json_member(root, "arrivals"))
        read_arrivals(self, medea_json_member(root, "arrivals"));
    double total = 0;
    for (size_t k = 0; k < model->cluster_count; k++) {
        read_cluster(self, item(medea_json_member(root, "clusters"), k), k);
        total += model->clusters[k].weight;
    }
    self->place[0] = '\0';
    demand(self, total > 0, "weight", "be above 0 in some cluster");
    if (version >= 2 && medea_json_member(root, "jobs"))
        read_habits(self, medea_json_member(root, "jobs"), medea_json_member(root, "clusters"));
}

static medea_status read_tree(yajl_val root, medea_model **out, medea_error *err)
{
    const char *format = string_of(medea_json_member(root, "format"));
    const double version = number_of(medea_json_member(root, "version"));
    if (!format || strcmp(format, MEDEA_MODEL_FORMAT) != 0)
        return medea_fail(err, MEDEA_ERR_DATA, "this is no workload model; `model` makes one");
    if (version > MEDEA_MODEL_VERSION)
        return medea_fail(
            err, MEDEA_ERR_DATA,
            "the model has version %g and needs a newer medea; this one reads up to %d", version,
            MEDEA_MODEL_VERSION);
    const size_t columns = length_of(medea_json_member(root, "columns"));
    const size_t clusters = length_of(medea_json_member(root, "clusters"));
    reader self = {.err = err};
    demand(&self, version == 1 || version == 2, "version", "be 1 or 2");
    demand(&self, columns > 0 && columns <= MEDEA_MOST_MODEL_COLUMNS, "columns", "list 1 to 100");
    demand(&self, clusters > 0 && clusters <= MEDEA_MOST_MODEL_CLUSTERS, "clusters",
           "list 1 to 100");
    if (self.failed)
        return MEDEA_ERR_DATA;
    self.model = medea_model_create(columns, clusters);
    if (self.model)
        read_parts(&self, root, version);
    const medea_status status = !self.model || self.model->pool.failed ? medea_fail_memory(err)
                                : self.failed                          ? MEDEA_ERR_DATA
                                                                       : MEDEA_OK;
    if (status == MEDEA_OK)
        *out = self.model;
    else
        medea_model_destroy(self.model);
    return status;
}

medea_status medea_model_read(const char *json, medea_model **out, medea_error *err)
{
    json = medea_skip_bom(json);
    if (json[strspn(json, " \t\r\n")] != '{')
        return medea_fail(err, MEDEA_ERR_DATA, "this is %s; `model` makes one",
                          *json ? "no workload model" : "empty, and no workload model");
    yajl_val root = NULL;
    if (medea_json_parse(json, &root, err) != MEDEA_OK) {
        medea_error_prefix(err, "the model is damaged");
        return MEDEA_ERR_DATA;
    }
    const medea_status status = read_tree(root, out, err);
    yajl_tree_free(root);
    return status;
}
