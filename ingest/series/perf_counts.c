#include "ingest/series/perf_counts.h"
#include <math.h>
#include <stdio.h>

static const medea_perf_count unknown = {.time = NAN,
                                         .value = NAN,
                                         .spread = NAN,
                                         .running = NAN,
                                         .running_ns = NAN,
                                         .entity.text = "",
                                         .unit.text = "",
                                         .event.text = "",
                                         .group.text = ""};

typedef struct {
    const medea_field *at, *end;
} field_cursor;

static medea_field peek(const field_cursor *fields, size_t ahead)
{
    return ahead < (size_t)(fields->end - fields->at) ? fields->at[ahead] : medea_field_of("");
}

static medea_field take(field_cursor *fields)
{
    return fields->at < fields->end ? *fields->at++ : medea_field_of("");
}

static medea_field join(medea_field first, medea_field last)
{
    return medea_field_between(first.text, last.text + last.length);
}

static bool is_whole(medea_field field)
{
    int64_t value;
    return medea_parse_integer(field.text, field.length, &value);
}

/* A locale's decimal comma can part a number with two decimals into two fields. */
static medea_field take_number(field_cursor *fields, size_t suffix_length)
{
    const medea_field first = take(fields), next = peek(fields, 0);
    const bool parted = next.length == 2 + suffix_length && next.text[-1] == ',' &&
                        is_whole(first) && is_whole((medea_field){next.text, 2});
    return parted ? join(first, take(fields)) : first;
}

/* In any locale, the last mark is a decimal one unless three digits follow it. */
static bool read_grouped(medea_field word, double *out)
{
    char digits[64];
    size_t length = 0;
    if (word.length == 0 || word.length > sizeof digits || !medea_is_digit(*word.text))
        return false;
    for (size_t at = 0; at < word.length;) {
        size_t mark = 0, run = 0;
        while (at + mark < word.length &&
               (strchr(".,'", word.text[at + mark]) || word.text[at + mark] & 0x80))
            mark++;
        while (at + mark + run < word.length && medea_is_digit(word.text[at + mark + run]))
            run++;
        if (run == 0)
            return false;
        if (mark > 0 && run != 3 && at + mark + run == word.length)
            digits[length++] = '.';
        memcpy(digits + length, word.text + at + mark, run);
        length += run;
        at += mark + run;
    }
    return medea_parse_real(digits, length, out);
}

static void read_place(field_cursor *fields, medea_perf_count *count)
{
    const medea_field first = peek(fields, 0);
    count->is_summary = medea_field_equal(first, medea_field_of("summary"));
    if (count->is_summary || (first.length > 10 && strchr(".,", first.text[first.length - 10]) &&
                              medea_field_number(first, &count->time)))
        take(fields);
    const medea_field place = peek(fields, 0);
    double number;
    if (place.length == 0 || *place.text == '<' || medea_field_number(place, &number) ||
        read_grouped(place, &number))
        return;
    count->entity = take(fields);
    if (place.length > 1 && strchr("SN", *place.text) && medea_is_digit(place.text[1]))
        take(fields);
}

/* cpu/event=0x3c,umask=0x0/ runs on to its second slash. */
static medea_field take_event(field_cursor *fields)
{
    medea_field event = take(fields);
    const char *slash = memchr(event.text, '/', event.length);
    while (slash && !medea_field_starts(event, "mem:") && fields->at < fields->end &&
           slash == memrchr(event.text, '/', event.length))
        event = join(event, take(fields));
    return event;
}

const char *medea_perf_count_of_fields(const medea_fields *all, medea_perf_count *count)
{
    field_cursor fields = {all->items, all->items + all->count};
    *count = unknown;
    read_place(&fields, count);
    const medea_field value = take_number(&fields, 0);
    count->unit = take(&fields);
    count->event = take_event(&fields);
    count->is_derived = value.length == 0 && count->event.length == 0 && fields.at < fields.end;
    if (count->is_derived)
        return NULL;
    if (!medea_field_number(value, &count->value) && !medea_field_starts(value, "<not "))
        return "no counter's value stands where perf stat -x puts it";
    double number;
    if (count->event.length == 0 || medea_field_number(count->event, &number) ||
        medea_field_number(count->unit, &number))
        return "no event's name stands where perf stat -x puts it";
    if (fields.at < fields.end &&
        (peek(&fields, 0).length == 0 || !medea_is_digit(*peek(&fields, 0).text)))
        count->group = take(&fields);
    if (medea_field_ends(peek(&fields, 0), "%") || medea_field_ends(peek(&fields, 1), "%")) {
        const medea_field spread = take_number(&fields, 1);
        medea_field_number((medea_field){spread.text, spread.length - (spread.length > 0)},
                           &count->spread);
    }
    const medea_field running_ns = take(&fields);
    if (is_whole(running_ns)) {
        medea_field_number(running_ns, &count->running_ns);
        const medea_field running = take_number(&fields, 0);
        if (running.length > 3 && strchr(".,", running.text[running.length - 3]))
            medea_field_number(running, &count->running);
    }
    return NULL;
}

