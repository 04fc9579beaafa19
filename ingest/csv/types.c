/* A column's type is decided once all its cells are known. Each distinct word is read twice: for a
 * census of the column, and then for its value. */
#include "base/zone.h"
#include "ingest/csv/cell.h"
#include "ingest/csv/columns.h"
#include "ingest/csv/piece.h"
#include "ingest/csv/versions.h"
#include <stdlib.h>

enum { MOST_GROUPS = 8, STRAY_ONE_IN = 20, MOST_WARNINGS = 40 };

/* Values that can share a column: dates, or numbers in one unit. */
typedef struct {
    medea_cell_kind kind;
    medea_unit unit;
    const char *other_unit;
    size_t count;
    uint32_t first_word;
} value_group;

typedef struct {
    medea_column *column;
    const medea_csv_draft *draft;
    char plain_mark;
    size_t *uses; /* of each word; 0 if only rows that were dropped had it */
    size_t plain_count, value_count, word_count, stray_count;
    value_group groups[MOST_GROUPS], main; /* the first is that of bare numbers */
    size_t group_count;
    bool has_code, has_point, is_text;
    uint32_t version_proof;
    /* The first word of each sort, or MEDEA_NONE. */
    uint32_t point_proof, comma_proof, mark_matters, day_proof, month_proof, order_matters, stray;
} column_census;

typedef struct {
    const medea_input *input;
    const medea_csv_layout *layout;
    medea_run *run;
    size_t row_count;
    char proven_mark; /* by the columns together; NUL if by none, or if they disagree */
    medea_date_order asked_order, proven_order;
    medea_zone zone; /* of dates that name none */
} table_facts;

static uint64_t cell_at(const medea_column *column, size_t row)
{
    uint64_t cell;
    memcpy(&cell, (const char *)column->integers + row * sizeof cell, sizeof cell);
    return cell;
}

static double plain_value(uint64_t cell)
{
    double value;
    memcpy(&value, &cell, sizeof value);
    return value;
}

static medea_field word_of(const column_census *census, uint32_t word)
{
    return medea_field_of(census->column->words.strings[word]);
}

static bool is_in_group(const medea_cell *cell, const value_group *group)
{
    return cell->kind == group->kind && cell->unit == group->unit &&
           cell->other_unit == group->other_unit;
}

/* A bare number may stand among watts or seconds only if it is 0, or the unit changes no value. */
static bool belongs(const medea_cell *cell, const value_group *group)
{
    const bool bare = cell->kind == MEDEA_CELL_NUMBER && !cell->unit && !cell->other_unit;
    return is_in_group(cell, group) || (bare && group->kind == MEDEA_CELL_NUMBER &&
                                        (group->other_unit || cell->with_point == 0));
}

static void first_of(uint32_t *first, bool applies, uint32_t word)
{
    if (applies && *first == MEDEA_NONE)
        *first = word;
}

static void count_value(column_census *census, const medea_cell *cell, uint32_t word)
{
    size_t i = 0;
    while (i < census->group_count && !is_in_group(cell, &census->groups[i]))
        i++;
    if (i == census->group_count && i < MOST_GROUPS)
        census->groups[census->group_count++] =
            (value_group){cell->kind, cell->unit, cell->other_unit, 0, word};
    if (i < MOST_GROUPS && (i > 0 || cell->with_point != 0))
        census->groups[i].count += census->uses[word];
    if (cell->kind == MEDEA_CELL_DATE) {
        first_of(&census->day_proof, medea_date_proof(cell->date) == MEDEA_DAY_FIRST, word);
        first_of(&census->month_proof, medea_date_proof(cell->date) == MEDEA_MONTH_FIRST, word);
        first_of(&census->order_matters, cell->date.day_first != cell->date.month_first, word);
        return;
    }
    first_of(&census->point_proof, isnan(cell->with_comma), word);
    first_of(&census->comma_proof, isnan(cell->with_point), word);
    first_of(&census->mark_matters, cell->with_point != cell->with_comma, word);
    census->has_code |= cell->is_code;
    census->has_point |= strpbrk(word_of(census, word).text, ".,eE") != NULL;
}

