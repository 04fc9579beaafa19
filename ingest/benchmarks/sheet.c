#include "ingest/benchmarks/sheet.h"
#include "ingest/dates.h"

enum { FIXED_COLUMNS = 8 };

void medea_harness_start(medea_harness_sheet *sheet, size_t index, const char *key,
                         medea_harness_row *row)
{
    medea_label buffer;
    const medea_field name = medea_field_trim(medea_field_of(
        medea_value_text(medea_harness_value(&sheet->records, index, key), &buffer)));
    row->name = row->family =
        name.length ? medea_pool_format(&sheet->pool, "%.*s", (int)name.length, name.text) : NULL;
    row->error = NULL;
    row->real_time = row->cpu_time = row->iterations = row->sd = row->samples = NAN;
    row->extra_count = 0;
    if (!row->name)
        medea_run_repair(sheet->run, "no_name", 1, "record %zu has no %s, and was left out",
                         index + 1, key);
}

static void note_surplus(medea_harness_sheet *sheet, const char *name)
{
    medea_run_repair(sheet->run, "too_many_columns", 1,
                     "'%.60s' was left out, as at most %d parameters and counters are kept", name,
                     MEDEA_MOST_HARNESS_EXTRAS);
}

/* hyperfine gives every parameter as text. */
static medea_value as_number(medea_value value)
{
    int64_t integer;
    double real;
    if (value.type != MEDEA_TEXT)
        return value;
    return medea_parse_integer(value.text, strlen(value.text), &integer) ? medea_integer(integer)
           : medea_parse_real(value.text, strlen(value.text), &real)     ? medea_real(real)
                                                                         : value;
}

double medea_harness_number(medea_value value)
{
    return medea_value_number(as_number(value));
}

void medea_harness_extend(medea_harness_sheet *sheet, medea_harness_row *row,
                          medea_harness_extra extra)
{
    const medea_column *known = medea_table_find(sheet->table, extra.name);
    if (extra.value.type == MEDEA_NULL || !*extra.name || strchr(extra.name, ','))
        return;
    if (known && known < sheet->table->columns + FIXED_COLUMNS)
        extra.name = medea_pool_format(&sheet->pool, "%s_%s",
                                       extra.is_parameter ? "parameter" : "counter", extra.name);
    extra.value = extra.is_parameter ? as_number(extra.value) : extra.value;
    if (row->extra_count < MEDEA_MOST_HARNESS_EXTRAS)
        row->extras[row->extra_count++] = extra;
    else
        note_surplus(sheet, extra.name);
}

static void set_extra(medea_harness_sheet *sheet, const medea_harness_extra *extra)
{
    medea_table *table = sheet->table;
    const medea_column *column = medea_table_find(table, extra->name);
    if (!column && table->column_count == FIXED_COLUMNS + MEDEA_MOST_HARNESS_EXTRAS) {
        note_surplus(sheet, extra->name);
        return;
    }
    if (!column) {
        column =
            medea_table_add_column(table, extra->name, extra->value.type,
                                   extra->is_parameter ? MEDEA_UNIT_IDENTIFIER : MEDEA_UNIT_NONE);
        if (extra->is_parameter)
            table->failed |=
                medea_names_add(&sheet->parameters, extra->name, strlen(extra->name)) == MEDEA_NONE;
    }
    if (column)
        medea_table_set(table, table->row_count - 1, (size_t)(column - table->columns),
                        extra->value);
}

static medea_value count_of(double count)
{
    return count >= 0 && count < 1e18 ? medea_integer(count) : medea_null();
}

void medea_harness_add(medea_harness_sheet *sheet, const medea_harness_row *row)
{
    const char *error = row->error ? row->error : row->real_time >= 0 ? NULL : "no time is given";
    const double known = error ? NAN : 1;
    MEDEA_ROW(sheet->table, medea_string(row->name), medea_string(row->family),
              medea_real(known * row->real_time), medea_real(known * row->cpu_time),
              count_of(known * row->iterations), medea_real(known * row->sd),
              count_of(known * row->samples), medea_string(error));
    for (size_t i = 0; i < row->extra_count && !sheet->table->failed; i++)
        set_extra(sheet, &row->extras[i]);
}

void medea_harness_date(medea_harness_sheet *sheet, medea_value text)
{
    medea_date date;
    if (text.type != MEDEA_TEXT || !medea_parse_date(medea_field_of(text.text), &date))
        return;
    const double seconds = medea_date_seconds(date, MEDEA_ORDER_UNKNOWN);
    if (!isnan(seconds))
        medea_run_set(sheet->run, &sheet->run->metadata, "date", medea_real_text(seconds).text);
}
