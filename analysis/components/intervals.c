/* A component per interval of a time series: a row per time and host, a column per metric. */
#include "analysis/components/internal.h"
#include "base/text.h"
#include <stdlib.h>
#include <string.h>

enum {
    TIME,
    HOST,
    ENTITY,
    METRIC,
    VALUE,
    UNIT,
    INTERVAL,
    LEADING_COLUMNS = 4,
    MOST_COLUMNS = 20000
};

typedef struct {
    medea_table *table;
    medea_names columns;
    medea_text name;
    size_t *filled; /* by column: the rows up to its last sample */
    size_t filled_capacity;
    bool takes_turns; /* each entity is stamped when it is read, so stamps do not tell intervals */
} pivot;

static bool is_new_interval(const medea_table *table, const medea_value *sample)
{
    if (table->row_count == 0)
        return true;
    const medea_value host = medea_column_value(&table->columns[2], table->row_count - 1);
    const double time = medea_column_number(&table->columns[1], table->row_count - 1);
    return (time != medea_value_number(sample[TIME]) && !isnan(time)) ||
           isnan(time) != (sample[TIME].type == MEDEA_NULL) || host.type != sample[HOST].type ||
           (host.type == MEDEA_TEXT && strcmp(host.text, sample[HOST].text) != 0);
}

static bool is_text(medea_value value, const char *text)
{
    return value.type == MEDEA_TEXT && strcmp(value.text, text) == 0;
}

static medea_status add_sample(pivot *self, const char *run, const medea_value *sample,
                               medea_error *err)
{
    medea_label buffer;
    medea_table *table = self->table;
    medea_text_clear(&self->name);
    medea_text_add(&self->name, medea_value_text(sample[METRIC], &buffer));
    if (sample[ENTITY].type == MEDEA_TEXT && !is_text(sample[ENTITY], "all"))
        medea_text_format(&self->name, ":%s", sample[ENTITY].text);
    const char *name = medea_text_string(&self->name);
    const uint32_t column = medea_names_add(&self->columns, name, strlen(name));
    if (column == MEDEA_NONE || self->name.failed ||
        !medea_reserve(self->filled, self->filled_capacity, (size_t)column + 1))
        return medea_fail_memory(err);
    if (column == MOST_COLUMNS)
        return medea_fail(err, MEDEA_ERR_DATA,
                          "%s has over %d series; choose some from `samples` with SQL", run,
                          MOST_COLUMNS);
    const bool is_new = LEADING_COLUMNS + column == table->column_count;
    if (self->takes_turns ? (is_new ? 0 : self->filled[column]) == table->row_count
                          : is_new_interval(table, sample))
        MEDEA_ROW(table, medea_string(run), sample[TIME], sample[HOST]);
    self->filled[column] = table->row_count;
    if (sample[INTERVAL].type != MEDEA_NULL)
        medea_table_set(table, table->row_count - 1, LEADING_COLUMNS - 1, sample[INTERVAL]);
    if (is_new)
        medea_table_add_column(table, name, MEDEA_REAL,
                               is_text(sample[UNIT], "s")       ? MEDEA_UNIT_SECONDS
                               : is_text(sample[UNIT], "bytes") ? MEDEA_UNIT_BYTES
                                                                : MEDEA_UNIT_NONE);
    medea_table_set(table, table->row_count - 1, LEADING_COLUMNS + column, sample[VALUE]);
    return table->failed ? medea_fail_memory(err) : MEDEA_OK;
}

medea_status medea_open_intervals(const medea_component_source *source, medea_rows **out,
                                  medea_error *err)
{
    /* The interval's length weighs the values, and as an instant it is not taken for one of them.
     */
    pivot self = {.table = medea_table_create("components",
                                              "run:text time:instant host:text interval:instant"),
                  .takes_turns = strcmp(source->run->format, "nvidia-smi") == 0};
    medea_rows *samples = NULL;
    medea_text_add(
        &self.name,
        "SELECT time, host, entity, metric, value, unit, interval FROM samples WHERE run = ");
    medea_text_add_quoted(&self.name, source->run->name, '\'');
    medea_text_add(&self.name, " ORDER BY host, time");
    medea_status status =
        !self.table || self.name.failed
            ? medea_fail_memory(err)
            : medea_store_query(source->store, self.name.data, true, &samples, err);
    while (status == MEDEA_OK) {
        const medea_value *sample = NULL;
        status = samples->next(samples, &sample, err);
        if (status != MEDEA_OK || !sample)
            break;
        status = add_sample(&self, source->run->name, sample, err);
    }
    if (status != MEDEA_OK)
        medea_table_destroy(self.table);
    else if (!(*out = medea_rows_adopt(self.table)))
        status = medea_fail_memory(err);
    medea_rows_close(samples);
    free(self.filled);
    medea_names_release(&self.columns);
    medea_text_release(&self.name);
    return status;
}
