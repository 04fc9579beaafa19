/* Reading and writing numbers exactly, whatever the locale. */
#ifndef MEDEA_BASE_NUMBER_H
#define MEDEA_BASE_NUMBER_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Each parser takes all of `text[0..length)`, which needs no NUL and may hold no blank, or returns
 * false and leaves `*out` alone. */

/** An optional sign and decimal digits that fit 64 bits. */
bool medea_parse_integer(const char *text, size_t length, int64_t *out);

/** A finite decimal number with an optional exponent, correctly rounded. No hex, inf or nan. */
bool medea_parse_real(const char *text, size_t length, double *out);

/** The same syntax times 10^`shift`, rounded to an integer without passing through a double:
 * microseconds become nanoseconds with a shift of 3. */
bool medea_parse_scaled(const char *text, size_t length, int shift, int64_t *out);

/** A short string by value: `medea_real_text(x).text` lasts to the end of the statement. */
typedef struct {
    char text[40];
} medea_label;

enum { MEDEA_INTEGER_BYTES = 20 };

/** Writes the digits at `to`, without a NUL, and returns their end. A timeline or an export has
 * millions, and snprintf takes five times as long. */
char *medea_integer_write(int64_t number, char *to);

/** The fewest digits that read back as `value`. */
medea_label medea_real_text(double value);

#endif