static bool is_stray(const medea_cell *cell, const column_census *census)
{
    return cell->kind != MEDEA_CELL_MISSING && cell->kind != MEDEA_CELL_INVALID &&
           !belongs(cell, &census->main);
}

static void count_strays(column_census *census)
{
    for (uint32_t word = 0; word < census->column->words.count; word++) {
        const medea_cell cell = medea_cell_read(word_of(census, word));
        if (census->uses[word] > 0 && is_stray(&cell, census)) {
            census->stray_count += census->uses[word];
            first_of(&census->stray, true, word);
        }
    }
}

static void choose_type(column_census *census)
{
    census->groups[0].count += census->plain_count;
    census->main = census->groups[0];
    for (size_t i = 1; i < census->group_count; i++)
        if (census->groups[i].count > census->main.count)
            census->main = census->groups[i];
    if (census->group_count > 1 && census->value_count >= census->word_count) {
        census->stray = MEDEA_NONE;
        count_strays(census);
    } else {
        census->stray_count = census->word_count;
    }
    const size_t all = census->value_count + census->word_count, strays = census->stray_count;
    const bool few_strays = 2 * strays < all && (strays == 1 || strays * STRAY_ONE_IN <= all) &&
                            !medea_is_identifier_name(census->column->name);
    const bool plain_apart = census->plain_count > 0 && !census->main.other_unit &&
                             (census->main.unit || census->main.kind == MEDEA_CELL_DATE);
    census->is_text = (strays > 0 && !few_strays) || plain_apart ||
                      (census->has_code && !census->has_point && !census->draft->has_fraction);
}

static bool take_census(column_census *census, size_t row_count)
{
    const medea_column *column = census->column;
    census->groups[census->group_count++] = (value_group){.kind = MEDEA_CELL_NUMBER};
    census->point_proof = census->comma_proof = census->mark_matters = census->day_proof =
        census->month_proof = census->order_matters = census->stray = MEDEA_NONE;
    census->uses = calloc(column->words.count + 1, sizeof *census->uses);
    if (!census->uses)
        return false;
    size_t plain_count = 0;
    for (size_t row = 0; row < row_count; row++) {
        const uint64_t cell = cell_at(column, row);
        if (medea_csv_is_word(cell))
            census->uses[medea_csv_cell_word(cell)]++;
        else
            plain_count += cell != MEDEA_CSV_EMPTY;
    }
    census->value_count = census->plain_count = plain_count;
    for (uint32_t word = 0; word < column->words.count; word++) {
        const medea_cell cell = medea_cell_read(word_of(census, word));
        if (census->uses[word] > 0 && cell.kind >= MEDEA_CELL_NUMBER) {
            count_value(census, &cell, word);
            census->value_count += census->uses[word];
        } else if (cell.kind == MEDEA_CELL_TEXT) {
            census->word_count += census->uses[word];
            first_of(&census->stray, census->uses[word] > 0, word);
        }
    }
    choose_type(census);
    return true;
}

static bool proves_mark(const column_census *census, char mark)
{
    return (mark == '.' ? census->point_proof : census->comma_proof) != MEDEA_NONE ||
           (census->plain_mark == mark && census->draft->has_fraction);
}

static void gather_proofs(table_facts *facts, const column_census *censuses)
{
    bool point = false, comma = false, day = false, month = false;
    for (const column_census *census = censuses; census < censuses + facts->layout->width;
         census++) {
        if (census->is_text)
            continue;
        point |= proves_mark(census, '.');
        comma |= proves_mark(census, ',');
        day |= census->day_proof != MEDEA_NONE;
        month |= census->month_proof != MEDEA_NONE;
    }
    facts->proven_mark = (char)(point == comma ? '\0' : point ? '.' : ',');
    facts->proven_order = day == month ? MEDEA_ORDER_UNKNOWN
                          : day        ? MEDEA_DAY_FIRST
                                       : MEDEA_MONTH_FIRST;
}

