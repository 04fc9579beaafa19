#include "ingest/csv/layout.h"
#include "ingest/csv/sample.h"
#include "ingest/csv/versions.h"
#include <math.h>

enum { LONGEST_PREAMBLE = 30 };

typedef struct {
    medea_csv_sample sample;
    bool *numeric;      /* for each of the sample's columns: it mostly holds numbers or dates */
    size_t most_filled; /* in a row of the table */
    const medea_csv_row *header, *first;
} layout_search;

static bool is_regular(const layout_search *search, const medea_csv_row *row)
{
    const size_t width = search->sample.width;
    if (row->filled == 0 || row->is_comment || row->count + 1 < width)
        return false;
    /* Only the header, or only the rows, may end with a separator. */
    for (size_t i = width; i < row->count; i++)
        if (row->fields[i].length > 0)
            return false;
    return row->count >= width || (row->count > 1 && row->values == 0);
}

/* Judged by the later rows, which are no header. */
static void find_numeric_columns(layout_search *search)
{
    const medea_csv_sample *sample = &search->sample;
    for (size_t column = 0; column < sample->width; column++) {
        size_t seen = 0, values = 0, words = 0;
        for (const medea_csv_row *row = sample->rows; row < sample->rows + sample->count; row++) {
            if (row->count != sample->width || !is_regular(search, row) ||
                2 * ++seen <= sample->regular_count)
                continue;
            values += medea_csv_is_value(row->kinds[column]);
            words += row->kinds[column] == MEDEA_CELL_TEXT;
            search->most_filled = MEDEA_MAX(search->most_filled, row->filled);
        }
        search->numeric[column] = values > 0 && values >= words;
    }
}

static size_t count_names(const layout_search *search, const medea_csv_row *row, size_t *numeric)
{
    size_t names = 0;
    *numeric = 0;
    for (size_t i = 0; i < search->sample.width; i++) {
        *numeric += search->numeric[i];
        names += search->numeric[i] && i < row->count && row->kinds[i] == MEDEA_CELL_TEXT;
    }
    return names;
}

/* As in "region,1,2,4" above fractions, or "country,2020,2021". */
static bool names_by_number(const medea_csv_row *row)
{
    int64_t number = 0, previous = -1;
    bool has_fraction = false;
    for (size_t i = 1; i < row->count; previous = number, i++) {
        if (!medea_parse_integer(row->fields[i].text, row->fields[i].length, &number) ||
            number <= previous)
            return false;
        has_fraction |=
            i < row[1].count && memchr(row[1].fields[i].text, '.', row[1].fields[i].length);
    }
    int64_t first = 0;
    medea_parse_integer(row->fields[1].text, row->fields[1].length, &first);
    const bool are_years =
        first >= 1900 && first < 2100 && number - first + 2 == (int64_t)row->count;
    return row->kinds[0] == MEDEA_CELL_TEXT && row->count > 2 &&
           (are_years || (row->count > 3 && has_fraction));
}

/* A header has words above numbers. Some names may be numbers too: then the first is a word, or is
 * empty and the others count up, as pandas writes them. */
static bool is_header(const layout_search *search, const medea_csv_row *row)
{
    size_t numeric;
    const size_t names = count_names(search, row, &numeric);
    if (row->values == 0)
        return names > 0 || numeric == 0 || row->kinds[0] == MEDEA_CELL_TEXT ||
               row->filled == row->count;
    if (row->count > 1 && row->fields[0].length == 0 && medea_field_is(row->fields[1], "0"))
        return row->count == 2 || medea_field_is(row->fields[2], "1");
    if (names == 0)
        return row->count > 1 && names_by_number(row);
    return 2 * names >= numeric || row->kinds[0] == MEDEA_CELL_TEXT;
}

static bool is_all_names(const layout_search *search, const medea_csv_row *row)
{
    size_t numeric;
    return is_regular(search, row) && (count_names(search, row, &numeric) > 4 * row->values ||
                                       (numeric == 0 && row->values == 0));
}

