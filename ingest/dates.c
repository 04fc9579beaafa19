#include "ingest/dates.h"
#include <ctype.h>
#include <math.h>

enum { DAY = 86400, HOUR = 3600, MINUTE = 60 };

typedef struct {
    const char *at, *end;
} cursor;

typedef struct {
    int value, digits;
} date_part;

typedef struct {
    date_part parts[3]; /* the numbers of the date, as they come */
    int part_count, named_month;
    char mark; /* what follows the first of them */
    bool has_time, has_zone;
    double time_of_day, zone_offset;
} stamp;

static bool skip(cursor *text, char c)
{
    const bool found = text->at < text->end && *text->at == c;
    text->at += found;
    return found;
}

static date_part take_number(cursor *text, int most_digits)
{
    date_part part = {0};
    for (; text->at < text->end && medea_is_digit(*text->at) && part.digits < most_digits;
         part.digits++)
        part.value = part.value * 10 + (*text->at++ - '0');
    return part;
}

static medea_field take_word(cursor *text)
{
    const char *start = text->at;
    while (text->at < text->end && isalpha((unsigned char)*text->at))
        text->at++;
    return medea_field_between(start, text->at);
}

static double take_fraction(cursor *text)
{
    if (text->end - text->at < 2 || !medea_is_digit(text->at[1]) ||
        !(skip(text, '.') || skip(text, ',')))
        return 0;
    const date_part fraction = take_number(text, 9);
    double scale = 1;
    for (int i = 0; i < fraction.digits; i++)
        scale *= 10;
    while (text->at < text->end && medea_is_digit(*text->at))
        text->at++;
    return fraction.value / scale;
}

/* Blanks include the no-break ones that newer locales put before PM. */
static void skip_blanks(cursor *text)
{
    for (;;) {
        const medea_field rest = medea_field_between(text->at, text->end);
        if (rest.length > 0 && medea_is_blank(*rest.text))
            text->at++;
        else if (rest.length > 1 && *rest.text == '\xc2' && rest.text[1] == '\xa0')
            text->at += 2;
        else if (rest.length > 2 && *rest.text == '\xe2' &&
                 medea_field_starts(rest, "\xe2\x80\xaf"))
            text->at += 3;
        else
            return;
    }
}

static bool take_time(cursor *text, double *out)
{
    const date_part hours = take_number(text, 2);
    const bool colons = skip(text, ':');
    const date_part minutes = take_number(text, 2);
    const bool has_seconds = !colons || skip(text, ':');
    const date_part seconds = has_seconds ? take_number(text, 2) : (date_part){0, 2};
    const double fraction = has_seconds ? take_fraction(text) : 0;
    cursor after = *text;
    skip_blanks(&after);
    const medea_field half = take_word(&after);
    int hour = hours.value;
    if (half.length == 2 && medea_field_is(half, "am|pm")) {
        if (hour > 12)
            return false;
        hour = hour % 12 + (medea_field_is(half, "pm") ? 12 : 0);
        *text = after;
    }
    *out = hour * HOUR + minutes.value * MINUTE + seconds.value + fraction;
    return hours.digits > 0 && minutes.digits == 2 && seconds.digits == 2 && minutes.value < 60 &&
           seconds.value <= 60 && *out < DAY + 1;
}

static bool take_offset(cursor *text, stamp *date)
{
    const int sign = *text->at++ == '-' ? -1 : 1;
    const date_part hours = take_number(text, 2);
    skip(text, ':');
    const date_part minutes = take_number(text, 2);
    date->has_zone = true;
    date->zone_offset = sign * (hours.value * HOUR + minutes.value * MINUTE);
    return hours.digits > 0 && hours.value <= 14 && minutes.digits != 1 && minutes.value < 60;
}

/* Abbreviations that mean different zones in different places, such as CST and IST, are left out.
 */
