/* Virtual tables whose rows are made location by location from the traces of a store.
 *
 * Such a table starts with the columns `run` and `location`. Conditions on them (=, IN, and ranges
 * of locations) choose what is scanned; the table itself only makes the rows of one location. */
#ifndef MEDEA_STORE_LOCATION_TABLE_H
#define MEDEA_STORE_LOCATION_TABLE_H
#include "store/store.h"

/** One location's scan. It lasts until `close`. Columns count from the first of `columns`. */
typedef struct {
    medea_store *store;
    const medea_run *run;
    const char *const *callpath_texts; /* by call path */
    uint32_t location;

    /* By column: the value that it must equal, of the column's type, or null for any. A hint, since
     * SQLite tests the rows again. Only columns named in `filters` have one. */
    const medea_value *wanted;
    uint64_t used; /* bit i: the query reads column i */

    const void *context; /* the table's */
    void *run_state;     /* from `open_run` */
} medea_scan;

typedef struct {
    const char *name;
    const char *columns;  /* up to 60 besides run and location, as for medea_table_create */
    const char *filters;  /* names of columns between blanks; may be NULL */
    const char *location; /* another name for the column `location`; may be NULL */
    const void *context;

    /* Optional: what all locations of a run need. It is kept from scan to scan of a statement while
     * the run stays the same, so it must not depend on `location` or `wanted`. */
    medea_status (*open_run)(const medea_scan *scan, void **run_state, medea_error *err);
    void (*close_run)(void *run_state);

    /* `close` is called whenever `open` left a state that is not NULL, even if it failed.
     * Success with a NULL state means that the location has no rows. */
    medea_status (*open)(const medea_scan *scan, void **state, medea_error *err);
    medea_status (*next)(void *state, bool *found, medea_error *err);
    medea_value (*value)(const void *state, size_t column);
    void (*close)(void *state);
} medea_location_table;

/** Lets SQL on this connection name `table`, which must outlive it. */
MEDEA_MUST_USE medea_status medea_location_table_register(medea_store *store,
                                                          const medea_location_table *table,
                                                          medea_error *err);

#endif
