#include "ingest/series/sheet.h"
#include "base/untimed.h"

medea_status medea_sheet_start(medea_sheet *sheet, size_t count, medea_error *err)
{
    medea_pool_release(&sheet->pool);
    sheet->columns = medea_pool_take(&sheet->pool, count, sizeof *sheet->columns);
    sheet->count = sheet->columns ? count : 0;
    return sheet->columns ? MEDEA_OK : medea_fail_memory(err);
}

const char *medea_sheet_keep(medea_sheet *sheet, medea_field text)
{
    return text.length ? medea_pool_format(&sheet->pool, "%.*s", (int)text.length, text.text)
                       : NULL;
}

void medea_sheet_release(medea_sheet *sheet)
{
    medea_csv_record_release(&sheet->record);
    medea_pool_release(&sheet->pool);
}

medea_status medea_sheet_split(medea_sheet *sheet, const medea_log *log, medea_field line,
                               char separator, medea_error *err)
{
    ((char *)line.text)[line.length++] = '\n'; /* in place of its NUL */
    sheet->record.separator = separator;
    const medea_csv_outcome outcome = medea_csv_record_read(&sheet->record, &line);
    if (outcome == MEDEA_CSV_NO_MEMORY)
        return medea_fail_memory(err);
    return outcome == MEDEA_CSV_RECORD
               ? MEDEA_OK
               : medea_input_fail(log->input, err, "a quote opens and is not closed");
}

medea_status medea_sheet_check_width(const medea_sheet *sheet, const medea_log *log, size_t count,
                                     medea_error *err)
{
    if (sheet->pool.failed)
        return medea_fail_memory(err);
    if (count != sheet->count)
        return medea_input_fail(log->input, err, "%zu field%s, but the header has %zu", count,
                                medea_plural(count), sheet->count);
    return MEDEA_OK;
}

medea_status medea_sheet_set(medea_sheet_column *column, const medea_log *log, medea_field cell,
                             medea_error *err)
{
    column->value = NAN;
    if (!column->metric || medea_field_number(cell, &column->value) ||
        medea_field_is(cell, "|-|NA|N/A|NaN"))
        return MEDEA_OK;
    return medea_input_fail(log->input, err, "'%.*s' under %s is not a number", MEDEA_QUOTE(cell),
                            column->metric);
}

void medea_sheet_add(const medea_sheet *sheet, medea_log *log, medea_log_row when, bool is_first)
{
    const char *entity = when.entity;
    bool dropped = false;
    for (const medea_sheet_column *column = sheet->columns; column < sheet->columns + sheet->count;
         column++) {
        when.entity = column->entity ? column->entity : entity;
        when.metric = column->metric;
        when.unit = column->unit;
        when.value = is_first && column->is_rate ? NAN : column->value;
        dropped |= is_first && column->is_rate;
        if (column->metric)
            medea_log_sample(log, &when);
    }
    if (dropped)
        medea_run_repair(
            log->run, "since_boot", 1,
            "line %zu: the first sample's rates are averages since the machine started, "
            "and count as missing",
            log->input->line_number);
}

void medea_sheet_warn_untimed(medea_log *log, const char *advice)
{
    if (log->row_count == 0)
        medea_run_repair(log->run, MEDEA_REPAIR_UNTIMED, 1,
                         "the samples have no time stamps, so `time` counts them; %s", advice);
}