static bool read_zone(medea_field word, stamp *date)
{
    static const struct {
        const char *names;
        int hours;
    } zones[] = {{"z|utc|gmt|wet", 0}, {"cet|bst|west", 1}, {"cest|eet", 2}, {"eest|msk", 3},
                 {"jst|kst", 9},       {"aest", 10},        {"aedt", 11},    {"edt", -4},
                 {"est|cdt", -5},      {"mdt", -6},         {"mst|pdt", -7}, {"pst", -8}};
    for (size_t i = 0; i < MEDEA_COUNT(zones); i++)
        if (medea_field_is(word, zones[i].names)) {
            date->zone_offset = zones[i].hours * HOUR;
            return date->has_zone = true;
        }
    return false;
}

/* The place, from 1, of the name that `word` spells out or abbreviates; else 0. */
static int find_name(medea_field word, const char *const *names)
{
    for (int i = 0; word.length >= 3 && names[i]; i++)
        if (strncasecmp(names[i], word.text, word.length) == 0)
            return i + 1;
    return 0;
}

static bool read_word(cursor *text, stamp *date)
{
    static const char *const months[] = {"january",  "february", "march",  "april",     "may",
                                         "june",     "july",     "august", "september", "october",
                                         "november", "december", NULL};
    static const char *const days[] = {"monday", "tuesday",  "wednesday", "thursday",
                                       "friday", "saturday", "sunday",    NULL};
    const medea_field word = take_word(text);
    if (!date->has_time && medea_field_is(word, "t|at")) {
        skip_blanks(text);
        return date->has_time = take_time(text, &date->time_of_day);
    }
    if (date->has_time && read_zone(word, date))
        return true;
    const int month = date->named_month ? 0 : find_name(word, months);
    date->named_month += month;
    return month || find_name(word, days) ||
           (date->part_count > 0 && medea_field_is(word, "st|nd|rd|th"));
}

static bool read_number(cursor *text, stamp *date)
{
    cursor after = *text;
    const date_part part = take_number(&after, 9);
    const char next = (char)(after.at < after.end ? *after.at : '\0');
    if (next == ':' && part.digits <= 2 && !date->has_time)
        return date->has_time = take_time(text, &date->time_of_day);
    *text = after;
    if (part.digits == 8 && next == 'T' && date->part_count == 0) {
        *date =
            (stamp){{{part.value / 10000, 4}, {part.value / 100 % 100, 2}, {part.value % 100, 2}},
                    .part_count = 3};
        return true;
    }
    if (date->part_count == 3 || part.digits > 4)
        return false;
    if (date->part_count == 0)
        date->mark = next;
    else if (date->part_count == 1 && !date->named_month && next != date->mark)
        return false;
    date->parts[date->part_count++] = part;
    return true;
}

static bool read_stamp(cursor text, stamp *date)
{
    while (skip_blanks(&text), text.at < text.end) {
        const char c = *text.at;
        bool good = true;
        if (medea_is_digit(c))
            good = read_number(&text, date);
        else if (isalpha((unsigned char)c))
            good = read_word(&text, date);
        else if (date->has_time && (c == '+' || c == '-'))
            good = take_offset(&text, date);
        else if (c == '-' || c == '/' || c == '.' || c == ',' || c == '_')
            text.at++;
        else
            good = false;
        if (!good)
            return false;
    }
    return date->part_count == (date->named_month ? 2 : 3);
}