static medea_status fail_at(const table_facts *facts, const column_census *census, uint32_t word,
                            const char *problem, medea_error *err)
{
    return medea_fail(err, MEDEA_ERR_DATA, "%s: line %zu: '%.*s' in column '%s' %s",
                      facts->input->name, census->draft->first_lines[word],
                      MEDEA_QUOTE(word_of(census, word)), census->column->name, problem);
}

/* Each column gets a warning of its own, up to a limit. */
static void warn_at(const table_facts *facts, const column_census *census, uint32_t word,
                    const char *kind, size_t count, const char *problem)
{
    medea_run *run = facts->run;
    if (run->repair_count < MOST_WARNINGS)
        kind = medea_pool_format(&run->pool, "%s:%s", kind, census->column->name);
    medea_run_repair(run, kind, count, "line %zu: '%.*s' in column '%s' %s",
                     census->draft->first_lines[word], MEDEA_QUOTE(word_of(census, word)),
                     census->column->name, problem);
}

/* For a column whose numbers are all like 1,234 or 1.234. Where commas part the fields, another
 * column's "1,2" may be a list, and proves nothing. */
static medea_status borrow_mark(const table_facts *facts, const column_census *census, char *mark,
                                medea_error *err)
{
    const uint32_t word = census->mark_matters;
    const bool has_comma = strchr(word_of(census, word).text, ',') != NULL;
    const bool comma_separated = facts->layout->separator == ',';
    if (has_comma && !facts->proven_mark && !comma_separated)
        return fail_at(facts, census, word,
                       "may have a decimal comma or a comma between thousands; say which with "
                       "--decimal comma or --decimal point",
                       err);
    *mark = (char)(facts->proven_mark == ',' && (has_comma || !comma_separated) ? ',' : '.');
    if (*mark == ',' && !has_comma)
        warn_at(facts, census, word, "thousands", 1,
                "was read with a point between thousands; --decimal point reads it as a fraction");
    if (*mark == '.' && has_comma && facts->proven_mark != '.')
        warn_at(facts, census, word, "thousands", 1,
                "was read with a comma between thousands; --decimal comma reads it as a fraction");
    return MEDEA_OK;
}

static medea_status choose_mark(const table_facts *facts, const column_census *census, char *mark,
                                medea_error *err)
{
    const bool point = proves_mark(census, '.'), comma = proves_mark(census, ',');
    *mark = facts->layout->decimal_mark;
    if (*mark)
        return MEDEA_OK;
    if (point && comma)
        return fail_at(facts, census,
                       census->point_proof == MEDEA_NONE || census->comma_proof == MEDEA_NONE
                           ? MEDEA_MIN(census->point_proof, census->comma_proof)
                           : MEDEA_MAX(census->point_proof, census->comma_proof),
                       "has another decimal mark than earlier numbers; name the right one with "
                       "--decimal point or --decimal comma",
                       err);
    *mark = (char)(comma ? ',' : '.');
    if (comma && strchr(",\n", facts->layout->separator) && census->comma_proof != MEDEA_NONE)
        warn_at(facts, census, census->comma_proof, "decimal_comma", 1,
                "was read with a decimal comma");
    return point || comma || census->mark_matters == MEDEA_NONE
               ? MEDEA_OK
               : borrow_mark(facts, census, mark, err);
}

static medea_status choose_order(const table_facts *facts, const column_census *census,
                                 medea_date_order *order, medea_error *err)
{
    const bool day = census->day_proof != MEDEA_NONE, month = census->month_proof != MEDEA_NONE;
    *order = facts->asked_order ? facts->asked_order
             : day              ? MEDEA_DAY_FIRST
             : month            ? MEDEA_MONTH_FIRST
                                : facts->proven_order;
    if (census->main.kind != MEDEA_CELL_DATE)
        return MEDEA_OK;
    const uint32_t against = *order == MEDEA_DAY_FIRST ? census->month_proof : census->day_proof;
    if (against != MEDEA_NONE)
        return fail_at(facts, census, against,
                       facts->asked_order
                           ? "does not fit --dates"
                           : "has the month first, but other dates have the day first",
                       err);
    if (*order == MEDEA_ORDER_UNKNOWN && census->order_matters != MEDEA_NONE)
        return fail_at(facts, census, census->order_matters,
                       "may have the day or the month first; say which with --dates day-first or "
                       "--dates month-first",
                       err);
    return MEDEA_OK;
}

