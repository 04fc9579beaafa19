#include "cli/lines.h"
#include "base/progress.h"
#include "cli/repl.h"
#include "cli/terminal.h"
#include <histedit.h>
#include <omp.h>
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
    return starts_with_word(line, "quit") || starts_with_word(line, "exit") ||
           (*line == '.' && medea_is_dot_command(line));
}

typedef struct {
    char text[256];
} line_place;

static line_place place_of(const medea_lines *lines)
{
    line_place place;
    snprintf(place.text, sizeof place.text, "%s%sline %zu", lines->name ? lines->name : "",
             lines->name ? ": " : "", lines->first_line);
    return place;
}

static void complain(medea_lines *lines, const char *problem)
{
    medea_error err;
    medea_error_set(&err, "%s", problem);
    if (lines->numbers_lines)
        medea_error_prefix(&err, "%s", place_of(lines).text);
    medea_print_message("error", err.message);
    lines->exit_status = MEDEA_EXIT_FAILED;
}

static void end_output(medea_lines *lines, bool keeps_it)
{
    medea_error err;
    if (medea_session_end_output(&lines->session, keeps_it ? MEDEA_OK : MEDEA_ERR_DATA, &err) !=
            MEDEA_OK &&
        keeps_it)
        complain(lines, err.message);
}

static bool reads_own_output(const medea_session *session, const char *const *words, size_t count)
{
    for (size_t i = 1; session->output.stream && i < count; i++)
        if (medea_same_file(words[i], session->output.path))
            return true;
    return false;
}

static void execute(medea_lines *lines, const char *const *words, size_t count)
{
    medea_session *session = &lines->session;
    if (reads_own_output(session, words, count)) {
        end_output(lines, false);
        complain(lines, "the output would replace an input, so it goes to the screen again");
        return;
    }
    const line_place place = place_of(lines);
    medea_defaults defaults = session->defaults;
    defaults.place = lines->numbers_lines ? place.text : NULL;
    const double start = omp_get_wtime();
    const int status = medea_execute(&defaults, words, count);
    if (session->shows_time)
        fprintf(stderr, "Run time: %s\n", medea_show_seconds(omp_get_wtime() - start));
    if (status != MEDEA_EXIT_DONE && lines->exit_status != MEDEA_EXIT_FAILED)
        lines->exit_status = status == MEDEA_EXIT_GATE ? MEDEA_EXIT_GATE : MEDEA_EXIT_FAILED;
    if (session->is_output_once)
        end_output(lines, status == MEDEA_EXIT_DONE || status == MEDEA_EXIT_GATE);
}

static void run_dot_command(medea_lines *lines, const char *const *words, size_t count)
{
    medea_error err;
    medea_dot_equivalent instead = {0};
    const medea_status status =
        medea_dot_command_run(&lines->session, words, count, &instead, &err);
    if (status != MEDEA_OK)
        complain(lines, err.message);
    else if (instead.count > 0)
        execute(lines, instead.words, instead.count);
}

static void run_command(medea_lines *lines, const char *text)
{
    Tokenizer *tokenizer = tok_init(NULL);
    const char **words = NULL;
    int count = 0;
    const int state = tokenizer ? tok_str(tokenizer, text, &count, &words) : -1;
    if (state != 0) {
        complain(lines, state < 0 ? "out of memory" : "a quote is not closed");
    } else if (count > 0 && medea_is_dot_command(words[0])) {
        run_dot_command(lines, words, (size_t)count);
    } else if (count > 0) {
        const int skipped = count > 1 && strcmp(words[0], "medea") == 0; /* pasted from a shell */
        execute(lines, words + skipped, (size_t)(count - skipped));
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
        complain(lines, "out of memory");
    else if (sql_of(text))
        execute(lines, (const char *[]){"sql", "--", sql_of(text)}, 3);
    else if (starts_with_word(text, "quit") || starts_with_word(text, "exit"))
        lines->session.has_ended = true;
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

int medea_lines_finish(medea_lines *lines)
{
    end_output(lines, !medea_interrupted() && !lines->session.is_output_once);
    medea_text_release(&lines->pending);
    medea_pool_release(&lines->session.pool);
    return lines->exit_status;
}

int medea_script_run(const medea_defaults *defaults, FILE *script, const char *name)
{
    medea_lines lines = {.session.defaults = *defaults, .name = name, .numbers_lines = true};
    char *line = NULL;
    size_t capacity = 0;
    while (!lines.session.has_ended && !medea_interrupted() &&
           getline(&line, &capacity, script) >= 0) {
        line[strcspn(line, "\r\n")] = '\0';
        medea_lines_take(&lines, medea_skip_bom(line));
    }
    if (!medea_interrupted())
        medea_lines_take(&lines, NULL);
    const int status = medea_lines_finish(&lines);
    free(line);
    return medea_interrupted() || ferror(script) ? MEDEA_EXIT_FAILED : status;
}
