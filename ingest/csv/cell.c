#include "ingest/csv/cell.h"
#include <math.h>

enum { LONGEST_CELL = 100, EXACT_DIGITS = 15 };

typedef struct {
    const char *name;
    medea_unit unit;
    double times, over; /* dividing keeps 12 ms at the double nearest to 0.012 */
} unit_spelling;

#define TIME(name, times, over)                                                                    \
    {                                                                                              \
        name, MEDEA_UNIT_SECONDS, times, over                                                      \
    }
#define SIZE(name, times)                                                                          \
    {                                                                                              \
        name, MEDEA_UNIT_BYTES, times, 1                                                           \
    }
#define OTHER(name)                                                                                \
    {                                                                                              \
        name, MEDEA_UNIT_NONE, 1, 1                                                                \
    }

static const unit_spelling units[] = {{"%", MEDEA_UNIT_SHARE, 1, 100},
                                      TIME("ns", 1, 1e9),
                                      TIME("nsec", 1, 1e9),
                                      TIME("us", 1, 1e6),
                                      TIME("usec", 1, 1e6),
                                      TIME("\xc2\xb5s", 1, 1e6),
                                      TIME("\xce\xbcs", 1, 1e6),
                                      TIME("ms", 1, 1e3),
                                      TIME("msec", 1, 1e3),
                                      TIME("s", 1, 1),
                                      TIME("sec", 1, 1),
                                      TIME("secs", 1, 1),
                                      TIME("second", 1, 1),
                                      TIME("seconds", 1, 1),
                                      TIME("min", 60, 1),
                                      TIME("mins", 60, 1),
                                      TIME("minute", 60, 1),
                                      TIME("minutes", 60, 1),
                                      TIME("h", 3600, 1),
                                      TIME("hr", 3600, 1),
                                      TIME("hour", 3600, 1),
                                      TIME("hours", 3600, 1),
                                      TIME("day", 86400, 1),
                                      TIME("days", 86400, 1),
                                      SIZE("B", 1),
                                      SIZE("byte", 1),
                                      SIZE("bytes", 1),
                                      SIZE("kB", 1e3),
                                      SIZE("KB", 1e3),
                                      SIZE("MB", 1e6),
                                      SIZE("GB", 1e9),
                                      SIZE("TB", 1e12),
                                      SIZE("PB", 1e15),
                                      SIZE("KiB", 0x1p10),
                                      SIZE("MiB", 0x1p20),
                                      SIZE("GiB", 0x1p30),
                                      SIZE("TiB", 0x1p40),
                                      SIZE("PiB", 0x1p50),
                                      OTHER("W"),
                                      OTHER("mW"),
                                      OTHER("kW"),
                                      OTHER("J"),
                                      OTHER("kJ"),
                                      OTHER("Wh"),
                                      OTHER("kWh"),
                                      OTHER("V"),
                                      OTHER("Hz"),
                                      OTHER("kHz"),
                                      OTHER("MHz"),
                                      OTHER("GHz"),
                                      OTHER("\xc2\xb0"
                                            "C"),
                                      OTHER("B/s"),
                                      OTHER("kB/s"),
                                      OTHER("KB/s"),
                                      OTHER("MB/s"),
                                      OTHER("GB/s"),
                                      OTHER("KiB/s"),
                                      OTHER("MiB/s"),
                                      OTHER("GiB/s"),
                                      OTHER("Mbps"),
                                      OTHER("Gbps"),
                                      OTHER("Mb/s"),
                                      OTHER("Gb/s"),
                                      OTHER("/s"),
                                      OTHER("MFLOPS"),
                                      OTHER("GFLOPS"),
                                      OTHER("TFLOPS"),
                                      OTHER("cycles"),
                                      OTHER("x"),
                                      OTHER("kg"),
                                      OTHER("km"),
                                      OTHER("cm"),
                                      OTHER("mm"),
                                      OTHER("USD"),
                                      OTHER("EUR"),
                                      OTHER("GBP"),
                                      OTHER("$"),
                                      OTHER("\xe2\x82\xac"),
                                      OTHER("\xc2\xa3"),
                                      OTHER("\xc2\xa5")};
enum { CURRENCY_SIGNS = 4 }; /* the last ones, which may stand in front */

