#include "cli/dot_commands.h"
#include "cli/options.h"
#include "cli/terminal.h"
#include "study/manage.h"
#include "study/output_guard.h"
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    medea_session *session;
    const char *const *arguments;
    size_t count;
    medea_dot_equivalent *instead;
} dot_call;

const char *medea_session_store(const medea_session *session)
{
    return medea_store_path(&(medea_call){.given = (struct medea_given *)session->defaults.options,
                                          .given_count = session->defaults.option_count});
}

/* Sets a common option for later lines, or takes it back for a NULL value. */
static void set_option(medea_session *session, const char *word, const char *value)
{
    const medea_option *option = medea_option_find(NULL, word);
    medea_defaults *defaults = &session->defaults;
    struct medea_given *options =
        medea_pool_take(&session->pool, defaults->option_count + 1, sizeof *options);
    size_t count = 0;
    if (!options)
        return;
    for (size_t i = 0; i < defaults->option_count; i++)
        if (defaults->options[i].option != option)
            options[count++] = defaults->options[i];
    if (value)
        options[count++] = (struct medea_given){option, medea_pool_text(&session->pool, value)};
    defaults->options = options;
    defaults->option_count = count;
}

/* A pattern may have SQL's % or the shell's *. */
static bool is_asked_for(dot_call *call, const char *table)
{
    char pattern[256];
    snprintf(pattern, sizeof pattern, "%s", call->count ? call->arguments[0] : "*");
    for (char *at = pattern; (at = strchr(at, '%')) != NULL;)
        *at = '*';
    return fnmatch(pattern, table, FNM_CASEFOLD) == 0;
}

static void add_name(medea_text *text, const char *name)
{
    bool is_plain = isalpha((unsigned char)*name);
    for (const char *at = name; *at; at++)
        is_plain &= isalnum((unsigned char)*at) || *at == '_';
    medea_text quoted = {0};
    if (!is_plain)
        medea_text_add_quoted(&quoted, name, '"');
    medea_add_printable(text, is_plain ? name : medea_text_string(&quoted));
    text->failed |= quoted.failed;
    medea_text_release(&quoted);
}

/* Views and virtual tables are shown as tables too: a user needs their columns, not their making.
 */
static medea_status add_schema(medea_study *study, const char *table, medea_text *out,
                               medea_error *err)
{
    medea_text sql = {0};
    medea_result result = {0};
    medea_text_add(&sql, "SELECT name, type FROM pragma_table_info(");
    medea_text_add_quoted(&sql, table, '\'');
    medea_text_add(&sql, ")");
    medea_status status =
        medea_study_sql(study, medea_text_string(&sql), &(medea_import){0}, &result, err);
    medea_item *rows = medea_result_find(&result, MEDEA_ITEM_TABLE, NULL);
    if (status == MEDEA_OK)
        status = rows ? medea_item_collect(rows, err) : medea_fail_memory(err);
    medea_text_add(out, "CREATE TABLE ");
    add_name(out, table);
    for (size_t row = 0; status == MEDEA_OK && row < rows->table->row_count; row++) {
        medea_label buffer;
        medea_text_add(out, row ? ",\n  " : " (\n  ");
        add_name(out, medea_value_text(medea_table_value(rows->table, "name", row), &buffer));
        const char *type = medea_value_text(medea_table_value(rows->table, "type", row), &buffer);
        medea_text_add(out, *type ? " " : "");
        medea_add_printable(out, type);
    }
    medea_text_add(out, "\n);\n");
    medea_result_release(&result);
    medea_text_release(&sql);
    return status;
}