/* Dashes alone stand for no unit, and would otherwise be a row without any value. */
static bool is_units(const layout_search *search, const medea_csv_row *row)
{
    size_t units = 0, dashes = 0, numeric;
    if (!is_regular(search, row) || row->values > 0)
        return false;
    for (size_t i = 0; i < MEDEA_MIN(row->count, search->sample.width); i++) {
        dashes +=
            row->fields[i].length > 0 && strspn(row->fields[i].text, "-") >= row->fields[i].length;
        units += search->numeric[i] && row->kinds[i] == MEDEA_CELL_TEXT &&
                 medea_cell_is_unit(row->fields[i]);
    }
    return dashes == row->filled ||
           (units > 0 && 2 * units + dashes > count_names(search, row, &numeric));
}

static bool repeats_a_name(const medea_csv_row *row)
{
    for (size_t i = 1; i < row->count; i++)
        if (row->fields[i].length > 0 && medea_field_equal(row->fields[i], row->fields[i - 1]))
            return true;
    return false;
}

/* Details of an export may look like rows, but an empty line and the names follow them. */
static const medea_csv_row *skip_preamble(const layout_search *search)
{
    const medea_csv_row *rows = search->sample.rows, *start = rows;
    size_t numeric, data_rows = 0;
    for (size_t i = 0; i + 2 < search->sample.count && i < LONGEST_PREAMBLE && data_rows < 2; i++) {
        const medea_csv_row *next = &rows[i + 1];
        const size_t names = count_names(search, next, &numeric);
        if (rows[i].filled == 0 && numeric > 0 && names == numeric && is_all_names(search, next))
            return next;
        data_rows += is_regular(search, &rows[i]) && numeric > 0 && rows[i].values >= numeric &&
                     (rows[i].count > 2 || search->numeric[0]);
    }
    return start;
}

/* Whether `upper` is a title or names groups of columns, given that `lower` could be the header. */
static bool gives_way(const layout_search *search, const medea_csv_row *upper,
                      const medea_csv_row *lower)
{
    size_t numeric;
    const size_t names = count_names(search, lower, &numeric);
    if (names + lower->values < numeric)
        return false;
    if (numeric == 0)
        return 2 * upper->filled <= lower->filled && upper->fields[0].length > 0;
    if (upper->count == 1)
        return memchr(upper->fields[0].text, ' ', upper->fields[0].length) && lower[1].values > 0;
    return lower->filled > upper->filled + (upper->fields[0].length == 0 && numeric == 1) ||
           medea_field_ends(upper->fields[0], ":") ||
           (repeats_a_name(upper) && !repeats_a_name(lower)) ||
           (lower->filled == upper->filled && numeric > 1);
}

static const medea_csv_row *find_first_full_row(const layout_search *search)
{
    const medea_csv_row *row = skip_preamble(search),
                        *end = search->sample.rows + search->sample.count;
    while (row < end && !is_regular(search, row))
        row++;
    const medea_csv_row *best = row;
    for (size_t i = 0; row + 1 < end && i < LONGEST_PREAMBLE; i++) {
        if (row->values > 0 && !row->is_comment && 4 * row->filled > 3 * search->most_filled &&
            !medea_field_ends(row->fields[0], ":"))
            break;
        row++;
        const bool above_units = row[1].fields && is_units(search, row + 1);
        const bool fuller = row->filled > best->filled;
        if (is_all_names(search, row) && (!is_units(search, row) || above_units || fuller) &&
            gives_way(search, best, row))
            best = row;
    }
    return best;
}

/* "# a,b" names the columns. So does a line of words right above rows of another width, which are
 * then reported as ragged. */
static bool names_rows_below(const layout_search *search, const medea_csv_row *row)
{
    const size_t width = search->sample.width;
    if (row->is_comment) {
        const bool bare_mark = row->fields[0].length == 1 && search->sample.separator == ' ';
        return *row->fields[0].text == '#' && row->count == width + bare_mark && row->values == 0 &&
               (width > 1 || !memchr(row->fields[0].text + 1 + (row->fields[0].length > 1), ' ',
                                     MEDEA_MAX(row->fields[0].length, 2) - 2));
    }
    return row->filled > 1 && row->values == 0 && search->sample.separator != ' ';
}

