#include "cli/complete.h"
#include "base/text.h"
#include "cli/lines.h"
#include "cli/options.h"
#include "study/manage.h"
#include <ctype.h>
#include <glob.h>
#include <string.h>

typedef struct {
    const char *line, *word;
    medea_table *runs, *catalogue; /* NULL if the store cannot be read */
    medea_names *out;
    medea_pool pool;
} request;

static void offer(request *self, const char *candidate)
{
    bool is_printable = candidate != NULL;
    for (const char *at = candidate; is_printable && *at; at++)
        is_printable = !iscntrl((unsigned char)*at);
    if (is_printable && strncasecmp(candidate, self->word, strlen(self->word)) == 0)
        medea_names_add(self->out, candidate, strlen(candidate));
}

static void offer_names(request *self, const medea_table *table)
{
    const medea_names *names = table ? &medea_table_find(table, "name")->words : NULL;
    for (size_t i = 0; names && i < names->count; i++)
        offer(self, names->strings[i]);
}

static bool mentions(const char *line, const char *name)
{
    for (const char *at = line; *name && (at = strcasestr(at, name)) != NULL; at++)
        if ((at == line || strchr(" \"'(,", at[-1])) && strchr(" \"'),.;", at[strlen(name)]))
            return true;
    return false;
}

/* The columns of the tables that the line names, or else of all. */
static void offer_columns(request *self)
{
    const medea_table *catalogue = self->catalogue;
    bool names_table = false;
    for (int pass = 0; catalogue && pass < 2 && !names_table; pass++) {
        for (size_t row = 0; row < catalogue->row_count; row++) {
            const bool is_named =
                mentions(self->line, medea_table_value(catalogue, "name", row).text);
            names_table |= is_named;
            if (is_named || pass == 1)
                offer(self, medea_table_value(catalogue, "column", row).text);
        }
    }
}

static void offer_files(request *self)
{
    glob_t paths = {0};
    if (glob(medea_pool_format(&self->pool, "%s*", self->word), GLOB_MARK, NULL, &paths) == 0)
        for (size_t i = 0; i < paths.gl_pathc; i++)
            offer(self, paths.gl_pathv[i]);
    globfree(&paths);
}

static void offer_commands(request *self)
{
    const medea_command *command;
    for (size_t i = 0; (command = medea_command_at(i)) != NULL; i++)
        offer(self, command->name);
}

static void offer_value(request *self, const medea_option *option)
{
    size_t count;
    const char **choices = medea_split(&self->pool, option->value, '|', &count);
    for (size_t i = 0; i < count; i++)
        if (islower((unsigned char)choices[i][0]))
            offer(self, choices[i]);
    if (option->kind == MEDEA_OPTION_PATH)
        offer_files(self);
    if (option->kind == MEDEA_OPTION_COLUMN)
        offer_columns(self);
}

static void offer_for_command(request *self, const medea_command *command, const char *previous)
{
    const medea_option *option = medea_option_find(command, previous);
    if (option && option->kind != MEDEA_OPTION_FLAG) {
        offer_value(self, option);
    } else if (self->word[0] == '-') {
        for (size_t i = 0; (option = medea_option_at(command, i)) != NULL; i++)
            offer(self, medea_pool_format(&self->pool, "--%s", option->name));
    } else if (command == medea_command_find("help")) {
        offer_commands(self);
    } else {
        const bool takes_source = strstr(command->arguments, "SOURCE") != NULL;
        if (takes_source || strstr(command->arguments, "RUN"))
            offer_names(self, self->runs);
        if (takes_source)
            offer_names(self, self->catalogue);
        if (*self->word || self->out->count == 0)
            offer_files(self);
    }
}

static void offer_for_sql(request *self, const char *previous)
{
    if (self->word > self->line && self->word[-1] == '\'') {
        offer_names(self, self->runs);
        return;
    }
    offer_names(self, self->catalogue);
    if (strcasecmp(previous, "from") != 0 && strcasecmp(previous, "join") != 0)
        offer_columns(self);
}

size_t medea_complete(medea_study *study, const char *line, medea_names *out)
{
    request self = {.line = line, .word = line + strlen(line), .out = out};
    const bool is_sql = strcasestr(line, "select ") || (medea_is_sql(line) && strchr(line, ' '));
    while (self.word > line && !strchr(is_sql ? " ,()=<>.*\"'" : " ,=<>(\"'", self.word[-1]))
        self.word--;
    const char *word_start = self.word;
    while (word_start > line && word_start[-1] != ' ')
        word_start--;
    size_t count;
    const char **words = medea_split(
        &self.pool, medea_pool_format(&self.pool, "%.*s", (int)(word_start - line), line), ' ',
        &count);
    const medea_command *command = count ? medea_command_find(words[0]) : NULL;

    if (count == 0) {
        offer_commands(&self);
        for (size_t i = 0; self.word[0] == '.' && medea_dot_command_name(i); i++)
            offer(&self, medea_dot_command_name(i));
        offer(&self, "quit");
        offer(&self, "select");
    } else {
        if (medea_study_names(study, &self.runs, &self.catalogue, NULL) != MEDEA_OK)
            self.runs = self.catalogue = NULL;
        if (is_sql && self.word[0] != '-')
            offer_for_sql(&self, words[count - 1]);
        else if (medea_starts_with(".schema", words[0]))
            offer_names(&self, self.catalogue);
        else if (medea_is_dot_command(words[0]))
            offer_files(&self);
        else if (command)
            offer_for_command(&self, command, words[count - 1]);
    }
    medea_table_destroy(self.runs);
    medea_table_destroy(self.catalogue);
    medea_pool_release(&self.pool);
    return strlen(self.word);
}
