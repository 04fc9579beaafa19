#include "ingest/sacct/ids.h"
#include <inttypes.h>
#include <stdio.h>

enum { MOST_DIGITS = 9, LONGEST_JOB = 12 };

/* Takes a number off `rest`, if it follows `sign`; NUL stands for no sign. Else gives `otherwise`.
 */
static int64_t take_number(medea_field *rest, char sign, int64_t otherwise)
{
    const size_t start = sign != '\0';
    if (sign && (rest->length == 0 || *rest->text != sign))
        return otherwise;
    size_t end = start;
    while (end < rest->length && end <= MOST_DIGITS && medea_is_digit(rest->text[end]))
        end++;
    int64_t number;
    if (!medea_parse_integer(rest->text + start, end - start, &number))
        return -1;
    *rest = (medea_field){rest->text + end, rest->length - end};
    return number;
}

static bool take_range(medea_sacct_array *array)
{
    medea_field *rest = &array->rest;
    array->next = take_number(rest, rest->length > 0 && *rest->text == ',' ? ',' : '\0', -1);
    array->last = take_number(rest, '-', array->next);
    array->step = take_number(rest, ':', 1);
    take_number(rest, '%', 0); /* how many may run at once */
    return array->next >= 0 && array->last >= array->next && array->step > 0;
}

size_t medea_sacct_array_open(medea_sacct_array *array, medea_field id)
{
    const char *open = memchr(id.text, '[', id.length);
    if (!open || open - id.text > LONGEST_JOB || !medea_field_ends(id, "]"))
        return 0;
    *array =
        (medea_sacct_array){medea_field_between(id.text, open),
                            medea_field_between(open + 1, id.text + id.length - 1), .last = -1};
    size_t count = 0;
    for (medea_sacct_array ahead = *array; ahead.rest.length > 0;) {
        if (!take_range(&ahead))
            return 0;
        count += (size_t)((ahead.last - ahead.next) / ahead.step + 1);
    }
    return count;
}

bool medea_sacct_array_next(medea_sacct_array *array, medea_label *id)
{
    if (array->next > array->last && !take_range(array))
        return false;
    snprintf(id->text, sizeof id->text, "%.*s%" PRId64, (int)array->job.length, array->job.text,
             array->next);
    array->next += array->step;
    return true;
}