static const unit_spelling *find_unit(const char *name, size_t length)
{
    for (size_t i = 0; length > 0 && i < MEDEA_COUNT(units); i++)
        if (*units[i].name == *name &&
            medea_field_equal(medea_field_of(units[i].name), (medea_field){name, length}))
            return &units[i];
    return NULL;
}

bool medea_cell_is_unit(medea_field field)
{
    return find_unit(field.text, field.length) ||
           medea_field_is(field, "-|#|count|unit|units|m|g|k|c|n|pcs|percent") ||
           (medea_field_starts(field, "(") && medea_field_ends(field, ")")) ||
           (medea_field_starts(field, "[") && medea_field_ends(field, "]"));
}

/* Copies `field` with plain blanks, minus signs and digits for the typographic ones. */
static medea_field simplify(medea_field field, char *copy)
{
    size_t length = 0;
    for (size_t at = 0; at < field.length; length++) {
        const medea_field rest = {field.text + at, field.length - at};
        size_t width = 3;
        if ((unsigned char)*rest.text <= 127) {
            copy[length] = field.text[at++];
            continue;
        }
        if (medea_field_starts(rest, "\xe2\x88\x92") || medea_field_starts(rest, "\xe2\x80\x93"))
            copy[length] = '-';
        else if (medea_field_starts(rest, "\xe2\x80\xaf") ||
                 medea_field_starts(rest, "\xe2\x80\x89"))
            copy[length] = ' ';
        else if (medea_field_starts(rest, "\xe2\x80\x99"))
            copy[length] = '\'';
        else if (rest.length >= 3 && medea_field_starts(rest, "\xef\xbc"))
            copy[length] = (char)(' ' + (rest.text[2] & 0x3F)); /* the full-width forms */
        else if (medea_field_starts(rest, "\xc2\xa0"))
            copy[length] = ' ', width = 2;
        else
            copy[length] = *rest.text, width = 1;
        at += width;
    }
    return medea_field_trim((medea_field){copy, length});
}

/* Groups have three digits; in India all but the last have two. */
static bool drop_groups(medea_field *text, char mark, char *digits, size_t *length)
{
    size_t at = 0, group = 0, groups = 0;
    char group_mark = '\0';
    for (; at < text->length && text->text[at] != mark; at++) {
        const char c = text->text[at];
        if (medea_is_digit(c)) {
            digits[(*length)++] = c;
            group++;
        } else if (!strchr(".,' ", c)) {
            break;
        } else if (groups++ == 0 ? group < 1 || group > 3 || *text->text == '0'
                                 : c != group_mark || group < (c == ',' ? 2U : 3U) || group > 3) {
            return false;
        } else {
            group_mark = c;
            group = 0;
        }
    }
    *text = (medea_field){text->text + at, text->length - at};
    return groups == 0 || group == 3;
}

static double read_digits(medea_field text, char mark)
{
    char digits[LONGEST_CELL];
    size_t length = 0;
    double value = NAN;
    if (!drop_groups(&text, mark, digits, &length))
        return NAN;
    memcpy(digits + length, text.text, text.length);
    if (text.length > 0 && *text.text == mark)
        digits[length] = '.';
    if (medea_is_digit(*digits) || *digits == '.')
        medea_parse_real(digits, length + text.length, &value);
    return value;
}

static bool take_prefix(medea_field *text, const char *prefix)
{
    const size_t length = strlen(prefix);
    if (text->length <= length || memcmp(text->text, prefix, length) != 0)
        return false;
    *text = medea_field_trim((medea_field){text->text + length, text->length - length});
    return true;
}

/* Takes off -5, +5, (5) or 5-, and says whether the number is negative. */
static bool take_sign(medea_field *text)
{
    const char last = text->text[text->length - 1];
    if (take_prefix(text, "-"))
        return true;
    if (take_prefix(text, "+") || text->length < 2)
        return false;
    if (last == '-' || (last == ')' && text->length > 2 && take_prefix(text, "("))) {
        text->length--;
        return true;
    }
    return false;
}

static bool take_unit(medea_field *text, const unit_spelling **unit)
{
    for (size_t i = MEDEA_COUNT(units) - CURRENCY_SIGNS; i < MEDEA_COUNT(units); i++)
        if (take_prefix(text, units[i].name)) {
            *unit = &units[i];
            return true;
        }
    size_t end = text->length;
    while (end > 0 && !medea_is_digit(text->text[end - 1]) && text->text[end - 1] != '.')
        end--;
    const medea_field name = medea_field_trim((medea_field){text->text + end, text->length - end});
    text->length = end;
    *unit = find_unit(name.text, name.length);
    return end > 0 && (*unit || name.length == 0);
}

