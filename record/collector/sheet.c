#include "record/collector/sheet.h"
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>

enum { MAX_TEXT_BYTES = 64 * 1024, FIRST_COUNT = MEDEA_VALUE_TRIPS };

typedef struct {
    uint32_t region;
    const medea_place *place;
    uint64_t samples;
} source_line;

static _Noreturn void give_up(const medea_sheet *sheet)
{
    medea_die("cannot write the profile: %s. The raw logs are kept; mend this, and run "
              "`medea record --finish %s`",
              strerror(errno), sheet->folder);
}

static void flush(medea_sheet *sheet)
{
    if (fflush(sheet->file) != 0 || ferror(sheet->file))
        give_up(sheet);
}

static void close_with(medea_sheet *sheet, const char *last_line)
{
    fputs(last_line, sheet->file);
    flush(sheet);
    if (fclose(sheet->file) != 0)
        give_up(sheet);
    medea_map_clear(&sheet->regions);
    medea_map_clear(&sheet->paths);
    medea_map_clear(&sheet->lines);
    medea_map_clear(&sheet->measured_names);
    medea_map_clear(&sheet->stack_paths);
    for (size_t i = 0; i < sheet->source_lines.capacity; i++)
        if (sheet->source_lines.entries[i].used)
            free(sheet->source_lines.entries[i].pointer);
    medea_map_clear(&sheet->source_lines);
    free(sheet->path_regions);
    *sheet = (medea_sheet){.folder = sheet->folder};
}

void medea_sheet_start(medea_sheet *sheet)
{
    char *draft = medea_text("%s/raw/draft", sheet->folder);
    char *path = medea_text("%s/" MEDEA_PROFILE_FILE, sheet->folder);
    FILE *file = fopen(draft, "we");
    if (!file || fputs("medea-profile\t2\n", file) < 0 || fflush(file) != 0)
        give_up(sheet);
    flock(fileno(file), LOCK_EX | LOCK_NB);
    if (rename(draft, path) != 0)
        give_up(sheet);
    if (sheet->file)
        close_with(sheet, "restart\n");
    sheet->file = file;
    free(draft);
    free(path);
}

void medea_sheet_line(medea_sheet *sheet, const char *keyword, ...)
{
    va_list texts;
    va_start(texts, keyword);
    fputs(keyword, sheet->file);
    for (const char *text; (text = va_arg(texts, const char *));) {
        char *printable = medea_text("%.*s", MAX_TEXT_BYTES, text);
        medea_make_printable(printable);
        fprintf(sheet->file, "\t%s", printable);
        free(printable);
    }
    fputc('\n', sheet->file);
    va_end(texts);
}

void medea_sheet_fact(medea_sheet *sheet, const char *keyword, const char *text)
{
    const bool has_name = strcmp(keyword, "parameter") == 0 || strcmp(keyword, "metadata") == 0;
    char *name = medea_text("%s", text), *value = has_name ? strchr(name, '=') : NULL;
    if (value)
        *value++ = '\0';
    medea_map_entry *last = medea_entry(
        &sheet->lines, medea_hash_number(medea_hash_text(keyword), medea_hash_text(name)));
    if (last->number != medea_hash_text(text)) {
        last->number = medea_hash_text(text);
        medea_sheet_line(sheet, keyword, name, value, NULL);
    }
    free(name);
}

static const char *paradigm_name(OTF2_Paradigm paradigm)
{
    return paradigm == OTF2_PARADIGM_MPI        ? "mpi"
           : paradigm == OTF2_PARADIGM_OPENMP   ? "openmp"
           : paradigm == OTF2_PARADIGM_COMPILER ? "compiler"
           : paradigm == OTF2_PARADIGM_SAMPLING ? "sampling"
           : paradigm == OTF2_PARADIGM_NONE     ? ""
                                                : "user";
}

static uint32_t region_number(medea_sheet *sheet, const medea_described_region *region)
{
    medea_map_entry *entry = medea_entry(&sheet->regions, medea_hash_text(region->name));
    if (!entry->number) {
        entry->number = sheet->regions.count;
        char role[32] = "", line[16];
        for (size_t i = 0; region->role_name[i]; i++)
            role[i] = (char)tolower((unsigned char)region->role_name[i]);
        snprintf(line, sizeof line, "%" PRIu32, region->place.line);
        medea_sheet_line(sheet, "region", region->name, paradigm_name(region->paradigm), role,
                         region->place.file ? region->place.file : "", line, NULL);
    }
    return (uint32_t)entry->number - 1;
}

uint32_t medea_sheet_path(medea_sheet *sheet, uint32_t parent, const medea_described_region *region,
                          const medea_place *site)
{
    const uint32_t number = region_number(sheet, region);
    const char *function = site ? site->function : "", *file = site && site->file ? site->file : "";
    const uint32_t line = site ? site->line : 0;
    uint64_t key = medea_hash_number(medea_hash_text(function), medea_raw_pair(parent, number));
    key = medea_hash_number(medea_hash_number(key, medea_hash_text(file)), line);
    medea_map_entry *entry = medea_entry(&sheet->paths, key);
    if (!entry->number) {
        entry->number = sheet->paths.count;
        *MEDEA_APPEND(sheet->path_regions, sheet->path_count) = number;
        char start[48], line_text[16];
        snprintf(start, sizeof start, "path\t%" PRId64 "\t%" PRIu32,
                 parent == MEDEA_NO_PATH ? -1 : (int64_t)parent, number);
        snprintf(line_text, sizeof line_text, "%" PRIu32, line);
        medea_sheet_line(sheet, start, site ? function : NULL, file, line_text, NULL);
    }
    return (uint32_t)entry->number - 1;
}

