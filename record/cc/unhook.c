#include "record/cc/unhook.h"
#include "record/cc/compiler.h"
#include "record/common/raw.h"
#include "record/support/support.h"
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* What the survey calls the preprocessed source, whose own markers it does not see. */
#define UNIT "medea-unit"

/* The instances of a template share a place, and keep their hooks unless all are dropped. */
enum { DROPPED = 1, KEPT = 2 };

/* A line marker reads: # LINE "FILE" FLAGS */
static bool is_marker(const char *line)
{
    return line[0] == '#' && line[1] == ' ' && isdigit((unsigned char)line[2]);
}

static FILE *create(const char *path)
{
    FILE *file = fopen(path, "we");
    if (!file)
        medea_die("cannot write %s: %s", path, strerror(errno));
    return file;
}

static void finish(FILE *file, const char *path)
{
    if (ferror(file) || fclose(file) != 0)
        medea_die("cannot write %s: %s", path, strerror(errno));
}

static const char *next_line(const char *line)
{
    line = strchrnul(line, '\n');
    return line + (*line == '\n');
}

/* All of it counts as a system header, since some of it would not compile otherwise. */
static void write_unmarked(const char *text, const char *path)
{
    FILE *file = create(path);
    fputs("# 1 \"" UNIT "\" 3\n", file);
    for (const char *line = text; *line; line = next_line(line))
        if (is_marker(line))
            fputc('\n', file);
        else
            fwrite(line, 1, (size_t)(next_line(line) - line), file);
    finish(file, path);
}

/* A function reads: node: { title: "FILE:SYMBOL" label: "NAME\nFILE:LINE:COLUMN" } */
static bool read_function(char *line, medea_rules rules, medea_map *places)
{
    char *label = strstr(line, "\" label: "), *place = label ? strstr(label, "\\n" UNIT ":") : NULL;
    if (!place || strstr(place, "shape")) /* that is one which is only declared */
        return false;
    const unsigned long number = strtoul(place + strlen("\\n" UNIT ":"), &place, 10);
    const unsigned long column = *place == ':' ? strtoul(place + 1, NULL, 10) : 0;
    *label = '\0';
    const char *symbol = label;
    while (symbol > line && !strchr(":\"", symbol[-1]))
        symbol--;
    const bool is_dropped = medea_rules_judge(rules, symbol, NULL).is_excluded;
    medea_entry(places, medea_raw_pair((uint32_t)number, (uint32_t)column))->number |=
        is_dropped ? DROPPED : KEPT;
    return is_dropped;
}

/* Returns whether any function is dropped. */
static bool survey(const medea_arguments *arguments, const char *text, medea_rules rules,
                   medea_map *places)
{
    char *unmarked = medea_scratch_path("unit"), *assembly = medea_scratch_path("unit.s");
    char *graph_path = medea_scratch_path("unit.ci"), *log = medea_scratch_path("log");
    write_unmarked(text, unmarked);
    const medea_word source = {.text = unmarked, .language = "c++-cpp-output"};
    medea_words words = medea_compiler_step(arguments, &source, "-S", assembly);
    const char *const options[] = {"-finstrument-functions", "-fcallgraph-info", "-fno-lto", "-O0"};
    for (size_t i = 0; i < sizeof options / sizeof *options; i++)
        medea_words_add(&words, options[i]);
    bool drops = false;
    if (medea_compiler_run(words, log) == 0 && access(graph_path, R_OK) == 0) {
        char *graph = medea_read_file(graph_path, &(size_t){0}), *rest = graph;
        for (char *line; (line = strsep(&rest, "\n"));)
            drops |= read_function(line, rules, places);
        free(graph);
    }
    free(unmarked);
    free(assembly);
    free(graph_path);
    free(log);
    return drops;
}

/* Where the copy is, by the last marker. */
typedef struct {
    unsigned long line;
    const char *file, *flags; /* the file starts after its first quote, and ends with the second */
    int file_length;
} position;

static position read_marker(const char *line)
{
    char *file;
    position at = {.line = strtoul(line + 2, &file, 10)};
    const char *end = strchrnul(line, '\n');
    const char *quote = memrchr(file, '"', (size_t)(end - file));
    at.file = file + strspn(file, " ") + 1;
    at.file_length = quote && quote >= at.file ? (int)(quote + 1 - at.file) : 0;
    at.flags = quote && memchr(quote, '3', (size_t)(end - quote)) ? " 3" : "";
    return at;
}

static bool is_in_name(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_' || letter == '$' ||
           (unsigned char)letter > 127;
}

/* Of the token by which gcc places a function: a name, a destructor's tilde, a lambda's bracket. */
static size_t length_of_token(const char *token)
{
    size_t length = 0;
    while (is_in_name(token[length]))
        length++;
    return length == 0 && (*token == '~' || *token == '[') ? 1 : length;
}

static void copy_line(FILE *file, const char *line, uint32_t number, position at,
                      const medea_map *places)
{
    const char *copied = line, *end = next_line(line);
    for (const char *token = line; line[0] != '#' && at.file_length > 0 && token < end;) {
        const size_t length = length_of_token(token);
        const medea_map_entry *place =
            length > 0
                ? medea_map_find(places, medea_raw_pair(number, (uint32_t)(token - line) + 1))
                : NULL;
        if (place && place->number == DROPPED) {
            fprintf(file, "%.*s\n# %lu \"" MEDEA_UNHOOKED_FOLDER "%.*s%s\n%.*s\n# %lu \"%.*s%s\n",
                    (int)(token - copied), copied, at.line, at.file_length, at.file, at.flags,
                    (int)length, token, at.line, at.file_length, at.file, at.flags);
            copied = token + length;
        }
        token += length > 0 ? length : 1;
    }
    fwrite(copied, 1, (size_t)(end - copied), file);
}

static void write_marked(const char *text, const medea_map *places, const char *path)
{
    FILE *file = create(path);
    position at = {0};
    uint32_t number = 1;
    for (const char *line = text; *line; line = next_line(line), number++) {
        copy_line(file, line, number, at, places);
        if (is_marker(line))
            at = read_marker(line);
        else
            at.line++;
    }
    finish(file, path);
}

bool medea_unhook(const medea_arguments *arguments, const medea_word *source, medea_rules rules,
                  const char *path)
{
    char *log = medea_scratch_path("log");
    const int status = medea_compiler_run(medea_compiler_step(arguments, source, "-E", path), log);
    free(log);
    if (status != 0)
        return false;
    char *text = medea_read_file(path, &(size_t){0});
    medea_map places = {0};
    const bool drops = survey(arguments, text, rules, &places);
    if (drops)
        write_marked(text, &places, path);
    medea_map_clear(&places);
    free(text);
    return drops;
}