/* "( +- 2.50% )" is the spread, and "(50.00%)" how long the counter ran. */
static void read_brackets(field_cursor *words, medea_perf_count *count)
{
    for (medea_field before = {"", 0}; words->at < words->end; before = take(words)) {
        medea_field word = peek(words, 0);
        const char *percent = memchr(word.text, '%', word.length);
        const bool is_running = medea_field_starts(word, "(") && medea_field_ends(word, "%)");
        const size_t sign = is_running ? 1 : medea_field_starts(word, "+-") ? 2 : 0;
        if (percent && (sign || medea_field_is(before, "+-")))
            medea_field_number(medea_field_between(word.text + sign, percent),
                               is_running ? &count->running : &count->spread);
    }
}

/* 1.5 +- 0.01 seconds time elapsed; 1.2 seconds user. They get the names of perf's own events. */
static bool read_times(field_cursor words, medea_perf_count *count)
{
    const medea_field value = take(&words);
    words.at += medea_field_is(peek(&words, 0), "+-") && peek(&words, 1).length ? 2 : 0;
    if (!medea_field_is(take(&words), "seconds") || !medea_field_number(value, &count->value))
        return false;
    const medea_field what = take(&words);
    count->unit = medea_field_of("s");
    count->event = medea_field_of(medea_field_is(what, "user")  ? "user_time"
                                  : medea_field_is(what, "sys") ? "system_time"
                                                                : "elapsed_time");
    read_brackets(&words, count);
    return true;
}

const char *medea_perf_count_of_words(const medea_fields *all, medea_perf_count *count)
{
    field_cursor words = {all->items, all->items + all->count};
    *count = unknown;
    if (read_times(words, count))
        return NULL;
    *count = unknown;
    read_place(&words, count);
    if (medea_field_starts(count->entity, "#") || medea_field_starts(peek(&words, 0), "#")) {
        count->is_derived = true;
        return NULL;
    }
    const medea_field value = take(&words);
    if (medea_field_is(value, "<not"))
        take(&words);
    else if (!read_grouped(value, &count->value))
        return "no counter's value stands where perf stat puts it";
    if (medea_field_is(peek(&words, 0), "msec|ns|Joules|MiB|Bytes|C|mWatt|M|MHz"))
        count->unit = take(&words);
    count->event = take(&words);
    if (medea_field_is(peek(&words, 0), "(msec)"))
        count->unit = (medea_field){take(&words).text + 1, strlen("msec")};
    if (words.at < words.end && !strchr("#(", *peek(&words, 0).text))
        count->group = take(&words);
    const bool ends_well = words.at == words.end || strchr("#(", *peek(&words, 0).text);
    read_brackets(&words, count);
    return count->event.length && ends_well ? NULL
                                            : "no event's name stands where perf stat puts it";
}

/* perf's lines are not always JSON: they may have nan, or a locale's decimal comma. */
static medea_field member(medea_field line, const char *key)
{
    char quoted[32];
    const size_t length = (size_t)snprintf(quoted, sizeof quoted, "\"%s\"", key);
    const char *end = line.text + line.length, *at = memmem(line.text, line.length, quoted, length);
    if (!at)
        return medea_field_of("");
    for (at += length; at < end && strchr(" :", *at);)
        at++;
    const bool is_text = at < end && *at == '"';
    const char *start = at += is_text;
    while (at < end && (is_text ? *at != '"' : medea_is_digit(*at) || strchr(".,", *at)))
        at++;
    return medea_field_between(start, at - (!is_text && at > start && at[-1] == ','));
}

const char *medea_perf_count_of_json(medea_field line, medea_perf_count *count)
{
    static const char *const places[] = {"cpu", "core",   "cache", "cluster",
                                         "die", "socket", "node",  "thread"};
    *count = unknown;
    for (size_t i = 0; i < MEDEA_COUNT(places) && count->entity.length == 0; i++) {
        count->entity = member(line, places[i]);
        count->is_cpu_number = i == 0 && count->entity.length > 0;
    }
    count->unit = member(line, "unit");
    count->event = member(line, "event");
    count->group = member(line, "cgroup");
    medea_field_number(member(line, "interval"), &count->time);
    medea_field_number(member(line, "variance"), &count->spread);
    medea_field_number(member(line, "event-runtime"), &count->running_ns);
    medea_field_number(member(line, "pcnt-running"), &count->running);
    const medea_field value = member(line, "counter-value");
    count->is_derived = value.length == 0 && member(line, "metric-unit").length > 0;
    if (count->is_derived)
        return NULL;
    if (!medea_field_number(value, &count->value) && !medea_field_starts(value, "<not "))
        return "the line has no counter-value, as perf stat -j writes it";
    return count->event.length && !isnan(count->running) ? NULL : "the line is incomplete";
}
