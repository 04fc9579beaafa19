/* Ticks at round values of a handy unit, as many as have room for their labels. */
#include "plots/escape.h"
#include "plots/scale.h"
#include <math.h>
#include <string.h>
#include <time.h>

enum { MINUTE = 60, HOUR = 3600, DAY = 86400, MONTH = 30 * DAY, YEAR = 365 * DAY };

typedef struct {
    double from, size; /* for axes that reach `from` */
    const char *name;
} handy_unit;

static bool is_time(const medea_scale *scale)
{
    return scale->axis->unit == MEDEA_UNIT_SECONDS || scale->axis->unit == MEDEA_UNIT_INSTANT;
}

static handy_unit choose_unit(const medea_scale *scale)
{
    static const handy_unit times[] = {
        {4 * DAY, DAY, "days"}, {3 * HOUR, HOUR, "h"}, {600, MINUTE, "min"}, {1, 1, "s"},
        {1e-3, 1e-3, "ms"},     {1e-6, 1e-6, "µs"},    {0, 1e-9, "ns"}};
    static const handy_unit sizes[] = {{0x2p50, 0x1p50, "PiB"}, {0x2p40, 0x1p40, "TiB"},
                                       {0x2p30, 0x1p30, "GiB"}, {0x2p20, 0x1p20, "MiB"},
                                       {0x2p10, 0x1p10, "KiB"}, {0, 1, "bytes"}};
    static const handy_unit counts[] = {
        {1e15, 1, NULL}, {2e9, 1e9, "billions"}, {2e6, 1e6, "millions"}, {0, 1, NULL}};
    if (scale->axis->unit == MEDEA_UNIT_SHARE)
        return (handy_unit){0, 0.01, NULL};
    if (scale->axis->unit == MEDEA_UNIT_IDENTIFIER)
        return (handy_unit){0, 1, NULL};
    const handy_unit *unit = is_time(scale)                          ? times
                             : scale->axis->unit == MEDEA_UNIT_BYTES ? sizes
                                                                     : counts;
    while (fmax(fabs(scale->min), fabs(scale->max)) < unit->from)
        unit++;
    return *unit;
}

/* 1, 2, 5, 10, 20... from rung 0; 0.5, 0.2... below it. */
static double round_number(int rung)
{
    static const double digits[] = {1, 2, 5};
    const int decade = (int)floor(rung / 3.0);
    return digits[rung - 3 * decade] * pow(10, decade);
}

static void add_tick(medea_scale *scale, double at, const char *text)
{
    const double share = medea_scale_share(scale, at);
    if (share > -1e-9 && share < 1 + 1e-9 && scale->tick_count < MEDEA_MAX_TICKS)
        scale->ticks[scale->tick_count++] = (medea_tick){at, text};
}

static bool ticks_fit(const medea_scale *scale, medea_room room)
{
    for (size_t i = 1; i < scale->tick_count; i++) {
        const medea_tick *low = &scale->ticks[i - 1], *high = &scale->ticks[i];
        const size_t both = medea_character_count(low->text) + medea_character_count(high->text);
        const double apart = medea_scale_share(scale, high->at) - medea_scale_share(scale, low->at);
        if (apart * room.length < room.gap + room.per_character * (double)both / 2)
            return false;
    }
    return scale->tick_count < MEDEA_MAX_TICKS;
}

/* With the digits that tell it from its neighbours, `step` away. */
static const char *number_text(const medea_scale *scale, double value, double step,
                               medea_pool *pool)
{
    const char *sign = scale->axis->unit == MEDEA_UNIT_SHARE ? "%" : "";
    const int place = (int)floor(log10(step) + 1e-9);
    if (value == 0)
        return medea_pool_format(pool, "0%s", sign);
    if (place < -6 || place > 8 || fabs(value) >= 1e15) {
        const int digits = (int)floor(log10(fabs(value)) + 1e-9) - place + 1;
        return medea_pool_format(pool, "%.*g%s", MEDEA_MAX(digits, 1), value, sign);
    }
    if (place < 0 || scale->axis->unit == MEDEA_UNIT_IDENTIFIER)
        return medea_pool_format(pool, "%.*f%s", MEDEA_MAX(-place, 0), value, sign);
    return medea_pool_format(pool, "%s%s", medea_show_number(value), sign);
}

static const char *label_with(const medea_scale *scale, const char *unit, medea_pool *pool)
{
    if (!unit || !*scale->label)
        return unit ? unit : scale->label;
    return medea_pool_format(pool, "%s (%s)", scale->label, unit);
}

