#include "cli/options.h"
#include "base/text.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const medea_option source_options[] = {
    {"columns", MEDEA_OPTION_COLUMN, "A,B",
     .help = "the columns to use (default: every measurement)"},
    {"where", MEDEA_OPTION_COLUMN, "EXPR", .help = "only the rows that meet an SQL condition"},
    {"from", MEDEA_OPTION_TEXT, "ROWS",
     .help = "which rows of a run: a granularity of `components`, or a table such as messages"},
    {0}};

static const medea_option rule_options[] = {
    {"rules", MEDEA_OPTION_PATH, "FILE",
     .help = "your own rules from regions to activities (default: $MEDEA_RULES)"},
    {0}};

static const medea_option part_options[] = {
    {"window", MEDEA_OPTION_TEXT, "A:B",
     .help = "only that part of a trace, in seconds from its start"},
    {"iterations", MEDEA_OPTION_TEXT, "A:B",
     .help = "only those of its iterations, from 0 and without B"},
    {"iteration", MEDEA_OPTION_TEXT, "REGION",
     .help = "the region whose visits are its iterations (default: found)"},
    {0}};

static const medea_option file_options[] = {
    {"format", MEDEA_OPTION_TEXT, "NAME", .help = "the input's format (default: by its content)"},
    {"encoding", MEDEA_OPTION_TEXT, "NAME",
     .help = "its encoding, such as latin1 (default: UTF-8)"},
    {"separator", MEDEA_OPTION_TEXT, "C", .help = "the character between a table's fields, or tab"},
    {"decimal", MEDEA_OPTION_CHOICE, "point|comma", .help = "its decimal mark"},
    {"dates", MEDEA_OPTION_CHOICE, "day-first|month-first", .help = "how to read 01/02/2024"},
    {"time-zone", MEDEA_OPTION_TEXT, "ZONE",
     .help = "of its local times, such as Europe/Rome (default: this machine's; for a table, UTC)"},
    {"header", MEDEA_OPTION_INTEGER, "LINE|none", "the line that names its columns", .min = 1,
     .max = 1e6},
    {0}};

const medea_option medea_common_options[] = {
    {"db", MEDEA_OPTION_PATH, "FILE", .help = "the store (default: $MEDEA_DB, else ./medea.db)"},
    {"json", .help = "print the whole result as one JSON object"},
    {"csv", .help = "print one table as CSV"},
    {"table", MEDEA_OPTION_TEXT, "NAME", .help = "the table to print whole, or to save"},
    {"all", .help = "print every row of every table"},
    {"plot", .help = "draw the figures in the terminal"},
    {"report", MEDEA_OPTION_PATH, "DIR", .help = "also write the result as DIR/index.html"},
    {"save", MEDEA_OPTION_TEXT, "NAME", .help = "also keep a table of the result in the store"},
    {"threads", MEDEA_OPTION_INTEGER, "N", "threads to use (default: all cores)", .min = 1,
     .max = 1024},
    {"seed", MEDEA_OPTION_INTEGER, "N", "the seed of random choices (default: 1)", .min = 0,
     .max = 0x1p63},
    {"quiet", .help = "print no warnings and no progress"},
    {"help", .help = "show help"},
    {0}};

const medea_option *medea_option_at(const medea_command *command, size_t index)
{
    const unsigned takes = command ? command->takes : 0;
    const medea_option *const groups[] = {
        command ? command->options : NULL,
        (takes & MEDEA_TAKES_SOURCE) == MEDEA_TAKES_SOURCE ? source_options : NULL,
        takes & MEDEA_TAKES_RULES ? rule_options : NULL,
        (takes & MEDEA_TAKES_FILES) == MEDEA_TAKES_FILES ? part_options : NULL,
        takes & MEDEA_TAKES_FORMATS ? file_options : NULL,
        takes & MEDEA_TAKES_ANYTHING ? NULL : medea_common_options};
    for (size_t group = 0; group < MEDEA_COUNT(groups); group++)
        for (const medea_option *option = groups[group]; option && option->name; option++)
            if (index-- == 0)
                return option;
    return NULL;
}

const medea_option *medea_option_find(const medea_command *command, const char *word)
{
    word = strcmp(word, "-o") == 0 ? "--output" : strcmp(word, "-h") == 0 ? "--help" : word;
    if (!medea_starts_with(word, "--"))
        return NULL;
    const size_t length = strcspn(word + 2, "=");
    const medea_option *option;
    for (size_t i = 0; (option = medea_option_at(command, i)) != NULL; i++)
        if (strncmp(option->name, word + 2, length) == 0 && option->name[length] == '\0')
            break;
    return option;
}