static void warn_missing(const table_facts *facts, const column_census *census, uint32_t word,
                         medea_cell_kind kind)
{
    const char *problem = "is not written like the other numbers, and counts as missing";
    if (census->main.kind == MEDEA_CELL_DATE)
        problem = "is not a date, and counts as missing";
    else if (kind == MEDEA_CELL_INVALID)
        problem = "is no finite number, and counts as missing";
    else if (kind == MEDEA_CELL_TEXT &&
             census->draft->first_lines[word] == facts->layout->first_line)
        problem =
            "is not a number, and counts as missing; if it is the column's name, see --header";
    else if (kind == MEDEA_CELL_TEXT)
        problem = "is not a number, and counts as missing";
    warn_at(facts, census, word, kind == MEDEA_CELL_INVALID ? "not_finite" : "stray_text",
            census->uses[word], problem);
}

static double instant_of(const table_facts *facts, medea_date date, medea_date_order order)
{
    const double seconds = medea_date_seconds(date, order);
    return date.has_zone ? seconds : medea_zone_instant(&facts->zone, seconds, NAN);
}

/* The value of a word in a column of numbers. Whole numbers keep all their 64 bits. */
static medea_value word_value(const table_facts *facts, const column_census *census, uint32_t word,
                              char mark, medea_date_order order)
{
    const medea_field text = word_of(census, word);
    const medea_cell cell = medea_cell_read(text);
    if (census->uses[word] == 0 || cell.kind == MEDEA_CELL_MISSING)
        return medea_null();
    const double value = cell.kind == MEDEA_CELL_DATE ? instant_of(facts, cell.date, order)
                         : mark == ','                ? cell.with_comma
                                                      : cell.with_point;
    if (!belongs(&cell, &census->main) || isnan(value)) {
        warn_missing(facts, census, word, cell.kind);
        return medea_null();
    }
    int64_t whole;
    if (census->main.unit || cell.kind == MEDEA_CELL_DATE)
        return medea_real(value);
    if (medea_parse_integer(text.text, text.length, &whole))
        return medea_integer(whole);
    return fabs(value) < 1e15 && value == trunc(value) && !strchr(text.text, mark) &&
                   !strpbrk(text.text, "eE")
               ? medea_integer(value)
               : medea_real(value);
}

static void write_numbers(medea_column *column, size_t row_count, const medea_value *values)
{
    for (size_t row = 0; row < row_count; row++) {
        const uint64_t cell = cell_at(column, row);
        const medea_value *word =
            medea_csv_is_word(cell) ? &values[medea_csv_cell_word(cell)] : NULL;
        if (column->type == MEDEA_REAL && word)
            column->reals[row] = medea_value_number(*word);
        else if (column->type == MEDEA_REAL)
            continue;
        else if (word ? word->type == MEDEA_NULL : cell == MEDEA_CSV_EMPTY)
            column->integers[row] = MEDEA_MISSING_INTEGER;
        else
            column->integers[row] = word ? word->integer : (int64_t)plain_value(cell);
    }
}

static void note_unit(const table_facts *facts, const column_census *census)
{
    const value_group *main = &census->main;
    if (main->unit || main->other_unit)
        warn_at(facts, census, main->first_word, "unit", 1,
                main->unit == MEDEA_UNIT_SECONDS ? "and the others are read as seconds"
                : main->unit == MEDEA_UNIT_BYTES ? "and the others are read as bytes"
                : main->unit == MEDEA_UNIT_SHARE ? "and the others are read as shares, 100% being 1"
                                                 : "and the others are read without their unit");
}