static void add_multiples(medea_scale *scale, double step, double unit_size, medea_pool *pool)
{
    const double first = floor(scale->min / unit_size / step);
    scale->tick_count = 0;
    for (int i = 0; i < MEDEA_MAX_TICKS && (first + i - 1) * step < scale->max / unit_size; i++) {
        const double value = (first + i) * step + 0.0;
        add_tick(scale, value * unit_size, number_text(scale, value, step, pool));
    }
}

static void place_linear(medea_scale *scale, medea_room room, medea_pool *pool)
{
    const handy_unit unit = choose_unit(scale);
    int rung = (int)floor(3 * log10((scale->max / unit.size - scale->min / unit.size) / 10));
    if ((scale->axis->whole && unit.size <= 1) || scale->axis->unit == MEDEA_UNIT_IDENTIFIER)
        rung = MEDEA_MAX(rung, 0);
    const int finest = rung;
    do
        add_multiples(scale, round_number(rung++), unit.size, pool);
    while (scale->tick_count > 11 || (scale->tick_count > 2 && !ticks_fit(scale, room)));
    if (scale->tick_count < 2) /* one tick gives no scale: crowded ones are better */
        add_multiples(scale, round_number(MEDEA_MAX(rung - 2, finest)), unit.size, pool);
    scale->label = label_with(scale, unit.name, pool);
}

/* Instants between 1985 and 2100 are Unix times rather than times since a run's start. */
static bool is_calendar(const medea_scale *scale)
{
    return scale->axis->unit == MEDEA_UNIT_INSTANT && scale->min > 4.7e8 && scale->max < 4.1e9;
}

static void add_date(medea_scale *scale, time_t at, time_t step, medea_pool *pool)
{
    struct tm date;
    char text[32] = "";
    if (gmtime_r(&at, &date))
        strftime(text, sizeof text,
                 step < MINUTE       ? "%T"
                 : step < DAY        ? "%b %d %R"
                 : step < MONTH      ? "%F"
                 : step < 12 * MONTH ? "%b %Y"
                                     : "%Y",
                 &date);
    add_tick(scale, (double)at, medea_pool_text(pool, text));
}

/* Steps of weeks fall on Mondays. Unix time began on a Thursday. */
static void add_days(medea_scale *scale, time_t step, medea_pool *pool)
{
    time_t at = (time_t)scale->min / step * step - (step >= 7 * DAY ? 3 * DAY : 0);
    for (; (double)at <= scale->max && scale->tick_count < MEDEA_MAX_TICKS; at += step)
        add_date(scale, at, step, pool);
}

static void add_months(medea_scale *scale, int step, medea_pool *pool)
{
    for (int month = 0; scale->tick_count < MEDEA_MAX_TICKS; month += step) {
        const time_t at = timegm(&(struct tm){.tm_year = 80, .tm_mon = month, .tm_mday = 1});
        if ((double)at > scale->max)
            return;
        if ((double)at >= scale->min)
            add_date(scale, at, (time_t)step * MONTH, pool);
    }
}

static void place_dates(medea_scale *scale, medea_room room, medea_pool *pool)
{
    static const int seconds[] = {1,           5,           15,      MINUTE,   5 * MINUTE,
                                  15 * MINUTE, 30 * MINUTE, HOUR,    3 * HOUR, 6 * HOUR,
                                  12 * HOUR,   DAY,         2 * DAY, 7 * DAY,  14 * DAY};
    static const int months[] = {1, 2, 3, 6, 12, 24, 60, 120, 240, 600};
    for (size_t i = 0; i < MEDEA_COUNT(seconds) + MEDEA_COUNT(months); i++) {
        scale->tick_count = 0;
        if (i < MEDEA_COUNT(seconds))
            add_days(scale, seconds[i], pool);
        else
            add_months(scale, months[i - MEDEA_COUNT(seconds)], pool);
        if (ticks_fit(scale, room))
            break;
    }
    scale->label = label_with(scale, "UTC", pool);
}

static void add_log_tick(medea_scale *scale, double at, medea_pool *pool)
{
    const medea_unit unit = is_time(scale) ? MEDEA_UNIT_SECONDS : scale->axis->unit;
    const double share = medea_scale_share(scale, at);
    if (share < -1e-9 || share > 1 + 1e-9 || (scale->axis->whole && at < 1))
        return;
    const char *text = NULL;
    if (unit == MEDEA_UNIT_SHARE)
        text = medea_pool_format(pool, "%g%%", 100 * at);
    else if (unit == MEDEA_UNIT_SECONDS && at >= MINUTE)
        text = at >= YEAR   ? medea_pool_format(pool, "%g y", at / YEAR)
               : at >= DAY  ? medea_pool_format(pool, "%g d", at / DAY)
               : at >= HOUR ? medea_pool_format(pool, "%g h", at / HOUR)
                            : medea_pool_format(pool, "%g min", at / MINUTE);
    else if (unit == MEDEA_UNIT_NONE && at > 1e6 && !scale->doubles)
        text = at < 1e9    ? medea_pool_format(pool, "%gM", at / 1e6)
               : at < 1e12 ? medea_pool_format(pool, "%gG", at / 1e9)
                           : medea_pool_format(pool, "%g", at);
    else
        text = medea_pool_text(pool, medea_show(at, unit).text);
    add_tick(scale, at, text);
}

