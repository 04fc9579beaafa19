#include "base/number.h"
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXACT_DIGITS = 19, LONGEST_NUMBER = 800 };

/* digits x 10^exponent, where digits holds the first 19 significant ones. */
typedef struct {
    uint64_t digits;
    int exponent;
    bool negative, truncated;
    bool round_up; /* the first digit cut off was 5 or more */
} decimal;

static bool is_digit(char c)
{
    return (unsigned)(c - '0') < 10;
}

static const char *skip_sign(const char *at, const char *end, bool *negative)
{
    *negative = at < end && *at == '-';
    return at + (at < end && (*at == '-' || *at == '+'));
}

bool medea_parse_integer(const char *text, size_t length, int64_t *out)
{
    const char *end = text + length;
    bool negative;
    const char *at = skip_sign(text, end, &negative);
    uint64_t value = 0;
    if (at == end)
        return false;
    for (; at < end; at++) {
        if (!is_digit(*at) || value > INT64_MAX / 10)
            return false;
        value = value * 10 + (unsigned)(*at - '0');
    }
    if (value > INT64_MAX)
        return false;
    *out = negative ? -(int64_t)value : (int64_t)value;
    return true;
}

static inline const char *scan_digits(const char *at, const char *end, bool fraction,
                                      decimal *number)
{
    const char *start = at;
    uint64_t digits = number->digits;
    for (; at < end && is_digit(*at) && digits < UINT64_C(1000000000000000000); at++)
        digits = digits * 10 + (unsigned)(*at - '0');
    number->digits = digits;
    number->exponent -= fraction ? (int)(at - start) : 0;
    for (; at < end && is_digit(*at); at++) {
        number->round_up |= !number->truncated && *at >= '5';
        number->truncated = true;
        number->exponent += !fraction;
    }
    return at;
}

static inline bool scan_decimal(const char *text, size_t length, decimal *number)
{
    if (length >= LONGEST_NUMBER)
        return false;
    const char *end = text + length;
    const char *start = skip_sign(text, end, &number->negative);
    const char *at = scan_digits(start, end, false, number);
    const bool has_point = at < end && *at == '.';
    if (has_point)
        at = scan_digits(at + 1, end, true, number);
    if (at - start == has_point)
        return false;
    if (at == end)
        return true;
    int64_t exponent;
    if ((*at != 'e' && *at != 'E') ||
        !medea_parse_integer(at + 1, (size_t)(end - at - 1), &exponent) || llabs(exponent) > 99999)
        return false;
    number->exponent += (int)exponent;
    return true;
}

/* Clinger (1990): if the digits and the power of ten are both exact, one operation rounds right. */
static bool convert_quickly(const decimal *number, double *out)
{
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    const int steps = abs(number->exponent);
    if (number->truncated || steps > 22)
        return false;
    if (number->digits <= UINT64_C(1) << 53) {
        const double digits = (double)number->digits;
        *out = number->exponent < 0 ? digits / powers[steps] : digits * powers[steps];
        return true;
    }
#if LDBL_MANT_DIG == 64
    /* The same in extended precision; rounding twice is right unless it lands halfway. */
    const long double digits = (long double)number->digits;
    const long double wide = number->exponent < 0 ? digits / powers[steps] : digits * powers[steps];
    uint64_t mantissa;
    memcpy(&mantissa, &wide, sizeof mantissa);
    *out = (double)wide;
    return (mantissa & 0x7FF) != 0x400;
#else
    return false;
#endif
}

bool medea_parse_real(const char *text, size_t length, double *out)
{
    decimal number = {0};
    double value;
    if (!scan_decimal(text, length, &number))
        return false;
    if (convert_quickly(&number, &value)) {
        *out = number.negative ? -value : value;
        return true;
    }
    char copy[LONGEST_NUMBER];
    memcpy(copy, text, length);
    copy[length] = '\0';
    value = strtod(copy, NULL);
    if (isfinite(value))
        *out = value;
    return isfinite(value);
}

bool medea_parse_scaled(const char *text, size_t length, int shift, int64_t *out)
{
    decimal number = {0};
    if (!scan_decimal(text, length, &number))
        return false;
    uint64_t value = number.digits;
    int exponent = number.exponent + shift;
    bool round_up = number.round_up;
    if (exponent < -EXACT_DIGITS) {
        *out = 0;
        return true;
    }
    for (; exponent < 0; exponent++) {
        round_up = value % 10 >= 5;
        value /= 10;
    }
    for (; exponent > 0 && value != 0; exponent--) {
        if (value > INT64_MAX / 10)
            return false;
        value *= 10;
    }
    value += round_up;
    if (value > INT64_MAX)
        return false;
    *out = number.negative ? -(int64_t)value : (int64_t)value;
    return true;
}

medea_label medea_real_text(double value)
{
    medea_label label;
    if (fabs(value) < 1e15 && value == trunc(value)) {
        snprintf(label.text, sizeof label.text, "%" PRId64, (int64_t)value);
        return label;
    }
    for (int digits = 15; digits <= 17; digits++) {
        const int length = snprintf(label.text, sizeof label.text, "%.*g", digits, value);
        double back = NAN;
        if (medea_parse_real(label.text, (size_t)length, &back) && back == value)
            break;
    }
    return label;
}

char *medea_integer_write(int64_t number, char *to)
{
    uint64_t rest = number < 0 ? 0 - (uint64_t)number : (uint64_t)number;
    if (number < 0)
        *to++ = '-';
    char *end = to + 1;
    for (uint64_t power = 10; rest >= power; power *= 10)
        end++;
    for (char *at = end; at > to; rest /= 10)
        *--at = (char)('0' + rest % 10);
    return end;
}