static bool is_code(medea_field text)
{
    int64_t value;
    for (size_t i = 0; i < text.length; i++)
        if (!medea_is_digit(text.text[i]))
            return false;
    return text.length > 1 &&
           (*text.text == '0' || !medea_parse_integer(text.text, text.length, &value));
}

static bool read_number(medea_field text, medea_cell *cell)
{
    const unit_spelling *unit;
    const bool code = is_code(text);
    bool negative = take_sign(&text);
    if (!take_unit(&text, &unit))
        return false;
    negative = negative || (unit && take_prefix(&text, "-"));
    const double times = (negative ? -1 : 1) * (unit ? unit->times : 1),
                 over = unit ? unit->over : 1;
    const double with_point = read_digits(text, '.') * times / over;
    const double with_comma = read_digits(text, ',') * times / over;
    if (!isfinite(with_point) && !isfinite(with_comma))
        return false;
    *cell = (medea_cell){.kind = MEDEA_CELL_NUMBER,
                         .with_point = with_point,
                         .with_comma = with_comma,
                         .unit = unit ? unit->unit : MEDEA_UNIT_NONE,
                         .other_unit = unit && unit->unit == MEDEA_UNIT_NONE ? unit->name : NULL,
                         .is_code = code};
    return true;
}

medea_cell medea_cell_read(medea_field field)
{
    char copy[LONGEST_CELL];
    medea_cell cell = {.kind = MEDEA_CELL_TEXT};
    if (field.length >= sizeof copy)
        return cell;
    const medea_field text = simplify(field, copy);
    const char *colon = memchr(text.text, ':', text.length);
    if (text.length > 0 && read_number(text, &cell))
        return cell;
    if (medea_parse_date(text, &cell.date)) {
        cell.kind = MEDEA_CELL_DATE;
    } else if (colon && colon != memrchr(text.text, ':', text.length) &&
               medea_parse_duration(text, &cell.with_point)) {
        cell.kind = MEDEA_CELL_NUMBER;
        cell.with_comma = cell.with_point;
        cell.unit = MEDEA_UNIT_SECONDS;
    } else if (medea_field_is(text,
                              "|na|n/a|n.a.|#n/a|<na>|[n/a]|nan|-nan|nat|null|(null)|none|nil|"
                              "missing|\\n|-|--|.|?|\xe2\x80\x94|[not supported]")) {
        cell.kind = MEDEA_CELL_MISSING;
    } else if (medea_field_is(text, "inf|-inf|+inf|infinity|-infinity|+infinity|\xe2\x88\x9e|"
                                    "-\xe2\x88\x9e|#div/0!|#value!|#ref!|#name?|#num!|#null!")) {
        cell.kind = MEDEA_CELL_INVALID;
    }
    return cell;
}

bool medea_cell_plain(medea_field field, char mark, double *value, bool *is_whole)
{
    static const double powers[] = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    const char *end = field.text + field.length;
    const bool negative = field.length > 0 && *field.text == '-';
    const char *start = field.text + negative, *at = start;
    uint64_t digits = 0;
    for (; at < end && medea_is_digit(*at); at++)
        digits = digits * 10 + (uint64_t)(*at - '0');
    const size_t whole_digits = (size_t)(at - start);
    if (whole_digits == 0 || whole_digits > EXACT_DIGITS || (whole_digits > 1 && *start == '0'))
        return false;
    *is_whole = at == end;
    const bool has_mark = at < end && *at == mark;
    const char *fraction = at += has_mark;
    if (end - start <= EXACT_DIGITS + 1) {
        for (; at < end && medea_is_digit(*at); at++)
            digits = digits * 10 + (uint64_t)(*at - '0');
        if (at == end) { /* both are exact, so the quotient is correctly rounded */
            *value = (negative ? -(double)digits : (double)digits) / powers[end - fraction];
            return true;
        }
    }
    if (mark == '.')
        return medea_parse_real(field.text, field.length, value);
    return !memchr(field.text, '.', field.length) && medea_field_number(field, value);
}