static void find_header(layout_search *search)
{
    const medea_csv_row *row = find_first_full_row(search), *rows = search->sample.rows;
    search->first = row;
    if (row == rows + search->sample.count)
        return;
    size_t numeric;
    count_names(search, row, &numeric);
    const bool named_above = row > rows && names_rows_below(search, row - 1);
    if (is_header(search, row) && !(named_above && numeric == 0 && row == rows + 1)) {
        search->header = row;
        search->first = row + 1;
    } else if (named_above) {
        search->header = row - 1;
    } else {
        /* Without a header, no row with numbers is a title, even if it is ragged. */
        while (search->first > rows && search->first[-1].values > 0)
            search->first--;
    }
}

static medea_status place_header(layout_search *search, const medea_input *input, medea_error *err)
{
    const char *asked = input->options->header;
    const medea_csv_row *row = search->sample.rows, *end = row + search->sample.count;
    int64_t line;
    search->first = row;
    if (!asked) {
        find_header(search);
    } else if (medea_parse_integer(asked, strlen(asked), &line) && line > 0) {
        if (row == end || row->line != (size_t)line || row->filled == 0)
            return medea_fail(err, MEDEA_ERR_DATA, "%s: line %s, which --header names, is empty",
                              input->name, asked);
        search->header = row;
        search->first = row + 1;
    } else if (strcmp(asked, "none") != 0) {
        return medea_fail(err, MEDEA_ERR_USAGE, "--header is a line's number or none, not '%s'",
                          asked);
    }
    return MEDEA_OK;
}

/* The decimal mark that some number proves, the comma winning; else NUL. */
static char proven_mark(const layout_search *search)
{
    char mark = '\0';
    for (const medea_csv_row *row = search->first; row->fields; row++)
        for (size_t i = 0; i < row->count; i++) {
            if (row->kinds[i] != MEDEA_CELL_NUMBER)
                continue;
            const medea_cell cell = medea_cell_read(row->fields[i]);
            if (isnan(cell.with_point) && search->sample.separator != ',')
                return ',';
            mark = (char)(isnan(cell.with_comma) ? '.' : mark);
        }
    return mark;
}

static void plan_column(const layout_search *search, size_t index, char mark,
                        medea_csv_column_plan *plan)
{
    size_t values = 0, words = 0, unusual = 0;
    for (const medea_csv_row *row = search->first; row->fields; row++) {
        if (index >= row->count || row->is_comment || row->kinds[index] == MEDEA_CELL_MISSING)
            continue;
        double value;
        bool whole;
        values += medea_csv_is_value(row->kinds[index]);
        words += row->kinds[index] == MEDEA_CELL_TEXT;
        unusual += !medea_cell_plain(row->fields[index], mark, &value, &whole);
    }
    plan->has_values = values > 0 && values >= words;
    plan->plain_mark = (char)(unusual * 50 <= values ? mark : '\0');
    plan->may_be_versions = medea_csv_may_be_versions(plan->name, search->first, index);
}

static void name_columns(const layout_search *search, medea_csv_layout *layout)
{
    const medea_csv_row *header = search->header;
    const bool commented = header->is_comment && header + 1 == search->first &&
                           (header->fields[0].length > 1 || layout->separator == ' ');
    const size_t offset = commented && header->fields[0].length == 1;
    layout->header_line = header->line;
    layout->width = header->count - offset;
    layout->least_width = 0;
    for (size_t i = 0; i < layout->width; i++) {
        medea_field name = header->fields[i + offset];
        if (i == 0 && commented && !offset && *name.text == '#')
            name = medea_field_trim((medea_field){name.text + 1, name.length - 1});
        layout->columns[i].name =
            medea_field_of(medea_pool_format(&layout->pool, "%.*s", (int)name.length, name.text));
        layout->least_width = name.length > 0 ? i + 1 : layout->least_width;
    }
}

