#include "ingest/csv/versions.h"
#include "ingest/csv/piece.h"
#include <fnmatch.h>

/* Versions name groups of rows, so there are few; measurements soon have more values than this. */
enum { MOST_VERSIONS = 50 };

static bool names_versions(medea_field name)
{
    return medea_field_ends(name, "version") || medea_field_starts(name, "version") ||
           medea_field_ends(name, "_ver") ||
           medea_field_is(name, "ver|ver.|release|revision|rev|build|tag");
}

bool medea_csv_may_be_versions(medea_field name, const medea_csv_row *rows, size_t index)
{
    medea_field seen[MOST_VERSIONS];
    size_t count = 0;
    bool has_short = false; /* such as 3.9 */
    if (name.length > 0 && names_versions(name))
        return true;
    for (const medea_csv_row *row = rows; row->fields; row++) {
        size_t i = 0;
        while (index < row->count && i < count && !medea_field_equal(seen[i], row->fields[index]))
            i++;
        if (index >= row->count || i < count)
            continue;
        if (count == MOST_VERSIONS)
            return false;
        const medea_field cell = seen[count++] = row->fields[index];
        has_short |= cell.length > 2 && cell.text[cell.length - 2] == '.';
    }
    return has_short;
}

static bool is_like(const char *pattern, const char *text)
{
    return fnmatch(pattern, text, FNM_EXTMATCH) == 0;
}

typedef struct {
    uint64_t cell;
    size_t uses;
} cell_count;

/* Returns how many distinct cells there are; 0 if they are too many, or one is in a single row. */
static size_t count_groups(const medea_column *column, size_t row_count, cell_count *groups)
{
    size_t count = 0;
    for (size_t row = 0; row < row_count; row++) {
        const uint64_t cell = (uint64_t)column->integers[row];
        size_t i = 0;
        while (i < count && groups[i].cell != cell)
            i++;
        if (i == MOST_VERSIONS)
            return 0;
        groups[i] = (cell_count){cell, i < count ? groups[i].uses + 1 : 1};
        count += i == count;
    }
    for (size_t i = 0; i < count; i++)
        if (groups[i].uses == 1 && groups[i].cell != MEDEA_CSV_EMPTY)
            return 0;
    return count;
}

static const char *spelling_of(const medea_column *column, uint64_t cell, medea_label *buffer)
{
    double value;
    memcpy(&value, &cell, sizeof value);
    return medea_csv_is_word(cell) ? column->words.strings[medea_csv_cell_word(cell)]
                                   : medea_value_text(medea_real(value), buffer);
}

/* No program writes the numbers of one column both as 3.9 and as 3.10. Since people may, it takes
 * a name that says so, or values that each stand for several rows. */
uint32_t medea_csv_version_proof(const medea_column *column, size_t row_count)
{
    cell_count groups[MOST_VERSIONS];
    size_t count = SIZE_MAX;
    for (uint32_t word = 0; word < column->words.count; word++) {
        const char *padded = column->words.strings[word];
        if (!is_like("+([0-9]).+([0-9])0", padded))
            continue;
        if (names_versions(medea_field_of(column->name)))
            return word;
        count = count == SIZE_MAX ? count_groups(column, row_count, groups) : count;
        for (size_t i = 0; i < count && is_like("*.[1-9]0", padded); i++) {
            medea_label buffer;
            const char *other = spelling_of(column, groups[i].cell, &buffer);
            if (strlen(other) + 1 == strlen(padded) && !strncmp(other, padded, strlen(other) - 1))
                return word;
        }
    }
    return MEDEA_NONE;
}
