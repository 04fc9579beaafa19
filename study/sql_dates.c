#include "study/sql_dates.h"
#include "base/zone.h"
#include "ingest/dates.h"
#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

/* Tokens, the first and the last included; empty if `first` is past `last`. */
typedef struct {
    ptrdiff_t first, last;
} token_span;

typedef struct {
    medea_fields tokens;
    medea_sql_context context;
    medea_table *logs;   /* the store's job logs, once a date needs them */
    medea_field matched; /* the operand of LIKE that is being rewritten, or nothing */
    medea_text *out;
} date_rewriter;

static bool is_name_letter(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_' || letter == '$' || letter & 0x80;
}

static const char *token_end(const char *at)
{
    if (strchr("'\"`[", *at)) {
        const char close = (char)(*at == '[' ? ']' : *at);
        do
            at = strchrnul(at + 1, close);
        while (*at && *++at == close && close != ']');
        return at;
    }
    if (!is_name_letter(*at))
        return at + MEDEA_MAX(strspn(at, "<>=!|"), 1);
    while (is_name_letter(*at))
        at++;
    return at;
}

static bool split_tokens(const char *at, medea_fields *tokens)
{
    for (const char *end; *(at += strspn(at, " \t\r\n\f")); at = end) {
        const char *close = medea_starts_with(at, "/*") ? strstr(at + 2, "*/") : NULL;
        end = close ? close + 2 : medea_starts_with(at, "--") ? strchrnul(at, '\n') : NULL;
        if (!end && !medea_fields_add(tokens, medea_field_between(at, end = token_end(at))))
            return false;
    }
    return true;
}

static medea_field token(const date_rewriter *self, ptrdiff_t index)
{
    return index >= 0 && (size_t)index < self->tokens.count ? self->tokens.items[index]
                                                            : medea_field_of("");
}

static bool is(const date_rewriter *self, ptrdiff_t index, const char *words)
{
    return medea_field_is(token(self, index), words);
}

static bool is_name(const date_rewriter *self, ptrdiff_t index)
{
    const medea_field word = token(self, index);
    return word.length > 0 && (is_name_letter(*word.text) || strchr("\"`[", *word.text)) &&
           !is(self, index, "and|or|not|where|on|when|then|else|end|having|select|set|in|by");
}

/* The bracket that goes with the one at `index`, looking in the direction of `step`. */
static ptrdiff_t other_bracket(const date_rewriter *self, ptrdiff_t index, int step)
{
    int depth = 0;
    while (token(self, index).length && (depth += is(self, index, "(") - is(self, index, ")")))
        index += step;
    return index;
}

/* The column, call or bracket that ends at `last`; nothing if it is only the end of a text. */
static token_span operand_before(const date_rewriter *self, ptrdiff_t last)
{
    ptrdiff_t first = is(self, last, ")") ? other_bracket(self, last, -1) : last + 1;
    first -= is_name(self, first - 1);
    while (is(self, first - 1, ".") && is_name(self, first - 2))
        first -= 2;
    const bool is_joined = medea_field_starts(token(self, first - 1), "||");
    return (token_span){first < 0 || is_joined ? last + 1 : first, last};
}

static token_span operand_after(const date_rewriter *self, ptrdiff_t first)
{
    ptrdiff_t last = first - !is_name(self, first);
    while (is(self, last + 1, ".") && is_name(self, last + 2))
        last += 2;
    last = is(self, last + 1, "(") ? other_bracket(self, last + 1, 1) : last;
    return (token_span){first, token(self, last).length ? last : first - 1};
}

#define LOG_TIMES "submit_time|eligible_time"
#define COMPARISONS "<|<=|>|>=|=|==|<>|!="

/* What the quoted text at `index` is compared with. */
static token_span find_operand(const date_rewriter *self, ptrdiff_t index)
{
    if (medea_field_starts(token(self, index + 1), "||"))
        return (token_span){1, 0};
    if (is(self, index - 1, COMPARISONS))
        return operand_before(self, index - 2);
    ptrdiff_t word = index - 1;
    word -= is(self, word, "and") && is(self, word - 2, "between") ? 2 : 0;
    while (is(self, word, ",") && *token(self, word - 1).text == '\'')
        word -= 2;
    word -= is(self, word, "(") && is(self, word - 1, "in");
    if (is(self, word, "between|in"))
        return operand_before(self, word - 1 - is(self, word - 1, "not"));
    return is(self, index + 1, COMPARISONS) ? operand_after(self, index + 2) : (token_span){1, 0};
}

/* 2024-02 stands for the month's first day. */
static bool read_date(medea_field quoted, medea_date *out)
{
    char text[80];
    if (quoted.length < 2 || quoted.length > sizeof text - 4 || *quoted.text != '\'')
        return false;
    const int length = snprintf(text, sizeof text, "%.*s", (int)quoted.length - 2, quoted.text + 1);
    if (fnmatch("[12][0-9][0-9][0-9]-[01][0-9]", text, 0) == 0)
        memcpy(text + length, "-01", sizeof "-01");
    return medea_parse_date(medea_field_of(text), out);
}

