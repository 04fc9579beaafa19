#include "ingest/csv/sample.h"
#include "ingest/csv/layout.h"
#include "ingest/csv/record.h"

enum { MOST_ROWS = 300, MOST_RECORDS = 5000, MOST_CELLS = 20000, LEAST_ROWS = 8 };

bool medea_csv_is_comment(medea_field first)
{
    if (first.length == 0 || !strchr("#/`%", *first.text))
        return false;
    if (*first.text == '#')
        return medea_cell_read(first).kind == MEDEA_CELL_TEXT;
    return medea_field_starts(first, "// ") || medea_field_starts(first, "```") ||
           medea_field_starts(first, "% ");
}

static void describe(medea_csv_row *row, const medea_fields *fields, medea_pool *pool)
{
    const size_t count = MEDEA_MIN(fields->count, (size_t)MEDEA_CSV_MOST_COLUMNS + 1);
    size_t bytes = 1;
    for (size_t i = 0; i < count; i++)
        bytes += fields->items[i].length;
    char *text = medea_pool_take(pool, bytes, 1);
    row->fields = medea_pool_take(pool, count + 1, sizeof *row->fields);
    row->kinds = medea_pool_take(pool, count + 1, 1);
    if (pool->failed)
        return;
    for (row->count = 0; row->count < count; row->count++) {
        const medea_field field = medea_field_trim(fields->items[row->count]);
        row->fields[row->count] =
            (medea_field){memcpy(text, field.text, field.length), field.length};
        text += field.length;
        row->kinds[row->count] = (unsigned char)medea_cell_read(field).kind;
        row->filled += field.length > 0;
        row->values += medea_csv_is_value(row->kinds[row->count]);
    }
    row->is_comment = count > 0 && medea_csv_is_comment(row->fields[0]);
}

static void read_rows(medea_csv_sample *sample, medea_field text, size_t line)
{
    medea_csv_record record = {.separator = sample->separator};
    medea_field rest = text, skipped;
    size_t cells = 0;
    sample->rows = medea_pool_take(&sample->pool, MOST_RECORDS + 1, sizeof *sample->rows);
    while (!sample->pool.failed) {
        medea_csv_row *row = &sample->rows[sample->count];
        *row = (medea_csv_row){.line = line, .byte = (size_t)(rest.text - text.text)};
        if (rest.length == 0 || sample->count == MOST_RECORDS ||
            sample->filled_count == MOST_ROWS ||
            (cells > MOST_CELLS && sample->filled_count >= LEAST_ROWS))
            break;
        const medea_csv_outcome outcome = medea_csv_record_read(&record, &rest);
        sample->pool.failed |= outcome == MEDEA_CSV_NO_MEMORY;
        if (outcome == MEDEA_CSV_UNCLOSED && medea_field_next_line(&rest, &skipped)) {
            describe(row, &(medea_fields){&skipped, 1, 1}, &sample->pool);
            record.line_count = 1;
        } else if (outcome != MEDEA_CSV_NO_MEMORY) {
            describe(row, &record.fields, &sample->pool);
        }
        line += record.line_count;
        cells += row->count;
        sample->filled_count += row->filled > 0 && !row->is_comment;
        sample->count++;
    }
    medea_csv_record_release(&record);
}

static bool counts(const medea_csv_row *row)
{
    return row->filled > 0 && !row->is_comment;
}

/* Of two widths that are equally common, the one with more numbers is the table's. */
static void find_width(medea_csv_sample *sample)
{
    const medea_csv_row *end = sample->rows + sample->count;
    size_t most_values = 0;
    for (const medea_csv_row *row = sample->rows; row < end; row++) {
        if (!counts(row) || row->count == sample->width ||
            (row->count < 2 && sample->separator != '\n'))
            continue;
        size_t alike = 0, values = 0, filled = 0;
        for (const medea_csv_row *other = row; other < end; other++)
            if (counts(other) && other->count == row->count) {
                alike++;
                values += other->values;
                filled += other->filled;
            }
        if (alike > sample->regular_count ||
            (alike == sample->regular_count && values > most_values)) {
            sample->width = row->count;
            sample->regular_count = alike;
            sample->value_share = (double)values / (double)MEDEA_MAX(filled, 1);
            most_values = values;
        }
    }
}

static void take(medea_csv_sample *sample, medea_field text, size_t line, char separator)
{
    *sample = (medea_csv_sample){.separator = separator};
    read_rows(sample, text, line);
    if (!sample->pool.failed)
        find_width(sample);
}

/* Whether most rows, from the first that the separator divides, are divided too. */
static bool divides_most(const medea_csv_sample *sample)
{
    size_t divided = 0, whole = 0, above = 0;
    for (const medea_csv_row *row = sample->rows; row < sample->rows + sample->count; row++) {
        divided += counts(row) && row->count > 1;
        *(divided ? &whole : &above) += counts(row) && row->count == 1;
    }
    return divided >= whole && divided > (above > 0) && (above < 40 || divided > above);
}

static double score(const medea_csv_sample *sample)
{
    if (sample->pool.failed || !divides_most(sample))
        return 0;
    if (sample->separator == ' ' && sample->value_share < 0.3)
        return 0;
    return (double)sample->regular_count * (1 + sample->value_share);
}

/* A name, and right below it only values such as 1,5 or 12 ms, is one column. */
static bool is_one_column(const medea_csv_sample *whole, const medea_csv_sample *divided)
{
    size_t first = 0;
    while (first < whole->count && whole->rows[first].values == 0)
        first++;
    size_t others = 0;
    for (size_t i = first; i < whole->count; i++)
        others += counts(&whole->rows[i]) && whole->rows[i].kinds[0] == MEDEA_CELL_TEXT;
    if (first == whole->count || others > (whole->count - first) / 20)
        return false;
    return first == 0 || first > divided->count
               ? divided->separator == ' ' && divided->value_share < 1
               : divided->rows[first - 1].count != divided->width &&
                     counts(&whole->rows[first - 1]) &&
                     (first == 1 || divided->rows[first - 2].count != divided->width);
}

void medea_csv_sample_take(medea_csv_sample *sample, medea_field text, size_t line, char separator)
{
    take(sample, text, line, (char)(separator ? separator : '\n'));
    if (separator || sample->pool.failed)
        return;
    medea_csv_sample best = {0}, candidate;
    double best_score = 0;
    for (const char *mark = "\t;|, "; *mark && !(*mark == ' ' && best_score > 0); mark++) {
        if (!memchr(text.text, *mark, MEDEA_MIN(text.length, (size_t)64 * 1024)))
            continue;
        take(&candidate, text, line, *mark);
        sample->pool.failed |= candidate.pool.failed;
        const double its_score = score(&candidate);
        medea_pool_release(its_score > best_score ? &best.pool : &candidate.pool);
        if (its_score > best_score) {
            best = candidate;
            best_score = its_score;
        }
    }
    const bool divided = best_score > 0 && !sample->pool.failed && !is_one_column(sample, &best);
    medea_pool_release(divided ? &sample->pool : &best.pool);
    if (divided)
        *sample = best;
}
