#include "base/unit.h"
#include "base/memory.h"
#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    double from, size; /* used for magnitudes of `from` and more */
    const char *suffix;
} scale;

static const char *const unit_names[] = {"", "seconds", "bytes", "share", "instant", "id"};

const char *medea_unit_name(medea_unit unit)
{
    return unit_names[unit];
}

medea_unit medea_unit_named(const char *name)
{
    for (size_t i = 0; i < MEDEA_COUNT(unit_names); i++)
        if (strcmp(name, unit_names[i]) == 0)
            return (medea_unit)i;
    return MEDEA_UNIT_NONE;
}

/* From 1,000 on, whole and with commas; below, to `digits` significant digits. */
static medea_label show_digits(double value, int digits, const char *suffix)
{
    medea_label label;
    const double size = fabs(value);
    if (size >= 1e15 || size < fmin(pow(10, digits) - 0.5, 1000)) {
        snprintf(label.text, sizeof label.text, "%.*g%s", digits, value + 0.0, suffix);
        return label;
    }
    char plain[20];
    const int length = snprintf(plain, sizeof plain, "%.0f", size);
    size_t at = 0;
    if (value < 0)
        label.text[at++] = '-';
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            label.text[at++] = ',';
        label.text[at++] = plain[i];
    }
    snprintf(label.text + at, sizeof label.text - at, "%s", suffix);
    return label;
}

medea_label medea_three_digits(double value)
{
    return show_digits(value, 3, "");
}

medea_label medea_counted(double count, const char *noun)
{
    medea_label suffix;
    snprintf(suffix.text, sizeof suffix.text, " %s%s", noun, count == 1 ? "" : "s");
    return show_digits(count, 5, suffix.text);
}

/* `scales` runs from large to small and ends with a `from` of 0. */
static medea_label show_scaled(double value, const scale *scales)
{
    while (fabs(value) < scales->from)
        scales++;
    return show_digits(value / scales->size, 3, scales->suffix);
}

static medea_label show_share(double value)
{
    medea_label label;
    const double percent = 100 * value + 0.0;
    /* Nearly all or nearly nothing must not read as all or nothing. */
    if (percent > 99.95 && percent < 99.9995)
        snprintf(label.text, sizeof label.text, "%.3f%%", percent);
    else if (percent != 0 && fabs(percent) < 0.001)
        snprintf(label.text, sizeof label.text, "%s", percent > 0 ? "<0.001%" : ">-0.001%");
    else
        label = show_digits(percent, fabs(percent) < 1 ? 2 : 3, "%");
    return label;
}

medea_label medea_show(double value, medea_unit unit)
{
    static const scale times[] = {
        {172800, 86400, " days"}, {7200, 3600, " h"},       {999.5, 60, " min"}, {0.9995, 1, " s"},
        {0.9995e-3, 1e-3, " ms"}, {0.9995e-6, 1e-6, " µs"}, {0, 1e-9, " ns"}};
    static const scale sizes[] = {{0x1p50, 0x1p50, " PiB"}, {0x1p40, 0x1p40, " TiB"},
                                  {0x1p30, 0x1p30, " GiB"}, {0x1p20, 0x1p20, " MiB"},
                                  {0x1p10, 0x1p10, " KiB"}, {0, 1, " B"}};
    if (isnan(value))
        return (medea_label){"unknown"};
    if (isinf(value))
        return value > 0 ? (medea_label){"inf"} : (medea_label){"-inf"};
    switch (unit) {
    case MEDEA_UNIT_SECONDS:
        return value == 0 ? (medea_label){"0 s"} : show_scaled(value, times);
    case MEDEA_UNIT_BYTES:
        return show_scaled(value, sizes);
    case MEDEA_UNIT_SHARE:
        return show_share(value);
    case MEDEA_UNIT_INSTANT:
    case MEDEA_UNIT_IDENTIFIER:
        return medea_real_text(value);
    default:
        return show_digits(value, 5, "");
    }
}