void medea_sheet_expect(medea_sheet *sheet, const medea_described_region *region)
{
    medea_entry(&sheet->measured_names, medea_hash_text(region->name))->number = region->paradigm;
}

bool medea_sheet_admits_sampled(const medea_sheet *sheet, medea_described_region *region)
{
    const medea_map_entry *measured =
        medea_map_find(&sheet->measured_names, medea_hash_text(region->name));
    if (!measured || measured->number != OTF2_PARADIGM_USER)
        return !measured;
    char *name = medea_text("%s()", region->name);
    region->name = medea_lasting(name);
    free(name);
    return true;
}

void medea_sheet_count_sample(medea_sheet *sheet, uint32_t path, const medea_place *place)
{
    sheet->sample_count++;
    if (!place)
        return;
    const uint32_t region = sheet->path_regions[path];
    medea_map_entry *entry =
        medea_entry(&sheet->source_lines, medea_hash_number(medea_hash_text(place->file),
                                                            medea_raw_pair(region, place->line)));
    if (!entry->pointer)
        entry->pointer = medea_zeroed(1, sizeof(source_line));
    source_line *line = entry->pointer;
    *line = (source_line){region, place, line->samples + 1};
}

/* Counters' names are never freed, so that their addresses tell them apart. */
static uint64_t key_of(uint32_t path, const char *counter)
{
    return counter ? medea_hash_number((uintptr_t)counter, path) : path;
}

medea_sheet_row *medea_sheet_row_of(medea_sheet_rows *rows, uint32_t path, const char *counter)
{
    medea_map_entry *place = medea_entry(&rows->places, key_of(path, counter));
    if (!place->number) {
        if (rows->count == rows->capacity)
            MEDEA_APPEND(rows->rows, rows->capacity)->path = path;
        rows->rows[rows->count++] = (medea_sheet_row){.path = path, .counter = counter};
        place->number = rows->count;
    }
    return &rows->rows[place->number - 1];
}

/* printf would take most of the time of a profile with a million iterations. */
static char *put_number(char *end, uint64_t number)
{
    char digits[20];
    int count = 0;
    do
        digits[count++] = (char)('0' + number % 10);
    while (number /= 10);
    while (count > 0)
        *end++ = digits[--count];
    return end;
}

static void write_row(FILE *file, const medea_sheet_row *row, double ns_per_tick)
{
    enum { TIMES = 4, FIELDS = TIMES + MEDEA_VALUE_PEAK - FIRST_COUNT };
    const double measured_ns = (double)row->values[MEDEA_VALUE_TICKS] * ns_per_tick;
    const double cost_ns = fmin(row->cost_ns, measured_ns);
    uint64_t fields[FIELDS] = {row->path, row->values[MEDEA_VALUE_VISITS],
                               (uint64_t)llround(measured_ns - cost_ns),
                               (uint64_t)llround(cost_ns + row->excluded_ns)};
    memcpy(fields + TIMES, row->values + FIRST_COUNT, (FIELDS - TIMES) * sizeof *fields);
    size_t count = FIELDS;
    while (count > 1 && fields[count - 1] == 0)
        count--;
    char line[FIELDS * 21], *end = line;
    for (size_t i = 0; count > 1 && i < count; i++) {
        end = put_number(end, fields[i]);
        *end++ = i + 1 < count ? '\t' : '\n';
    }
    fwrite(line, 1, (size_t)(end - line), file);
}

static void write_counter(medea_sheet *sheet, const medea_sheet_row *row)
{
    double peak;
    memcpy(&peak, &row->values[MEDEA_VALUE_PEAK], sizeof peak);
    char start[64];
    if (row->gain)
        snprintf(start, sizeof start, "count\t%" PRIu32 "\t%" PRIu64, row->path, row->gain);
    else
        snprintf(start, sizeof start, "peak\t%" PRIu32 "\t%.17g", row->path, peak);
    if (isfinite(peak))
        medea_sheet_line(sheet, start, row->counter, NULL);
    else
        medea_sheet_fact(sheet, "warning", "values of counters that are not finite were dropped");
}

void medea_sheet_write_rows(medea_sheet *sheet, medea_sheet_rows *rows, double ns_per_tick)
{
    for (size_t i = 0; i < rows->count; i++) {
        const medea_sheet_row *row = &rows->rows[i];
        if (row->counter)
            write_counter(sheet, row);
        else
            write_row(sheet->file, row, ns_per_tick);
        medea_map_remove(&rows->places,
                         medea_entry(&rows->places, key_of(row->path, row->counter)));
    }
    rows->count = 0;
}

void medea_sheet_rows_release(medea_sheet_rows *rows)
{
    free(rows->rows);
    medea_map_clear(&rows->places);
}

void medea_sheet_end_burst(medea_sheet *sheet)
{
    fputs("burst\n", sheet->file);
    flush(sheet);
}

void medea_sheet_finish(medea_sheet *sheet)
{
    for (size_t i = 0; i < sheet->source_lines.capacity; i++) {
        if (sheet->source_lines.entries[i].used) {
            const source_line *line = sheet->source_lines.entries[i].pointer;
            char start[80];
            snprintf(start, sizeof start, "line\t%" PRIu32 "\t%" PRIu64 "\t%" PRIu32, line->region,
                     line->samples, line->place->line);
            medea_sheet_line(sheet, start, line->place->file, NULL);
        }
    }
    close_with(sheet, "burst\nend\n");
}