/* Days are counted in years that begin in March, so that the leap day comes last. */
static double midnight(date_part year_part, int month, date_part day)
{
    static const int lengths[] = {31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    int year = year_part.value;
    if (year_part.digits == 2)
        year += year < 69 ? 2000 : 1900;
    const bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    if (year < 1000 || month < 1 || month > 12 || day.digits > 2 || day.value < 1 ||
        day.value > lengths[month - 1] - (month == 2 && !leap))
        return NAN;
    year -= month < 3;
    const int days = year * 365 + year / 4 - year / 100 + year / 400 +
                     (153 * ((month + 9) % 12) + 2) / 5 + day.value - 719469;
    return (double)days * DAY;
}

static medea_date resolve(const stamp *date)
{
    const date_part *parts = date->parts;
    const bool year_first = parts[0].digits == 4;
    double sure = NAN;
    if (date->named_month)
        sure = midnight(parts[!year_first], date->named_month, parts[year_first]);
    else if (year_first && date->mark != ' ' && date->mark != ',')
        sure = midnight(parts[0], parts[1].value, parts[2]);
    else if (date->mark == '/' || date->mark == '-')
        return (medea_date){.day_first = midnight(parts[2], parts[1].value, parts[0]),
                            .month_first = midnight(parts[2], parts[0].value, parts[1])};
    else if (date->mark == '.' && (parts[2].digits == 4 || parts[0].digits + parts[1].digits == 4))
        sure = midnight(parts[2], parts[1].value, parts[0]); /* 1.2.10 is a version */
    return (medea_date){.day_first = sure, .month_first = sure};
}

bool medea_parse_date(medea_field field, medea_date *out)
{
    stamp date = {0};
    if (field.length < 6 || !isalnum((unsigned char)*field.text) ||
        !read_stamp((cursor){field.text, field.text + field.length}, &date))
        return false;
    const medea_date day = resolve(&date);
    const double time = date.time_of_day - date.zone_offset;
    *out = (medea_date){day.day_first + time, day.month_first + time, date.has_zone};
    return !isnan(day.day_first) || !isnan(day.month_first);
}

medea_date_order medea_date_proof(medea_date date)
{
    return isnan(date.month_first) ? MEDEA_DAY_FIRST
           : isnan(date.day_first) ? MEDEA_MONTH_FIRST
                                   : MEDEA_ORDER_UNKNOWN;
}

double medea_date_seconds(medea_date date, medea_date_order order)
{
    if (order == MEDEA_ORDER_UNKNOWN)
        order = medea_date_proof(date);
    if (order == MEDEA_ORDER_UNKNOWN)
        return date.day_first == date.month_first ? date.day_first : NAN;
    return order == MEDEA_DAY_FIRST ? date.day_first : date.month_first;
}

medea_status medea_date_order_asked(const medea_read_options *options, medea_date_order *out,
                                    medea_error *err)
{
    const medea_field asked = medea_field_of(options->dates ? options->dates : "");
    *out = medea_field_is(asked, "day-first")     ? MEDEA_DAY_FIRST
           : medea_field_is(asked, "month-first") ? MEDEA_MONTH_FIRST
                                                  : MEDEA_ORDER_UNKNOWN;
    if (options->dates && *out == MEDEA_ORDER_UNKNOWN)
        return medea_fail(err, MEDEA_ERR_USAGE, "--dates is day-first or month-first, not '%s'",
                          options->dates);
    return MEDEA_OK;
}

bool medea_parse_time_of_day(medea_field field, double *out)
{
    cursor text = {field.text, field.text + field.length};
    return memchr(field.text, ':', field.length) && take_time(&text, out) && text.at == text.end;
}

bool medea_parse_duration(medea_field field, double *out)
{
    cursor text = {field.text, field.text + field.length};
    date_part first = take_number(&text, 9), days = {0};
    if (first.digits > 0 && skip(&text, '-')) {
        days = first;
        first = take_number(&text, 2);
    }
    double seconds = first.value;
    int colons = 0;
    for (; colons < 2 && skip(&text, ':'); colons++) {
        const date_part part = take_number(&text, 2);
        if (part.digits != 2 || part.value >= 60)
            return false;
        seconds = seconds * 60 + part.value;
    }
    seconds += take_fraction(&text);
    if (first.digits == 0 || colons < (days.digits ? 2 : 1) || text.at != text.end)
        return false;
    *out = (double)days.value * DAY + seconds;
    return true;
}
