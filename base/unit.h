/* What a number means, and how people like to read it. */
#ifndef MEDEA_BASE_UNIT_H
#define MEDEA_BASE_UNIT_H
#include "base/number.h"

typedef enum {
    MEDEA_UNIT_NONE,
    MEDEA_UNIT_SECONDS,   /* a duration */
    MEDEA_UNIT_BYTES,     /* a size */
    MEDEA_UNIT_SHARE,     /* 1 is the whole; read as a percentage */
    MEDEA_UNIT_INSTANT,   /* when, in seconds since some start: not a measurement to analyse */
    MEDEA_UNIT_IDENTIFIER /* which one, such as a rank or a user: not a measurement either */
} medea_unit;

/** "", "seconds", "bytes", "share", "instant" or "id"; and back, with NONE for any other name. */
const char *medea_unit_name(medea_unit unit);
medea_unit medea_unit_named(const char *name);

/** `value` for people: "12.3 ms", "1.5 h", "4 KiB", "61.2%", "243,306", "0.001234".
 * NaN gives "unknown". */
medea_label medea_show(double value, medea_unit unit);

/** A ratio or a mean to three digits, and whole from 1,000 on: "2.19", "1,658". */
medea_label medea_three_digits(double value);

/** "1 job", "1,024 jobs". The noun is short, and takes an s. */
medea_label medea_counted(double count, const char *noun);

#define medea_show_count(count, noun) (medea_counted((double)(count), noun).text)
#define medea_show_roughly(value) (medea_three_digits(value).text)
#define medea_show_seconds(value) (medea_show(value, MEDEA_UNIT_SECONDS).text)
#define medea_show_bytes(value) (medea_show((double)(value), MEDEA_UNIT_BYTES).text)
#define medea_show_share(value) (medea_show(value, MEDEA_UNIT_SHARE).text)
#define medea_show_number(value) (medea_show((double)(value), MEDEA_UNIT_NONE).text)

#endif