void medea_guess_offer(medea_guess *guess, const char *candidate)
{
    size_t edits[32]; /* one row of Levenshtein's table */
    const size_t length = strlen(candidate);
    if (length >= MEDEA_COUNT(edits))
        return;
    for (size_t j = 0; j <= length; j++)
        edits[j] = j;
    for (const char *letter = guess->word; *letter && *letter != '='; letter++) {
        size_t diagonal = edits[0]++;
        for (size_t j = 1; j <= length; j++) {
            const size_t changed = diagonal + (*letter != candidate[j - 1]);
            diagonal = edits[j];
            edits[j] = MEDEA_MIN(changed, MEDEA_MIN(edits[j], edits[j - 1]) + 1);
        }
    }
    if (edits[length] <= MEDEA_MIN(2, length / 2) &&
        (!guess->best || edits[length] < guess->distance))
        *guess = (medea_guess){guess->word, candidate, edits[length]};
}

static medea_status refuse_unknown(const medea_command *command, const char *word, medea_error *err)
{
    medea_guess guess = {.word = word + strspn(word, "-")};
    const medea_option *option;
    for (size_t i = 0; (option = medea_option_at(command, i)) != NULL; i++)
        medea_guess_offer(&guess, option->name);
    if (guess.best)
        return medea_fail(err, MEDEA_ERR_USAGE, "unknown option %s; did you mean --%s?", word,
                          guess.best);
    return medea_fail(err, MEDEA_ERR_USAGE, "unknown option %s", word);
}

/* The position of `word` in "a|b|c", or -1. Upper case marks a placeholder, not a word. */
static int position_in(const char *choices, const char *word)
{
    for (int position = 0; *choices; position++) {
        const size_t length = strcspn(choices, "|");
        if (strncmp(choices, word, length) == 0 && word[length] == '\0' &&
            !(*word >= 'A' && *word <= 'Z'))
            return position;
        choices += length + (choices[length] == '|');
    }
    return -1;
}

static bool parse_number(const medea_option *option, const char *text, double *out)
{
    size_t length = strlen(text);
    length -= strstr(option->value, "PERCENT") && medea_ends_with(text, "%");
    return medea_parse_real(text, length, out) &&
           (option->kind != MEDEA_OPTION_INTEGER || (*out == trunc(*out) && fabs(*out) < 0x1p63));
}

static medea_status check_value(const medea_option *option, const char *value, medea_error *err)
{
    const bool numeric = option->kind == MEDEA_OPTION_INTEGER || option->kind == MEDEA_OPTION_REAL;
    if ((!numeric && option->kind != MEDEA_OPTION_CHOICE) || position_in(option->value, value) >= 0)
        return MEDEA_OK;
    if (!numeric)
        return medea_fail(err, MEDEA_ERR_USAGE, "--%s takes %s, not '%s'", option->name,
                          option->value, value);
    const char *other = strchr(option->value, '|');
    double number;
    if (!parse_number(option, value, &number))
        return medea_fail(err, MEDEA_ERR_USAGE, "--%s takes a %snumber%s%s, not '%s'", option->name,
                          option->kind == MEDEA_OPTION_INTEGER ? "whole " : "", other ? " or " : "",
                          other ? other + 1 : "", value);
    if (option->min < option->max && (number < option->min || number > option->max))
        return medea_fail(err, MEDEA_ERR_USAGE, "--%s must be from %s to %s, not %s", option->name,
                          medea_show_number(option->min), medea_show_number(option->max), value);
    return MEDEA_OK;
}

/* Takes the option at words[*at], and its value. */
static medea_status parse_option(medea_call *call, const char *const *words, size_t count,
                                 size_t *at, medea_error *err)
{
    const char *word = words[*at], *equals = strchr(word, '=');
    const medea_option *option = medea_option_find(call->command, word);
    if (!option)
        return refuse_unknown(call->command, word, err);
    const char *value = equals ? equals + 1 : NULL;
    if (option->kind == MEDEA_OPTION_FLAG && value)
        return medea_fail(err, MEDEA_ERR_USAGE, "--%s takes no value", option->name);
    if (option->kind != MEDEA_OPTION_FLAG && !value && *at + 1 < count)
        value = words[++*at];
    if (option->kind != MEDEA_OPTION_FLAG && (!value || !*value))
        return medea_fail(err, MEDEA_ERR_USAGE, "--%s needs a value: %s", option->name,
                          option->value);
    call->given[call->given_count++] = (struct medea_given){option, value ? value : ""};
    return value ? check_value(option, value, err) : MEDEA_OK;
}

medea_status medea_call_parse(medea_call *call, const char *const *words, size_t count,
                              medea_error *err)
{
    const char **arguments =
        medea_pool_take(&call->pool, call->argument_count + count + 1, sizeof *arguments);
    struct medea_given *given =
        medea_pool_take(&call->pool, call->given_count + count, sizeof *given);
    if (!arguments || !given)
        return medea_fail_memory(err);
    for (size_t i = 0; i < call->argument_count; i++)
        arguments[i] = call->arguments[i];
    for (size_t i = 0; i < call->given_count; i++)
        given[i] = call->given[i];
    call->arguments = arguments;
    call->given = given;

    medea_status status = MEDEA_OK;
    bool options_ended = call->command && call->command->takes & MEDEA_TAKES_ANYTHING;
    for (size_t at = 0; status == MEDEA_OK && at < count; at++) {
        if (options_ended || words[at][0] != '-' || words[at][1] == '\0')
            arguments[call->argument_count++] = words[at];
        else if (strcmp(words[at], "--") == 0)
            options_ended = true;
        else
            status = parse_option(call, words, count, &at, err);
    }
    return status;
}

