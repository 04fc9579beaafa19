#include "record/launcher/line_counts.h"
#include "record/support/support.h"
#include <fcntl.h>
#include <ftw.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <yajl/yajl_tree.h>

enum { MOST_LINES = 300, LONGEST_FILE_NAME = 64 };

typedef struct {
    char *name; /* FILE:LINE */
    double count;
} line;

/* For nftw's callback. */
static struct {
    size_t prefix_length;
    line *lines;
    size_t count, unread;
} found;

void medea_line_counts_prepare(const char *raw_folder)
{
    if (getenv("GCOV_PREFIX"))
        return;
    char *prefix = medea_text("%s/gcov", raw_folder);
    setenv("GCOV_PREFIX", prefix, 1);
    setenv("GCOV_PREFIX_STRIP", "0", 1);
    free(prefix);
}

/* NULL if gcov fails. It is $GCOV where the compiler is not the default one. */
static yajl_val ask_gcov(const char *counters)
{
    const char *chosen = getenv("GCOV");
    const char *words[] = {chosen ? chosen : "gcov", "--json-format", "--stdout", counters, NULL};
    char *answer = medea_text("%s.json", counters), *text = NULL;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, answer, O_WRONLY | O_CREAT | O_TRUNC,
                                     0600);
    pid_t child;
    int status = 1;
    if (posix_spawnp(&child, words[0], &actions, NULL, (char *const *)words, environ) == 0)
        waitpid(child, &status, 0);
    posix_spawn_file_actions_destroy(&actions);
    FILE *file = status == 0 ? fopen(answer, "re") : NULL;
    size_t size = 0;
    yajl_val tree =
        file && getdelim(&text, &size, '\0', file) > 0 ? yajl_tree_parse(text, NULL, 0) : NULL;
    if (file)
        fclose(file);
    free(text);
    free(answer);
    return tree;
}

static yajl_val member(yajl_val object, const char *key, yajl_type type)
{
    return yajl_tree_get(object, (const char *[]){key, NULL}, type);
}

static void add_file(yajl_val file)
{
    yajl_val path = member(file, "file", yajl_t_string),
             lines = member(file, "lines", yajl_t_array);
    for (size_t i = 0; path && lines && i < lines->u.array.len; i++) {
        yajl_val count = member(lines->u.array.values[i], "count", yajl_t_number);
        yajl_val number = member(lines->u.array.values[i], "line_number", yajl_t_number);
        if (!count || !number || !(count->u.number.d > 0))
            continue;
        char *name = medea_text("%.*s:%lld", LONGEST_FILE_NAME, basename(path->u.string),
                                number->u.number.i);
        for (char *sign = name; (sign = strchr(sign, '=')) != NULL;)
            *sign = '_';
        *MEDEA_APPEND(found.lines, found.count) = (line){name, count->u.number.d};
    }
}

/* Below the prefix, a file of counters has the path at which the compiler left its graph. */
static int add_object(const char *path, const struct stat *info, int type, struct FTW *walk)
{
    (void)info, (void)walk;
    const char *ending = strrchr(path, '.');
    if (type != FTW_F || !ending || strcmp(ending, ".gcda") != 0)
        return 0;
    char *graph = medea_text("%.*s.gcno", (int)(ending - path), path);
    yajl_val tree = symlink(graph + found.prefix_length, graph) == 0 ? ask_gcov(path) : NULL;
    yajl_val files = member(tree, "files", yajl_t_array);
    for (size_t i = 0; files && i < files->u.array.len; i++)
        add_file(files->u.array.values[i]);
    found.unread += !files;
    yajl_tree_free(tree);
    free(graph);
    return 0;
}

static int by_name(const void *first, const void *second)
{
    return strcmp(((const line *)first)->name, ((const line *)second)->name);
}

static int by_count(const void *first, const void *second)
{
    const line *a = first, *b = second;
    return a->count != b->count ? (a->count < b->count) - (a->count > b->count) : by_name(a, b);
}

/* A template's or a header's line comes once for each use. Returns the sum of all. */
static double merge_lines(void)
{
    double all = 0;
    qsort(found.lines, found.count, sizeof *found.lines, by_name);
    for (line *at = found.lines, *first = at; at < found.lines + found.count; at++) {
        all += at->count;
        first = by_name(first, at) == 0 ? first : at;
        if (first != at) {
            first->count += at->count;
            at->count = 0;
        }
    }
    qsort(found.lines, found.count, sizeof *found.lines, by_count);
    return all;
}

void medea_line_counts_note(const char *raw_folder, FILE *notes)
{
    char *prefix = medea_text("%s/gcov", raw_folder);
    found.prefix_length = strlen(prefix);
    nftw(prefix, add_object, 16, FTW_PHYS);
    if (found.unread > 0)
        medea_say("warning: gcov could not read the counters of %zu object files, so no lines are "
                  "counted; keep the "
                  "compiler's .gcno files, and set GCOV to its own gcov",
                  found.unread);
    if (found.count > 0 && found.unread == 0) {
        fprintf(notes, "fact executions=%.0f%c", merge_lines(), '\0');
        for (size_t i = 0; i < found.count && i < MOST_LINES && found.lines[i].count > 0; i++)
            fprintf(notes, "fact executions:%s=%.0f%c", found.lines[i].name, found.lines[i].count,
                    '\0');
        fflush(notes);
    }
    for (size_t i = 0; i < found.count; i++)
        free(found.lines[i].name);
    free(found.lines);
    free(prefix);
}