static medea_status make_numbers(const table_facts *facts, column_census *census, medea_error *err)
{
    medea_column *column = census->column;
    char mark;
    medea_date_order order;
    medea_status status = choose_mark(facts, census, &mark, err);
    if (status == MEDEA_OK)
        status = choose_order(facts, census, &order, err);
    if (status != MEDEA_OK)
        return status;
    medea_value *values = calloc(column->words.count + 1, sizeof *values);
    if (!values)
        return medea_fail_memory(err);
    column->type = census->draft->has_fraction || !census->value_count ? MEDEA_REAL : MEDEA_INTEGER;
    column->unit = census->main.kind == MEDEA_CELL_DATE ? MEDEA_UNIT_INSTANT : census->main.unit;
    for (uint32_t word = 0; word < column->words.count; word++) {
        values[word] = word_value(facts, census, word, mark, order);
        column->type = MEDEA_MAX(column->type, values[word].type);
    }
    note_unit(facts, census);
    if (column->type == MEDEA_INTEGER || column->words.count > 0)
        write_numbers(column, facts->row_count, values);
    free(values);
    medea_names_release(&column->words);
    return MEDEA_OK;
}

static medea_status make_text(const table_facts *facts, column_census *census, medea_error *err)
{
    medea_column *column = census->column;
    if (census->version_proof != MEDEA_NONE)
        warn_at(facts, census, census->version_proof, "versions", 1,
                "looks like a version, so the column is text");
    else if (census->stray != MEDEA_NONE && census->value_count >= census->word_count &&
             !medea_is_identifier_name(column->name))
        warn_at(facts, census, census->stray, "kept_as_text", census->stray_count,
                "is unlike the numbers or dates there, so the column is text");
    medea_names words = {0};
    uint32_t *codes = malloc(MEDEA_MAX(facts->row_count, 1) * sizeof *codes);
    bool fits = codes != NULL;
    for (size_t row = 0; fits && row < facts->row_count; row++) {
        const uint64_t cell = cell_at(column, row);
        codes[row] = MEDEA_NONE;
        if (cell == MEDEA_CSV_EMPTY)
            continue;
        medea_label number;
        const char *text =
            medea_csv_is_word(cell)
                ? medea_csv_unprotected(column->words.strings[medea_csv_cell_word(cell)])
                : medea_value_text(medea_real(plain_value(cell)), &number);
        codes[row] = medea_names_add(&words, text, strlen(text));
        fits = codes[row] != MEDEA_NONE;
    }
    free(column->integers);
    medea_names_release(&column->words);
    *column = (medea_column){column->name, MEDEA_TEXT, .codes = codes, .words = words};
    return fits ? MEDEA_OK : medea_fail_memory(err);
}

medea_status medea_csv_settle_types(medea_table *table, const medea_csv_draft *drafts,
                                    const medea_csv_layout *layout, const medea_input *input,
                                    medea_run *run, medea_error *err)
{
    table_facts facts = {
        .input = input, .layout = layout, .run = run, .row_count = table->row_count};
    column_census *censuses = calloc(layout->width, sizeof *censuses);
    if (!censuses)
        return medea_fail_memory(err);
    bool fits = true;
#pragma omp parallel for schedule(dynamic) reduction(&& : fits) if (table->row_count > 10000)
    for (size_t i = 0; i < layout->width; i++) {
        censuses[i] = (column_census){.column = &table->columns[i],
                                      .draft = &drafts[i],
                                      .plain_mark = layout->columns[i].plain_mark};
        fits = take_census(&censuses[i], table->row_count) && fits;
        censuses[i].version_proof =
            layout->columns[i].may_be_versions && !censuses[i].is_text
                ? medea_csv_version_proof(&table->columns[i], table->row_count)
                : MEDEA_NONE;
        censuses[i].is_text |= censuses[i].version_proof != MEDEA_NONE;
    }
    medea_status status = fits ? medea_date_order_asked(input->options, &facts.asked_order, err)
                               : medea_fail_memory(err);
    if (status == MEDEA_OK && input->options->zone) {
        status = medea_zone_load(input->options->zone, &facts.zone, err);
        medea_run_set(run, &run->metadata, "time_zone", facts.zone.name);
    }
    gather_proofs(&facts, censuses);
    for (size_t i = 0; i < layout->width; i++) {
        if (status == MEDEA_OK)
            status = (censuses[i].is_text ? make_text : make_numbers)(&facts, &censuses[i], err);
        free(censuses[i].uses);
    }
    free(censuses);
    table->row_capacity = table->row_count;
    return status;
}