static medea_status fill_layout(layout_search *search, medea_csv_layout *layout, medea_error *err)
{
    const medea_csv_sample *sample = &search->sample;
    const medea_csv_row *top = search->header ? search->header : search->first;
    layout->separator = sample->separator;
    layout->width = layout->least_width = search->header ? search->header->count : sample->width;
    layout->columns = medea_pool_take(&layout->pool, layout->width, sizeof *layout->columns);
    if (!layout->columns)
        return medea_fail_memory(err);
    if (search->header)
        name_columns(search, layout);
    if (search->header && search->first->fields && is_units(search, search->first))
        layout->units_line = (search->first++)->line;
    for (const medea_csv_row *row = sample->rows; row < top; row++)
        layout->title_count += row->filled > 0 && !row->is_comment;
    layout->first_line = search->first->line;
    layout->first_byte += search->first->byte;
    const char mark = (char)(layout->decimal_mark ? layout->decimal_mark : proven_mark(search));
    for (size_t i = 0; i < layout->width; i++)
        plan_column(search, i, (char)(mark ? mark : '.'), &layout->columns[i]);
    const size_t table_rows = sample->filled_count - layout->title_count;
    layout->is_regular = sample->value_share >= 0.25
                             ? 2 * sample->regular_count >= table_rows && layout->title_count < 100
                             : layout->width > 1 &&
                                   sample->regular_count > layout->title_count + 1 &&
                                   10 * sample->regular_count >= 9 * table_rows;
    return layout->pool.failed ? medea_fail_memory(err) : MEDEA_OK;
}

static medea_status read_options(const medea_read_options *options, medea_csv_layout *layout,
                                 medea_error *err)
{
    const medea_field separator = medea_field_of(options->separator ? options->separator : "");
    const medea_field decimal = medea_field_of(options->decimal ? options->decimal : "");
    layout->separator = (char)(medea_field_is(separator, "tab|\\t") ? '\t'
                               : medea_field_is(separator, "space") ? ' '
                               : separator.length == 1              ? *separator.text
                                                                    : '\0');
    layout->decimal_mark = (char)(medea_field_is(decimal, "point|.")   ? '.'
                                  : medea_field_is(decimal, "comma|,") ? ','
                                                                       : '\0');
    if (options->separator && strchr("\"\r\n", layout->separator))
        return medea_fail(err, MEDEA_ERR_USAGE,
                          "--separator is one character, tab or space, not '%s'",
                          options->separator);
    if (options->decimal && !layout->decimal_mark)
        return medea_fail(err, MEDEA_ERR_USAGE, "--decimal is point or comma, not '%s'",
                          options->decimal);
    return MEDEA_OK;
}

/* Passes Excel's "sep=;" line, and all above the line that --header names. Returns the next line's
 * number. */
static size_t skip_lines(const char *header, medea_field *text, medea_csv_layout *layout)
{
    medea_field rest = *text, line;
    int64_t number = 1, wanted = 1;
    if (medea_field_next_line(&rest, &line)) {
        const size_t quote = medea_field_starts(line, "\"");
        if (line.length > 4 + quote && line.length < 8 + quote &&
            medea_field_starts((medea_field){line.text + quote, 4}, "sep=")) {
            layout->separator =
                (char)(layout->separator ? layout->separator : line.text[4 + quote]);
            wanted = 2;
        }
    }
    if (header)
        medea_parse_integer(header, strlen(header), &wanted);
    const char *start = text->text;
    while (number < wanted && medea_field_next_line(text, &line))
        number++;
    layout->first_byte = (size_t)(text->text - start);
    return (size_t)number;
}

medea_status medea_csv_layout_find(const medea_input *input, medea_field text,
                                   medea_csv_layout *out, medea_error *err)
{
    layout_search search = {0};
    medea_csv_sample *sample = &search.sample;
    *out = (medea_csv_layout){0};
    medea_status status = read_options(input->options, out, err);
    if (status != MEDEA_OK)
        return status;
    const size_t line = skip_lines(input->options->header, &text, out);
    medea_csv_sample_take(sample, text, line, out->separator);
    sample->width = MEDEA_MAX(sample->width, 1);
    search.numeric = medea_pool_take(&sample->pool, sample->width, sizeof *search.numeric);
    if (sample->pool.failed) {
        status = medea_fail_memory(err);
    } else if (sample->width > MEDEA_CSV_MOST_COLUMNS) {
        status = medea_fail(err, MEDEA_ERR_DATA, "%s has more columns than the limit of %d",
                            input->name, MEDEA_CSV_MOST_COLUMNS);
    } else {
        find_numeric_columns(&search);
        status = place_header(&search, input, err);
    }
    if (status == MEDEA_OK)
        status = fill_layout(&search, out, err);
    medea_pool_release(&sample->pool);
    return status;
}

void medea_csv_layout_release(medea_csv_layout *layout)
{
    medea_pool_release(&layout->pool);
}