static medea_status list_tables(dot_call *call, bool with_columns, medea_error *err)
{
    medea_table *runs = NULL, *catalogue = NULL;
    medea_text out = {0};
    medea_study *study = medea_study_create(medea_session_store(call->session));
    medea_status status =
        study ? medea_study_names(study, &runs, &catalogue, err) : medea_fail_memory(err);
    const medea_names *names =
        status == MEDEA_OK ? &medea_table_find(catalogue, "name")->words : NULL;
    for (size_t i = 0; status == MEDEA_OK && i < names->count; i++) {
        if (!is_asked_for(call, names->strings[i]))
            continue;
        if (with_columns) {
            status = add_schema(study, names->strings[i], &out, err);
        } else {
            add_name(&out, names->strings[i]);
            medea_text_add(&out, "\n");
        }
    }
    if (status == MEDEA_OK && out.length == 0 && call->count > 0)
        status = medea_fail(err, MEDEA_ERR_DATA, "no table is called %s; `.tables` lists them",
                            call->arguments[0]);
    if (status == MEDEA_OK)
        fputs(medea_text_string(&out), stdout);
    medea_text_release(&out);
    medea_table_destroy(runs);
    medea_table_destroy(catalogue);
    medea_study_destroy(study);
    return call->session->is_output_once ? medea_session_end_output(call->session, status, err)
                                         : status;
}

static medea_status tables(dot_call *call, medea_error *err)
{
    return list_tables(call, false, err);
}

static medea_status schema(dot_call *call, medea_error *err)
{
    return list_tables(call, true, err);
}

static medea_status indexes(dot_call *call, medea_error *err)
{
    (void)err;
    *call->instead = (medea_dot_equivalent){
        {"sql", "SELECT name, tbl_name AS \"table\" FROM sqlite_schema WHERE type = 'index' "
                "AND tbl_name NOT GLOB 'medea_*'"},
        2};
    return MEDEA_OK;
}

static medea_status mode(dot_call *call, medea_error *err)
{
    const char *name = call->arguments[0];
    const bool is_csv = strcmp(name, "csv") == 0, is_json = strcmp(name, "json") == 0;
    if (!is_csv && !is_json && strcmp(name, "table") != 0 && strcmp(name, "box") != 0 &&
        strcmp(name, "list") != 0 && !medea_starts_with(name, "col"))
        return medea_fail(err, MEDEA_ERR_USAGE, "the modes are csv, json and column, not %s", name);
    set_option(call->session, "--csv", is_csv ? "" : NULL);
    set_option(call->session, "--json", is_json ? "" : NULL);
    return MEDEA_OK;
}

static bool is_on(const dot_call *call)
{
    const char *word = call->arguments[0];
    return !strcasecmp(word, "on") || !strcasecmp(word, "yes") || !strcmp(word, "1");
}

static medea_status headers(dot_call *call, medea_error *err)
{
    return is_on(call) ? MEDEA_OK
                       : medea_fail(err, MEDEA_ERR_USAGE, "medea always prints the columns' names");
}

static medea_status timer(dot_call *call, medea_error *err)
{
    (void)err;
    call->session->shows_time = is_on(call);
    return MEDEA_OK;
}

static medea_status open_store(dot_call *call, medea_error *err)
{
    (void)err;
    set_option(call->session, "--db", call->arguments[0]);
    return MEDEA_OK;
}

static medea_status databases(dot_call *call, medea_error *err)
{
    (void)err;
    fputs("main: ", stdout);
    medea_print_wrapped(stdout, medea_session_store(call->session), 0, 0);
    return MEDEA_OK;
}

static medea_status read_script(dot_call *call, medea_error *err)
{
    (void)err;
    *call->instead = (medea_dot_equivalent){{"script", call->arguments[0]}, 2};
    return MEDEA_OK;
}

static medea_status import(dot_call *call, medea_error *err)
{
    const size_t skipped = strcmp(call->arguments[0], "--csv") == 0;
    if (call->count != skipped + 2)
        return medea_fail(err, MEDEA_ERR_USAGE, ".import needs FILE TABLE");
    *call->instead = (medea_dot_equivalent){
        {"import", call->arguments[skipped], "--run", call->arguments[skipped + 1]}, 4};
    return MEDEA_OK;
}

medea_status medea_session_end_output(medea_session *session, medea_status status, medea_error *err)
{
    if (!session->output.stream)
        return MEDEA_OK;
    const bool is_written = fflush(stdout) == 0 && !ferror(stdout);
    clearerr(stdout);
    dup2(session->usual_output, STDOUT_FILENO);
    close(session->usual_output);
    if (status == MEDEA_OK && !is_written)
        status = medea_fail(err, MEDEA_ERR_IO, "cannot write %s", session->output.path);
    status = medea_draft_close(&session->output, status, err);
    session->output.stream = NULL;
    session->is_output_once = false;
    return status;
}