/* What the zone's clocks showed at the matched time, which counts from `origin`. */
static void add_local_time(date_rewriter *self, const medea_zone *zone, double origin)
{
    const int length = (int)self->matched.length;
    const char *time = self->matched.text;
    medea_text_format(self->out, "%.*s + %s", length, time, zone->change_count ? "CASE " : "");
    for (size_t i = zone->change_count; i-- > 0;)
        medea_text_format(self->out, "WHEN %.*s >= %.0f THEN %.0f ", length, time,
                          zone->changes[i].instant - origin, zone->changes[i].offset + origin);
    medea_text_format(self->out, zone->change_count ? "ELSE %.0f END" : "%.0f",
                      zone->first_offset + origin);
}

static void add_seconds(date_rewriter *self, medea_date date, const char *zone_name, double origin)
{
    const medea_read_options *read = self->context.read;
    medea_zone zone;
    medea_zone_load(date.has_zone        ? "UTC"
                    : zone_name          ? zone_name
                    : read && read->zone ? read->zone
                                         : "UTC",
                    &zone, NULL);
    const double seconds = medea_zone_instant(&zone, date.day_first, NAN) - origin;
    if (self->matched.length > 0 && !isnan(seconds))
        add_local_time(self, &zone, origin);
    else
        medea_text_add(self->out, isnan(seconds) ? "NULL" : medea_real_text(seconds).text);
}

/* A job's times count from the start of its log, so the date is another number in each log. */
static medea_status add_log_times(date_rewriter *self, medea_date date, medea_field prefix,
                                  medea_error *err)
{
    const medea_status status =
        self->logs ? MEDEA_OK
                   : medea_store_execute(
                         self->context.store,
                         "SELECT quote(s.run), s.number, z.value FROM run_metadata s "
                         "LEFT JOIN run_metadata z ON z.run = s.run AND z.name = 'time_zone' "
                         "WHERE s.name = 'start_time' AND s.run IN "
                         "(SELECT name FROM runs WHERE kind = 'jobs')",
                         NULL, 0, &self->logs, err);
    if (status != MEDEA_OK)
        return status;
    const medea_column *columns = self->logs->columns;
    const size_t count = self->logs->row_count;
    if (count == 0)
        add_seconds(self, date, NULL, 0);
    else
        medea_text_format(self->out, "CASE %.*srun", (int)prefix.length, prefix.text);
    for (size_t row = 0; row < count; row++) {
        const medea_value zone = medea_column_value(&columns[2], row);
        medea_text_format(self->out, " WHEN %s THEN ", medea_column_value(&columns[0], row).text);
        add_seconds(self, date, zone.type == MEDEA_TEXT ? zone.text : NULL,
                    medea_column_number(&columns[1], row));
    }
    medea_text_add(self->out, count ? " END" : "");
    return MEDEA_OK;
}

static medea_status add_number(date_rewriter *self, medea_date date, token_span operand,
                               medea_error *err)
{
    const medea_run *run = self->context.run;
    ptrdiff_t column = operand.last; /* of a log's times; they may be part of a sum */
    for (; column >= 0 && !medea_field_is(medea_field_unquote(token(self, column)), LOG_TIMES);
         column--)
        if (column <= operand.first && !is(self, column, "+|-|.") && !is(self, column - 1, "+|-|."))
            column = 0;
    const bool is_of_log = column >= 0 && !(run && strcmp(run->format, "csv") == 0);
    if (is_of_log && !run)
        return add_log_times(
            self, date,
            medea_field_between(token(self, is(self, column - 1, ".") ? column - 2 : column).text,
                                token(self, column).text),
            err);
    const double origin = is_of_log ? medea_facts_number(&run->metadata, "start_time") : 0;
    if (isnan(origin))
        return medea_fail(err, MEDEA_ERR_DATA, "%s does not say on which date it starts",
                          run->name);
    add_seconds(self, date, run ? medea_facts_find(&run->metadata, "time_zone") : NULL, origin);
    return MEDEA_OK;
}

static medea_field text_of(const date_rewriter *self, token_span span)
{
    const medea_field last = token(self, span.last);
    return medea_field_between(token(self, span.first).text, last.text + last.length);
}