medea_status medea_call_check(const medea_call *call, medea_error *err)
{
    const medea_command *command = call->command;
    const bool needs_one =
        isupper((unsigned char)*command->arguments) && !(command->takes & MEDEA_TAKES_ANYTHING);
    if (call->argument_count == 0 && needs_one)
        return medea_fail(err, MEDEA_ERR_USAGE, "%s needs %s", command->name, command->arguments);
    if (call->argument_count > 1 && !strstr(command->arguments, "..."))
        return medea_fail(err, MEDEA_ERR_USAGE, "'%s' is one argument too many for %s",
                          call->arguments[1], command->name);
    for (const medea_option *option = command->options; option && option->name; option++)
        if (option->required && !medea_call_has(call, option->name))
            return medea_fail(err, MEDEA_ERR_USAGE, "%s needs --%s %s", command->name, option->name,
                              option->value);
    if (medea_call_has(call, "json") && medea_call_has(call, "csv"))
        return medea_fail(err, MEDEA_ERR_USAGE, "give --json or --csv, not both");
    return MEDEA_OK;
}

/* The last one counts. */
static const struct medea_given *find_given(const medea_call *call, const char *name)
{
    for (size_t i = call->given_count; i-- > 0;)
        if (strcmp(call->given[i].option->name, name) == 0)
            return &call->given[i];
    return NULL;
}

bool medea_call_has(const medea_call *call, const char *name)
{
    return find_given(call, name) != NULL;
}

const char *medea_call_text(const medea_call *call, const char *name, const char *otherwise)
{
    const struct medea_given *given = find_given(call, name);
    return given ? given->value : otherwise;
}

double medea_call_real(const medea_call *call, const char *name, double otherwise)
{
    const struct medea_given *given = find_given(call, name);
    double number;
    return given && parse_number(given->option, given->value, &number) ? number : otherwise;
}

int64_t medea_call_integer(const medea_call *call, const char *name, int64_t otherwise)
{
    const char *text = medea_call_text(call, name, "");
    int64_t exact;
    if (medea_parse_integer(text, strlen(text), &exact))
        return exact;
    const double number = medea_call_real(call, name, NAN); /* such as 1e6 */
    return isnan(number) ? otherwise : (int64_t)number;
}

int medea_call_choice(const medea_call *call, const char *name, int otherwise)
{
    const struct medea_given *given = find_given(call, name);
    return given ? position_in(given->option->value, given->value) : otherwise;
}

const char **medea_call_texts(medea_call *call, const char *name, size_t *count)
{
    const char **texts = medea_pool_take(&call->pool, call->given_count + 1, sizeof *texts);
    *count = 0;
    for (size_t i = 0; texts && i < call->given_count; i++)
        if (strcmp(call->given[i].option->name, name) == 0)
            texts[(*count)++] = call->given[i].value;
    return texts;
}

medea_read_options medea_call_read_options(const medea_call *call)
{
    return (medea_read_options){.format = medea_call_text(call, "format", NULL),
                                .encoding = medea_call_text(call, "encoding", NULL),
                                .separator = medea_call_text(call, "separator", NULL),
                                .decimal = medea_call_text(call, "decimal", NULL),
                                .dates = medea_call_text(call, "dates", NULL),
                                .header = medea_call_text(call, "header", NULL),
                                .zone = medea_call_text(call, "time-zone", NULL)};
}

const char *medea_call_rules(const medea_call *call)
{
    const char *rules = medea_call_text(call, "rules", getenv("MEDEA_RULES"));
    return rules && *rules ? rules : NULL;
}

medea_source medea_call_source(const medea_call *call)
{
    return (medea_source){.text = call->arguments[0],
                          .from = medea_call_text(call, "from", NULL),
                          .columns = medea_call_text(call, "columns", NULL),
                          .where = medea_call_text(call, "where", NULL),
                          .rules = medea_call_rules(call),
                          .read = medea_call_read_options(call)};
}

medea_part_choice medea_call_part(const medea_call *call)
{
    return (medea_part_choice){medea_call_text(call, "window", NULL),
                               medea_call_text(call, "iterations", NULL),
                               medea_call_text(call, "iteration", NULL), medea_call_rules(call)};
}

medea_status medea_call_run(medea_call *call, medea_result *result, medea_stored_run *out,
                            medea_error *err)
{
    const medea_read_options options = medea_call_read_options(call);
    return medea_study_run(call->study, call->arguments[0], &options, result, out, err);
}
