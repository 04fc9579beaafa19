/* Dates, times of day and durations, in the spellings that monitors and spreadsheets use. */
#ifndef MEDEA_INGEST_DATES_H
#define MEDEA_INGEST_DATES_H
#include "base/fail.h"
#include "base/read_options.h"
#include "ingest/field.h"

typedef enum { MEDEA_ORDER_UNKNOWN, MEDEA_DAY_FIRST, MEDEA_MONTH_FIRST } medea_date_order;

/** Unix seconds; a time without a zone counts as UTC. The two readings differ only for a date such
 * as 03/04/2024, and one of them is NaN for 13/04/2024. */
typedef struct {
    double day_first, month_first;
    bool has_zone;
} medea_date;

/** Reads a date with an optional time and zone: 2024-03-01T08:00:00.5+01:00, 2024/03/01 08:00,
 * 1.3.2024, 3/1/24 8:00 PM, 01-Mar-2024, March 1, 2024, or Fri Mar 1 08:00:00 CET 2024. */
bool medea_parse_date(medea_field field, medea_date *out);

/** The order that `date` proves, if any. */
medea_date_order medea_date_proof(medea_date date);

/** The reading in that order. NaN if there is none, or if the order is unknown and matters. */
double medea_date_seconds(medea_date date, medea_date_order order);

/** The order that --dates names; unknown without the option. */
MEDEA_MUST_USE medea_status medea_date_order_asked(const medea_read_options *options,
                                                   medea_date_order *out, medea_error *err);

/** Seconds since midnight of 08:00:00, 8:00 PM and the like. */
bool medea_parse_time_of_day(medea_field field, double *out);

/** Seconds of [DAYS-]HOURS:MM:SS or MINUTES:SS, with any fraction. */
bool medea_parse_duration(medea_field field, double *out);

#endif
