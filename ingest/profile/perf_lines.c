#include "ingest/profile/perf_lines.h"

enum { MOST_WORDS = 16 }; /* before the event: a command has at most 15 letters */

static bool is_hex(char letter)
{
    return medea_is_digit(letter) || (letter >= 'a' && letter <= 'f');
}

static medea_field take_word(medea_field *rest)
{
    const char *at = rest->text, *end = at + rest->length;
    while (at < end && medea_is_blank(*at))
        at++;
    const char *start = at;
    while (at < end && !medea_is_blank(*at))
        at++;
    *rest = medea_field_between(at, end);
    return medea_field_between(start, at);
}

static bool ends_in(medea_field word, char letter)
{
    return word.length > 0 && word.text[word.length - 1] == letter;
}

static bool is_time(medea_field word)
{
    double seconds;
    return ends_in(word, ':') &&
           medea_field_number((medea_field){word.text, word.length - 1}, &seconds);
}

static bool read_integer(medea_field word, int64_t *out)
{
    return medea_parse_integer(word.text, word.length, out);
}

static bool read_ids(medea_field word, medea_perf_header *header)
{
    const char *slash = memchr(word.text, '/', word.length), *end = word.text + word.length;
    return read_integer(medea_field_between(slash ? slash + 1 : word.text, end), &header->thread) &&
           read_integer(medea_field_between(word.text, slash ? slash : end), &header->process);
}

/* The words before the time are the command, then the ids, the CPU and flags such as "U". */
static bool read_task(const medea_field *words, size_t count, medea_perf_header *header)
{
    size_t ids = count;
    while (ids > 0 && !read_ids(words[ids - 1], header))
        ids--;
    if (ids == 0) {
        header->process = header->thread = -1;
        ids = count + 1 - (count > 0 && *words[count - 1].text == '[');
    }
    if (ids > 1)
        header->command =
            medea_field_between(words[0].text, words[ids - 2].text + words[ids - 2].length);
    return header->thread != -1;
}

/* After the time: the period and the event, each if it was asked for. */
static void read_event(medea_field rest, medea_perf_header *header)
{
    header->rest = rest;
    medea_field word = take_word(&rest), ahead = rest;
    const medea_field next = take_word(&ahead);
    int64_t period;
    if ((next.length == 0 || ends_in(next, ':')) && read_integer(word, &period) && period >= 0) {
        header->period = period;
        header->rest = rest = ahead;
        word = next;
    }
    if (ends_in(word, ':') || medea_field_starts(word, "PERF_RECORD_")) {
        header->event = (medea_field){word.text, word.length - ends_in(word, ':')};
        header->rest = rest;
    }
}

bool medea_perf_header_read(medea_field line, medea_perf_header *out)
{
    medea_field words[MOST_WORDS], rest = line;
    *out = (medea_perf_header){.command = {"", 0}, .event = {"", 0}, .period = -1};
    size_t count = 0, event = 0;
    for (; count < MOST_WORDS && (words[count] = take_word(&rest)).length; count++) {
        if (is_time(words[count])) {
            out->has_time = true;
            read_task(words, count, out);
            read_event(rest, out);
            return true;
        }
        if (event == 0 && ends_in(words[count], ':'))
            event = count;
    }
    if (event == 0)
        return false;
    medea_perf_header probe;
    const bool has_period = event > 2 && read_integer(words[event - 1], &probe.period) &&
                            (read_ids(words[event - 2], &probe) || *words[event - 2].text == '[');
    read_event(medea_field_between(words[event - has_period].text, line.text + line.length), out);
    return read_task(words, event - has_period, out);
}

/* Where the bracket opens that `text` closes at its end; NULL if none does after a blank. */
static const char *find_module(medea_field text)
{
    size_t depth = 0;
    for (size_t i = text.length; ends_in(text, ')') && i-- > 0;) {
        depth += text.text[i] == ')';
        if (text.text[i] == '(' && --depth == 0)
            return i == 0 || medea_is_blank(text.text[i - 1]) ? text.text + i : NULL;
    }
    return NULL;
}

static medea_field without_offset(medea_field symbol)
{
    size_t length = symbol.length;
    while (length > 0 && is_hex(symbol.text[length - 1]))
        length--;
    const bool has_offset = length > 3 && memcmp(symbol.text + length - 3, "+0x", 3) == 0;
    return (medea_field){symbol.text, has_offset ? length - 3 : symbol.length};
}

static medea_field known(medea_field name)
{
    return medea_field_equal(name, medea_field_of("[unknown]")) ? (medea_field){"", 0} : name;
}

bool medea_perf_frame_read(medea_field line, medea_perf_frame *out)
{
    const medea_field address = take_word(&line);
    for (size_t i = 0; i < address.length; i++)
        if (!is_hex(address.text[i]))
            return false;
    line = medea_field_trim(line);
    const char *bracket = find_module(line);
    *out = (medea_perf_frame){.module = {"", 0}, .closed = bracket != NULL};
    if (bracket) {
        const char *slash = memrchr(bracket, '/', line.length - (size_t)(bracket - line.text));
        out->module =
            known(medea_field_between((slash ? slash : bracket) + 1, line.text + line.length - 1));
        line = medea_field_trim(medea_field_between(line.text, bracket));
    }
    out->symbol = known(without_offset(line));
    return address.length > 0;
}