static medea_status output(dot_call *call, medea_error *err)
{
    medea_session *session = call->session;
    medea_status status = medea_session_end_output(session, MEDEA_OK, err);
    if (status != MEDEA_OK || call->count == 0 || strcmp(call->arguments[0], "stdout") == 0)
        return status;
    const char *path = medea_pool_text(&session->pool, call->arguments[0]);
    medea_draft *draft = &session->output;
    status = medea_output_guard(path, NULL, 0, err);
    if (status == MEDEA_OK)
        status = medea_draft_open(draft, path, err);
    if (status != MEDEA_OK) {
        draft->stream = NULL;
        return status;
    }
    fflush(stdout);
    session->usual_output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    if (session->usual_output < 0 || dup2(fileno(draft->stream), STDOUT_FILENO) < 0)
        return medea_session_end_output(
            session, medea_fail(err, MEDEA_ERR_IO, "cannot write %s: %s", path, strerror(errno)),
            err);
    return MEDEA_OK;
}

static medea_status once(dot_call *call, medea_error *err)
{
    const medea_status status = output(call, err);
    call->session->is_output_once = call->session->output.stream != NULL;
    return status;
}

static medea_status quit(dot_call *call, medea_error *err)
{
    (void)err;
    call->session->has_ended = true;
    return MEDEA_OK;
}

static medea_status help(dot_call *call, medea_error *err);

static const struct dot_command {
    const char *name, *arguments, *help;
    size_t least, most;
    medea_status (*run)(dot_call *call, medea_error *err);
} commands[] = {
    {".tables", "[PATTERN]", "list the tables and views", 0, 1, tables},
    {".schema", "[PATTERN]", "show their columns", 0, 1, schema},
    {".help", "", "show this list", 0, 1, help},
    {".mode", "csv|json|column", "print later results like this", 1, 1, mode},
    {".headers", "on", "name the columns, as medea always does", 1, 1, headers},
    {".output", "[FILE]", "write later results to FILE, or to the screen again", 0, 1, output},
    {".once", "FILE", "write the next result to FILE", 1, 1, once},
    {".open", "FILE", "use another store", 1, 1, open_store},
    {".databases", "", "name the store", 0, 0, databases},
    {".import", "FILE TABLE", "import a file under a name", 2, 3, import},
    {".indexes", "", "list your own indexes", 0, 0, indexes},
    {".read", "FILE", "run a script", 1, 1, read_script},
    {".timer", "on|off", "say how long each line takes", 1, 1, timer},
    {".quit", "", "leave", 0, 0, quit},
    {".exit", "", "leave", 0, 0, quit}};

static medea_status help(dot_call *call, medea_error *err)
{
    (void)call, (void)err;
    for (const struct dot_command *at = commands; at < commands + MEDEA_COUNT(commands); at++)
        printf("%-11s%-17s%s\n", at->name, at->arguments, at->help);
    puts("`help` lists medea's own commands.");
    return MEDEA_OK;
}

bool medea_is_dot_command(const char *line)
{
    line += strspn(line, " \t");
    return line[0] == '.' && isalpha((unsigned char)line[1]);
}

const char *medea_dot_command_name(size_t index)
{
    return index < MEDEA_COUNT(commands) ? commands[index].name : NULL;
}

/* As in sqlite3, the start of a name will do. */
medea_status medea_dot_command_run(medea_session *session, const char *const *words, size_t count,
                                   medea_dot_equivalent *instead, medea_error *err)
{
    const struct dot_command *command = commands, *end = commands + MEDEA_COUNT(commands);
    while (command < end && !medea_starts_with(command->name, words[0]))
        command++;
    if (command == end)
        return medea_fail(
            err, MEDEA_ERR_USAGE,
            "medea has no %s; `.help` lists what it has, and sqlite3 itself opens the store",
            words[0]);
    if (count - 1 < command->least || count - 1 > command->most)
        return medea_fail(err, MEDEA_ERR_USAGE, "write it as %s %s", command->name,
                          command->arguments);
    const medea_status status =
        command->run(&(dot_call){session, words + 1, count - 1, instead}, err);
    fflush(stdout);
    return status == MEDEA_OK && session->pool.failed ? medea_fail_memory(err) : status;
}