static bool is_binary(const medea_scale *scale)
{
    return scale->axis->unit == MEDEA_UNIT_BYTES ||
           (scale->doubles && !is_time(scale) && scale->axis->unit != MEDEA_UNIT_SHARE);
}

/* Every `stride`th of 1, 2, 5, 10..., or of the powers of two. */
static void add_powers(medea_scale *scale, int stride, double below, medea_pool *pool)
{
    const bool binary = is_binary(scale);
    const double lowest = binary ? log2(scale->min) : 3 * log10(scale->min);
    for (int rung = (int)floor(lowest / stride) * stride;; rung += stride) {
        const double at = binary ? ldexp(1, rung) : round_number(rung);
        if (at >= below || at > 2 * scale->max)
            return;
        add_log_tick(scale, at, pool);
    }
}

/* Above a second, people count in minutes, hours, days and years. */
static void add_times(medea_scale *scale, int stride, medea_pool *pool)
{
    static const struct {
        int seconds, up_to_stride;
    } times[] = {{MINUTE, 6},  {2 * MINUTE, 1}, {5 * MINUTE, 1}, {10 * MINUTE, 3}, {30 * MINUTE, 1},
                 {HOUR, 12},   {2 * HOUR, 1},   {6 * HOUR, 3},   {12 * HOUR, 1},   {DAY, 6},
                 {2 * DAY, 1}, {7 * DAY, 3},    {30 * DAY, 6}};
    add_powers(scale, stride, stride <= 3 ? 30 : 2, pool);
    for (size_t i = 0; i < MEDEA_COUNT(times); i++)
        if (stride <= times[i].up_to_stride)
            add_log_tick(scale, times[i].seconds, pool);
    for (int rung = 0; round_number(rung) <= scale->max / YEAR; rung += stride)
        add_log_tick(scale, round_number(rung) * YEAR, pool);
}

static void add_strides(medea_scale *scale, int stride, medea_pool *pool)
{
    scale->tick_count = 0;
    if (is_time(scale))
        add_times(scale, stride, pool);
    else
        add_powers(scale, stride, INFINITY, pool);
}

static void place_logarithmic(medea_scale *scale, medea_room room, medea_pool *pool)
{
    static const int decimal[] = {1, 3, 6, 9, 18, 30, 60, 150, 300, 900};
    static const int binary[] = {1, 2, 5, 10, 20, 50, 100, 200, 500, 1000};
    const int *strides = is_binary(scale) ? binary : decimal;
    size_t tried = 0;
    do
        add_strides(scale, strides[tried++], pool);
    while (tried < MEDEA_COUNT(decimal) && (scale->tick_count > 12 || !ticks_fit(scale, room)));
    if (scale->tick_count < 2 && tried > 1)
        add_strides(scale, strides[tried - 2], pool);
    if (scale->tick_count < 2)
        place_linear(scale, room, pool);
}

static void place_categories(medea_scale *scale, medea_room room, medea_pool *pool)
{
    const medea_axis *axis = scale->axis;
    int rung = 0;
    do {
        const size_t stride = (size_t)round_number(rung++);
        scale->tick_count = 0;
        for (size_t i = 0; i < scale->slots && scale->tick_count < MEDEA_MAX_TICKS; i += stride)
            add_tick(scale, (double)i,
                     axis->categories && i < axis->category_count
                         ? medea_shorten(pool, axis->categories[i], room.name_limit)
                         : medea_pool_format(pool, "%zu", i));
    } while (!ticks_fit(scale, room));
}

void medea_scale_place_ticks(medea_scale *scale, medea_room room, medea_pool *pool)
{
    scale->label = scale->axis->label ? scale->axis->label : "";
    if (scale->slots > 0)
        place_categories(scale, room, pool);
    else if (medea_scale_is_log(scale) && scale->max > 6 * scale->min)
        place_logarithmic(scale, room, pool);
    else if (is_calendar(scale) && scale->max - scale->min > 3)
        place_dates(scale, room, pool);
    else
        place_linear(scale, room, pool);
}
