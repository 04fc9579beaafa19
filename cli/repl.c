/* The REPL on a terminal: libedit gives editing and history. */
#include "cli/repl.h"
#include "base/progress.h"
#include "cli/complete.h"
#include "cli/lines.h"
#include "cli/terminal.h"
#include <fcntl.h>
#include <histedit.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { HISTORY_LINES = 2000, MOST_LISTED = 200 };

static volatile sig_atomic_t is_open;

bool medea_repl_is_open(void)
{
    return is_open;
}

static medea_lines *lines_of(EditLine *editor)
{
    medea_lines *lines = NULL;
    el_get(editor, EL_CLIENTDATA, &lines);
    return lines;
}

static const char *prompt(EditLine *editor)
{
    return lines_of(editor)->pending.length ? "  ...> " : "medea> ";
}

static FILE *screen_of(EditLine *editor)
{
    FILE *screen = NULL;
    el_get(editor, EL_GETFP, 1, &screen);
    return screen;
}

static void list_candidates(FILE *screen, const medea_names *candidates)
{
    const size_t count = MEDEA_MIN(candidates->count, MOST_LISTED);
    int widest = 0;
    for (size_t i = 0; i < count; i++)
        widest = MEDEA_MAX(widest, medea_text_width(candidates->strings[i]) + 2);
    const size_t per_line =
        (size_t)MEDEA_MAX(medea_terminal_width(screen) / MEDEA_MAX(widest, 1), 1);
    for (size_t i = 0; i < count; i++)
        fprintf(screen, "%s%-*s", i % per_line ? "" : "\n", widest, candidates->strings[i]);
    fputs(count < candidates->count ? "...\n" : "\n", screen);
}

/* Puts in what all candidates start with, or lists them if that adds nothing. */
static void apply_candidates(EditLine *editor, const char *typed, const medea_names *candidates,
                             bool is_sql)
{
    const char *first = candidates->strings[0];
    size_t shared = strlen(first);
    for (size_t i = 1; i < candidates->count; i++)
        while (strncasecmp(first, candidates->strings[i], shared) != 0 ||
               (first[shared] & 0xC0) == 0x80)
            shared--;
    if (candidates->count > 1 && shared <= strlen(typed)) {
        list_candidates(screen_of(editor), candidates);
        return;
    }
    medea_text word = {0};
    for (size_t i = 0; i < shared; i++)
        medea_text_format(&word, "%s%c", !is_sql && strchr(" \"'\\", first[i]) ? "\\" : "",
                          first[i]);
    const size_t letters = mbstowcs(NULL, typed, 0);
    el_deletestr(editor, letters == (size_t)-1 ? 0 : (int)letters);
    el_insertstr(editor, medea_text_string(&word));
    if (candidates->count == 1 && !is_sql && !medea_ends_with(first, "/"))
        el_insertstr(editor, " ");
    medea_text_release(&word);
}

static unsigned char complete(EditLine *editor, int key)
{
    (void)key;
    const medea_lines *lines = lines_of(editor);
    const LineInfo *edited = el_line(editor);
    medea_text line = {0};
    medea_text_add(&line, medea_text_string(&lines->pending));
    medea_text_add_bytes(&line, edited->buffer, (size_t)(edited->cursor - edited->buffer));
    for (char *end = line.data; end && (end = strchr(end, '\n')) != NULL;)
        *end = ' ';
    medea_names candidates = {0};
    medea_study *study =
        line.failed ? NULL : medea_study_create(medea_session_store(&lines->session));
    const size_t typed = study ? medea_complete(study, line.data, &candidates) : 0;
    const bool has_any = line.data && candidates.count > 0;
    if (has_any) /* a list of columns goes on with a comma, like SQL */
        apply_candidates(editor, line.data + line.length - typed, &candidates,
                         strcasestr(line.data, "select ") || strstr(line.data, "--columns "));
    medea_study_destroy(study);
    medea_names_release(&candidates);
    medea_text_release(&line);
    return has_any ? CC_REDISPLAY : CC_ERROR;
}

static void read_lines(EditLine *editor, History *past, medea_lines *lines)
{
    while (!lines->session.has_ended) {
        int length;
        const char *typed = el_gets(editor, &length);
        if (!typed && medea_interrupted()) { /* Ctrl-C drops what was typed */
            medea_text_release(&lines->pending);
            fputs("\n", screen_of(editor));
        } else if (!typed) {
            fputs("\n", screen_of(editor));
            return;
        } else {
            char *line = strndup(typed, strcspn(typed, "\n"));
            HistEvent event;
            if (line && *line)
                history(past, &event, H_ENTER, line);
            medea_lines_take(lines, line);
            free(line);
        }
        medea_interrupt(false);
    }
}

int medea_repl_run(const medea_defaults *defaults)
{
    medea_lines lines = {.session.defaults = *defaults};
    medea_text history_path = {0};
    if (getenv("HOME"))
        medea_text_format(&history_path, "%s/.medea_history", getenv("HOME"));
    FILE *screen = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "w"); /* also under .output */
    EditLine *editor = screen ? el_init("medea", stdin, screen, stderr) : NULL;
    History *past = history_init();
    if (editor && past) {
        HistEvent event;
        history(past, &event, H_SETSIZE, HISTORY_LINES);
        history(past, &event, H_SETUNIQUE, 1);
        history(past, &event, H_LOAD, medea_text_string(&history_path));
        el_set(editor, EL_CLIENTDATA, &lines);
        el_set(editor, EL_EDITOR, "emacs");
        el_set(editor, EL_SIGNAL, 1);
        el_set(editor, EL_PROMPT, prompt);
        el_set(editor, EL_HIST, history, past);
        el_set(editor, EL_ADDFN, "complete", "complete the word", complete);
        el_set(editor, EL_BIND, "^I", "complete", NULL);
        el_set(editor, EL_BIND, "^R", "em-inc-search-prev", NULL);
        el_set(editor, EL_BIND, "^W", "ed-delete-prev-word", NULL);
        el_set(editor, EL_BIND, "\\e[3~", "ed-delete-next-char", NULL);
        el_source(editor, NULL);
        printf("medea " MEDEA_VERSION ", on the store %s. Type a command, SQL with its `;`, `help` "
               "or `quit`.\n",
               medea_session_store(&lines.session));
        is_open = true;
        read_lines(editor, past, &lines);
        history(past, &event, H_SAVE, medea_text_string(&history_path));
    }
    const int status = is_open ? MEDEA_EXIT_DONE : MEDEA_EXIT_FAILED;
    if (editor)
        el_end(editor);
    if (screen)
        fclose(screen);
    if (past)
        history_end(past);
    medea_lines_finish(&lines);
    medea_text_release(&history_path);
    return status;
}