static medea_status add_date(date_rewriter *self, ptrdiff_t index, medea_date date,
                             token_span operand, medea_error *err)
{
    const medea_field quoted = token(self, index), value = text_of(self, operand);
    medea_date_order order = MEDEA_ORDER_UNKNOWN;
    medea_status status =
        self->context.read ? medea_date_order_asked(self->context.read, &order, err) : MEDEA_OK;
    date.day_first = medea_date_seconds(date, order);
    if (status == MEDEA_OK && isnan(date.day_first))
        return medea_fail(err, MEDEA_ERR_USAGE,
                          "%.*s may have the day or the month first; write it like '2024-01-31'",
                          MEDEA_QUOTE(quoted));
    medea_text_format(self->out, "iif(typeof(%.*s) = 'text', %.*s, ", (int)value.length, value.text,
                      (int)quoted.length, quoted.text);
    if (status == MEDEA_OK)
        status = add_number(self, date, operand, err);
    medea_text_add(self->out, ")");
    return status;
}

/* The format in which a time meets a pattern such as '2024-01%'; NULL if that is not about dates.
 */
static const char *format_for(medea_field quoted)
{
    char text[80];
    if (quoted.length < 3 || quoted.length > sizeof text || *quoted.text != '\'')
        return NULL;
    snprintf(text, sizeof text, "%.*s", (int)quoted.length - 2, quoted.text + 1);
    if (fnmatch("*[0-9][-:]*", text, 0) != 0 && fnmatch("*[%*_?]-[0-3][0-9]*", text, 0) != 0 &&
        fnmatch("[12][0-9][0-9][0-9][%*]", text, 0) != 0)
        return NULL;
    if (!strpbrk(text, ": T") && !strchr("%*", text[quoted.length - 3]))
        return "%Y-%m-%d";
    return strchr(text, 'T') ? "%Y-%m-%dT%H:%M:%S" : "%Y-%m-%d %H:%M:%S";
}

/* Rewrites what stands before the LIKE or GLOB at `index`, and moves `*sql` past it. '2024%' may
 * also be meant for a plain number, so only one that is large enough for a date is spelt as one. */
static medea_status add_matched(date_rewriter *self, ptrdiff_t index, const char **sql,
                                medea_error *err)
{
    const medea_field pattern = token(self, index + 1);
    const char *format = format_for(pattern);
    const token_span operand = operand_before(self, index - 1 - is(self, index - 1, "not"));
    if (!format || operand.first > operand.last || token(self, operand.first).text < *sql ||
        is(self, operand.last, "run") || is(self, operand.first - 1, "+|-|*|/|%|collate"))
        return MEDEA_OK;
    const medea_field value = self->matched = text_of(self, operand);
    const int length = (int)value.length;
    medea_text_add_bytes(self->out, *sql, (size_t)(value.text - *sql));
    *sql = value.text + value.length;
    medea_text_format(self->out, " iif(typeof(%.*s) = 'text'", length, value.text);
    if (pattern.length == strlen("'2024%'") && !memchr(pattern.text, '-', pattern.length) &&
        !is(self, operand.last, LOG_TIMES))
        medea_text_format(self->out, " OR %.*s NOT BETWEEN 1e8 AND 2e9", length, value.text);
    medea_text_format(self->out, ", %.*s, strftime('%s', ", length, value.text, format);
    const medea_status status = add_number(self, (medea_date){0}, operand, err);
    medea_text_add(self->out, ", 'unixepoch'))");
    self->matched = (medea_field){0};
    return status;
}

static medea_status rewrite(date_rewriter *self, const char *sql, medea_error *err)
{
    medea_status status = MEDEA_OK;
    bool is_assigning = false; /* in UPDATE's SET, = compares nothing */
    for (ptrdiff_t i = 0; status == MEDEA_OK && token(self, i).length; i++) {
        const medea_field quoted = token(self, i);
        medea_date date;
        is_assigning = is(self, i, "set") || (is_assigning && !is(self, i, "where|;"));
        if (is(self, i, "like|glob"))
            status = add_matched(self, i, &sql, err);
        if (!read_date(quoted, &date) || (is_assigning && is(self, i - 1, "=")))
            continue;
        const token_span operand = find_operand(self, i);
        const bool is_ordered =
            is(self, i - 1, "<|<=|>|>=|between|and") || is(self, i + 1, "<|<=|>|>=");
        const bool is_unclear = isnan(medea_date_seconds(date, MEDEA_ORDER_UNKNOWN)) &&
                                !(self->context.read && self->context.read->dates);
        if (operand.first > operand.last || is(self, operand.last, "run") ||
            (is_unclear && !is_ordered))
            continue;
        medea_text_add_bytes(self->out, sql, (size_t)(quoted.text - sql));
        sql = quoted.text + quoted.length;
        status = add_date(self, i, date, operand, err);
    }
    medea_text_add(self->out, sql);
    return status;
}

medea_status medea_sql_with_dates(const char *sql, medea_sql_context context, medea_text *out,
                                  medea_error *err)
{
    date_rewriter self = {.context = context, .out = out};
    const medea_status status =
        split_tokens(sql, &self.tokens) ? rewrite(&self, sql, err) : medea_fail_memory(err);
    free(self.tokens.items);
    medea_table_destroy(self.logs);
    return status == MEDEA_OK && out->failed ? medea_fail_memory(err) : status;
}
