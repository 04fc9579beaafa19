/* The aggregates that SQLite lacks: median, percentile and stddev. They skip nulls. */
#include "base/sort.h"
#include "store/internal.h"
#include <stdlib.h>

typedef struct {
    double *values;
    size_t count, capacity;
    double percent;
} sample;

/* Welford's recurrence, about the first value so that a large offset costs no digits. */
typedef struct {
    double count, origin, mean, squares;
} moments;

static void complain(sqlite3_context *context, const char *problem, sqlite3_value *value)
{
    char message[200];
    sqlite3_snprintf(sizeof message, message, "%s: %s, but got %.60Q",
                     (const char *)sqlite3_user_data(context), problem, sqlite3_value_text(value));
    sqlite3_result_error(context, message, -1);
}

static bool is_number(sqlite3_value *value)
{
    const int type = sqlite3_value_type(value);
    return type == SQLITE_INTEGER || type == SQLITE_FLOAT;
}

/* The aggregate's state, if `value` is a number to be added to it. */
static void *accept(sqlite3_context *context, sqlite3_value *value, size_t state_size)
{
    if (!is_number(value)) {
        if (sqlite3_value_type(value) != SQLITE_NULL)
            complain(context, "it needs numbers, not text", value);
        return NULL;
    }
    void *state = sqlite3_aggregate_context(context, (int)state_size);
    if (!state)
        sqlite3_result_error_nomem(context);
    return state;
}

static void add_to_sample(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    const double percent = count == 1                ? 50
                           : is_number(arguments[1]) ? sqlite3_value_double(arguments[1])
                                                     : NAN;
    if (!(percent >= 0 && percent <= 100)) {
        complain(context, "p must be a number from 0 to 100", arguments[1]);
        return;
    }
    sample *self = accept(context, arguments[0], sizeof *self);
    if (!self)
        return;
    if (self->count > 0 && percent != self->percent)
        complain(context, "p must be the same in every row", arguments[1]);
    else if (medea_reserve(self->values, self->capacity, self->count + 1))
        self->values[self->count++] = sqlite3_value_double(arguments[0]);
    else
        sqlite3_result_error_nomem(context);
    self->percent = percent;
}

static void give_percentile(sqlite3_context *context)
{
    sample *self = sqlite3_aggregate_context(context, 0);
    if (!self || !self->values)
        return;
    medea_sort(self->values, self->count);
    sqlite3_result_double(context, medea_quantile(self->values, self->count, self->percent / 100));
    free(self->values);
}

static void add_to_moments(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    moments *self = accept(context, arguments[0], sizeof *self);
    if (!self)
        return;
    if (self->count++ == 0)
        self->origin = sqlite3_value_double(arguments[0]);
    const double value = sqlite3_value_double(arguments[0]) - self->origin;
    const double deviation = value - self->mean;
    self->mean += deviation / self->count;
    self->squares += deviation * (value - self->mean);
}

static void give_deviation(sqlite3_context *context)
{
    const moments *self = sqlite3_aggregate_context(context, 0);
    if (self && self->count > 1)
        sqlite3_result_double(context, sqrt(self->squares / (self->count - 1)));
}

medea_status medea_functions_register(medea_store *store, medea_error *err)
{
    static const struct {
        const char *name;
        int argument_count;
        void (*add)(sqlite3_context *, int, sqlite3_value **);
        void (*give)(sqlite3_context *);
    } aggregates[] = {{"median", 1, add_to_sample, give_percentile},
                      {"percentile", 2, add_to_sample, give_percentile},
                      {"stddev", 1, add_to_moments, give_deviation}};
    int code = SQLITE_OK;
    for (size_t i = 0; i < MEDEA_COUNT(aggregates) && code == SQLITE_OK; i++) {
        code = sqlite3_create_function(store->db, aggregates[i].name, aggregates[i].argument_count,
                                       SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS,
                                       (void *)aggregates[i].name, NULL, aggregates[i].add,
                                       aggregates[i].give);
        /* While it loads the extension from SQL, a host such as R keeps a function of its own. */
        code = code == SQLITE_BUSY && store->is_guest ? SQLITE_OK : code;
    }
    return code == SQLITE_OK ? MEDEA_OK : medea_store_fail(store, code, err);
}
