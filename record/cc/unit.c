#include "record/cc/unit.h"
#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define PARSED_NAME "preprocessed.c"

static bool starts(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* gcc's <stdatomic.h> hands atomic objects to built-ins that in clang refuse them. */
static void hide_atomic(char *text)
{
    static const char keyword[] = "_Atomic";
    for (char *at = text; (at = strstr(at, keyword)); at++) {
        const char *after = at + strlen(keyword);
        if (at > text && !isalnum((unsigned char)at[-1]) && at[-1] != '_' &&
            !isalnum((unsigned char)*after) && *after != '_')
            memcpy(at, after[strspn(after, " \t")] == '(' ? "typeof " : "       ",
                   (size_t)(after - at));
    }
}

/* libclang reads a copy, with the same offsets, that lacks what would only mislead it. */
static char *copy_for_parser(const medea_unit *unit)
{
    char *copy = memcpy(medea_zeroed(unit->size + 1, 1), unit->text, unit->size);
    for (char *line = copy; *line;) {
        const size_t length = strcspn(line, "\n");
        const char *first = line + strspn(line, " \t");
        if (starts(first, "#define") || starts(first, "#undef") ||
            (starts(first, "#pragma") && !starts(first, "#pragma pack")))
            memset(line, ' ', length);
        line += length + (line[length] == '\n');
    }
    if (!strstr(copy, "__c11_atomic_"))
        hide_atomic(copy);
    return copy;
}

static const char *gnu_standard(const char *standard)
{
    if (standard && (strstr(standard, "89") || strstr(standard, "90")))
        return "-std=gnu89";
    return standard && standard[strcspn(standard, "0123456789")] == '2' && !strstr(standard, "201")
               ? "-std=gnu2x"
               : "-std=gnu17";
}

bool medea_unit_parse(medea_unit *unit, const char *standard)
{
    const char *const options[] = {gnu_standard(standard),
                                   "-undef",
                                   "-w",
                                   "-ferror-limit=0",
                                   "-fbracket-depth=4096",
                                   "-D_Float16=float",
                                   "-D_Float32=float",
                                   "-D_Float32x=double",
                                   "-D_Float64=double",
                                   "-D_Float64x=long double",
                                   "-D_Float128=long double",
                                   "-D__malloc__(...)=__malloc__"};
    char *copy = copy_for_parser(unit);
    struct CXUnsavedFile file = {PARSED_NAME, copy, unit->size};
    unit->index = clang_createIndex(0, 0);
    unit->parsed = clang_parseTranslationUnit(unit->index, PARSED_NAME, options,
                                              sizeof options / sizeof *options, &file, 1,
                                              CXTranslationUnit_KeepGoing);
    free(copy);
    unit->file = unit->parsed ? clang_getFile(unit->parsed, PARSED_NAME) : NULL;
    return unit->file;
}

void medea_unit_release(medea_unit *unit)
{
    for (size_t i = 0; i < unit->probe_count; i++) {
        free((char *)unit->probes[i].name);
        free((char *)unit->probes[i].function);
        free((char *)unit->probes[i].file);
    }
    for (size_t i = 0; i < unit->insertion_count; i++)
        free(unit->insertions[i].text);
    for (size_t i = 0; i < unit->omission_count; i++)
        free(unit->omissions[i]);
    free(unit->probes);
    free(unit->insertions);
    free(unit->omissions);
    free(unit->text);
    medea_map_clear(&unit->names);
    clang_disposeTranslationUnit(unit->parsed);
    clang_disposeIndex(unit->index);
}

char *medea_take_string(CXString string)
{
    const char *text = clang_getCString(string);
    char *copy = medea_text("%s", text ? text : "");
    clang_disposeString(string);
    return copy;
}

size_t medea_offset_of(CXSourceLocation location)
{
    unsigned offset;
    clang_getExpansionLocation(location, NULL, NULL, NULL, &offset);
    return offset;
}

CXSourceLocation medea_unit_location(const medea_unit *unit, size_t offset)
{
    return clang_getLocationForOffset(unit->parsed, unit->file, (unsigned)offset);
}

static char *file_at(const medea_unit *unit, size_t offset, unsigned *line)
{
    CXString file;
    clang_getPresumedLocation(medea_unit_location(unit, offset), &file, line, NULL);
    return medea_take_string(file);
}

unsigned medea_unit_line(const medea_unit *unit, size_t offset)
{
    unsigned line;
    free(file_at(unit, offset, &line));
    return line;
}

/* The second of a line, as from a macro, is "loop @file.c:12.2". */
static char *placed_name(medea_unit *unit, const char *keyword, const char *file, unsigned line)
{
    char *name = medea_text("%s @%s:%u", keyword, basename(file), line);
    const uint64_t count = ++medea_entry(&unit->names, medea_hash_text(name))->number;
    if (count == 1)
        return name;
    char *numbered = medea_text("%s.%u", name, (unsigned)count);
    free(name);
    return numbered;
}

size_t medea_unit_add_probe(medea_unit *unit, medea_probe_kind kind, const char *name,
                            const char *function, size_t offset)
{
    unsigned line;
    char *file = file_at(unit, offset, &line);
    char *whole = kind == MEDEA_PROBE_FUNCTION || kind == MEDEA_PROBE_CALL
                      ? medea_text("%s", name)
                      : placed_name(unit, name, file, line);
    if (kind == MEDEA_PROBE_CALL) /* asked for by name, and so not dropped with its caller */
        function = name;
    const medea_verdict verdict = medea_rules_judge(unit->rules, whole, function);
    if (verdict.is_excluded) {
        free(whole);
        free(file);
        return MEDEA_NO_PROBE;
    }
    const uint64_t place = kind == MEDEA_PROBE_CALL ? 0 : medea_hash_text(file);
    *MEDEA_APPEND(unit->probes, unit->probe_count) =
        (medea_source_probe){.kind = (unsigned char)kind,
                             .line = line,
                             .name = whole,
                             .function = medea_text("%s", function),
                             .file = file,
                             .id = medea_hash_number(medea_hash_text(whole), place)};
    return unit->probe_count - 1;
}

__attribute__((format(printf, 1, 0))) static char *formatted(const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        medea_die("out of memory");
    return text;
}

void medea_unit_insert(medea_unit *unit, size_t offset, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const medea_insertion insertion = {offset, unit->insertion_count, formatted(format, arguments)};
    va_end(arguments);
    *MEDEA_APPEND(unit->insertions, unit->insertion_count) = insertion;
}

void medea_unit_omit(medea_unit *unit, size_t offset, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *why = formatted(format, arguments);
    va_end(arguments);
    unsigned line;
    char *file = file_at(unit, offset, &line);
    *MEDEA_APPEND(unit->omissions, unit->omission_count) =
        medea_text("%s:%u: left alone: %s", file, line, why);
    free(file);
    free(why);
}
