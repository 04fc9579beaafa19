#include "cli/lines.h"
#include "base/progress.h"
#include "cli/repl.h"
#include "cli/terminal.h"
#include <histedit.h>
#include <stdlib.h>
#include <string.h>

static const char blanks[] = " \t\r\n";

static bool starts_with_word(const char *text, const char *word)
{
    const size_t length = strlen(word);
    text += strspn(text, blanks);
    return strncasecmp(text, word, length) == 0 && strchr(" \t\r\n(*;", text[length]);
}

bool medea_is_sql(const char *text)
{
    static const char *const starts[] = {"select", "with",   "values",  "create", "drop",
                                         "insert", "update", "delete",  "alter",  "explain",
                                         "pragma", "vacuum", "replace", "begin",  "attach"};
    for (size_t i = 0; i < MEDEA_COUNT(starts); i++)
        if (starts_with_word(text, starts[i]))
            return true;
    return false;
}

/* The last character of `sql` outside comments, or a NUL if it ends inside a string or comment. */
static char last_sql_character(const char *sql)
{
    char last = ' ';
    for (; *sql; sql++) {
        const bool is_comment = medea_starts_with(sql, "/*");
        if (*sql == '\'' || *sql == '"' || is_comment)
            sql = is_comment ? strstr(sql + 2, "*/") : strchr(sql + 1, *sql);
        if (!sql)
            return '\0';
        if (is_comment)
            sql++;
        else if (medea_starts_with(sql, "--"))
            sql += strcspn(sql, "\n") - 1;
        else if (!strchr(blanks, *sql))
            last = *sql;
    }
    return last;
}

/* Whether `line` must be a new statement, not more of some SQL that lacks its semicolon. */
static bool starts_command(const char *line)
{
    const medea_command *command;
    for (size_t i = 0; (command = medea_command_at(i)) != NULL; i++)
        if (medea_starts_with(line, command->name) && starts_with_word(line, command->name) &&
            line[strlen(command->name)] != ';')
            return true;
    return starts_with_word(line, "quit") || starts_with_word(line, "exit");
}

static void execute(medea_lines *lines, const char *const *words, size_t count, const char *problem)
{
    char place[256];
    snprintf(place, sizeof place, "%s%sline %zu", lines->name ? lines->name : "",
             lines->name ? ": " : "", lines->first_line);
    medea_defaults defaults = lines->defaults;
    defaults.place = lines->numbers_lines ? place : NULL;
    int status = MEDEA_EXIT_USAGE;
    if (problem) {
        medea_error err;
        medea_error_set(&err, "%s", problem);
        if (defaults.place)
            medea_error_prefix(&err, "%s", place);
        medea_print_message("error", err.message);
    } else {
        status = medea_execute(&defaults, words, count);
    }
    if (status != MEDEA_EXIT_DONE && lines->exit_status != MEDEA_EXIT_FAILED)
        lines->exit_status = status == MEDEA_EXIT_GATE ? MEDEA_EXIT_GATE : MEDEA_EXIT_FAILED;
}

static void run_command(medea_lines *lines, const char *text)
{
    Tokenizer *tokenizer = tok_init(NULL);
    const char **words = NULL;
    int count = 0;
    const int state = tokenizer ? tok_str(tokenizer, text, &count, &words) : -1;
    if (state != 0) {
        execute(lines, NULL, 0, state < 0 ? "out of memory" : "a quote is not closed");
    } else if (count > 0) {
        const int skipped = count > 1 && strcmp(words[0], "medea") == 0; /* pasted from a shell */
        execute(lines, words + skipped, (size_t)(count - skipped), NULL);
    }
    if (tokenizer)
        tok_end(tokenizer);
}

/* The SQL in `text`, bare or after the word sql; else NULL. */
static const char *sql_of(const char *text)
{
    text += strspn(text, blanks);
    if (starts_with_word(text, "sql"))
        text += strlen("sql");
    return medea_is_sql(text) ? text + strspn(text, blanks) : NULL;
}

static void run_pending(medea_lines *lines)
{
    const char *text = medea_text_string(&lines->pending);
    if (lines->pending.failed)
        execute(lines, NULL, 0, "out of memory");
    else if (sql_of(text))
        execute(lines, (const char *[]){"sql", "--", sql_of(text)}, 3, NULL);
    else if (starts_with_word(text, "quit") || starts_with_word(text, "exit"))
        lines->ended = true;
    else if (*text)
        run_command(lines, text);
    medea_text_release(&lines->pending);
}

/* Adds `line`, and tells whether the statement is now whole. */
static bool add_line(medea_lines *lines, const char *line)
{
    medea_text *pending = &lines->pending;
    if (pending->length == 0)
        lines->first_line = lines->line;
    medea_text_add(pending, line);
    if (pending->failed)
        return true;
    if (medea_is_sql(pending->data)) {
        const char last = last_sql_character(pending->data);
        medea_text_add(pending, "\n");
        return last == ';' || (last && !line[strspn(line, blanks)]);
    }
    char *end = &pending->data[pending->length - 1];
    const bool goes_on = *end == '\\';
    if (goes_on || *end == ';')
        *end = ' ';
    return !goes_on;
}

void medea_lines_take(medea_lines *lines, const char *line)
{
    const char *pending = medea_text_string(&lines->pending);
    if (!line || (medea_is_sql(pending) && !strchr(",(", last_sql_character(pending)) &&
                  starts_command(line) && !medea_ends_with(pending, "FROM\n") &&
                  !medea_ends_with(pending, "from\n")))
        run_pending(lines);
    if (!line)
        return;
    lines->line++;
    const char *start = line + strspn(line, blanks);
    const bool is_blank = !*start || *start == '#' || medea_starts_with(start, "--");
    if ((lines->pending.length > 0 || !is_blank) && add_line(lines, line))
        run_pending(lines);
}

int medea_script_run(const medea_defaults *defaults, FILE *script, const char *name)
{
    medea_lines lines = {.defaults = *defaults, .name = name, .numbers_lines = true};
    char *line = NULL;
    size_t capacity = 0;
    while (!lines.ended && !medea_interrupted() && getline(&line, &capacity, script) >= 0) {
        line[strcspn(line, "\r\n")] = '\0';
        medea_lines_take(&lines, medea_skip_bom(line));
    }
    if (!medea_interrupted())
        medea_lines_take(&lines, NULL);
    medea_text_release(&lines.pending);
    free(line);
    return medea_interrupted() || ferror(script) ? MEDEA_EXIT_FAILED : lines.exit_status;
}
