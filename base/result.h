/* What every analysis returns: findings, warnings, a summary, tables and figures, in order.
 * Text, JSON, CSV, the report and the store each render any result.
 *
 * An analysis adds to the result that it is given, so `analyze` is a row of analyses with a section
 * each. Additions cannot fail one by one: whoever made the result calls medea_result_check. */
#ifndef MEDEA_BASE_RESULT_H
#define MEDEA_BASE_RESULT_H
#include "base/figure.h"
#include "base/rows.h"

typedef enum {
    MEDEA_ITEM_SECTION, /* a heading; what follows belongs to it */
    MEDEA_ITEM_FINDING, /* an answer, in a whole sentence or two */
    MEDEA_ITEM_WARNING, /* what was repaired, dropped or cannot be known */
    MEDEA_ITEM_NOTE,    /* method or background, for readers; not in JSON */
    MEDEA_ITEM_SUMMARY, /* one named value */
    MEDEA_ITEM_TABLE,
    MEDEA_ITEM_FIGURE,
    MEDEA_ITEM_VIEW_DATA /* a table that only a report's timeline or call tree reads */
} medea_item_kind;

/** How much of a table people see. JSON, CSV and `--table` always give all of it. */
typedef enum {
    MEDEA_SHOW_HEAD,   /* its first rows, so put what matters first */
    MEDEA_SHOW_ALL,    /* every row */
    MEDEA_SHOW_EXACT,  /* every row, with numbers as they are */
    MEDEA_SHOW_DETAIL, /* named in the terminal, folded in the report */
    MEDEA_SHOW_NONE    /* for programs: a table that repeats another in a different shape */
} medea_table_show;

/** What a report's first screen tells of a finding. Leave out (0, NULL) what is not known. */
typedef struct {
    double loss_seconds, loss_share; /* what it costs, and that as a share of the whole */
    const char *place;               /* "solve (heat.c:40) on rank 2", "user 17", "GPU 0" */
    const char *remedy;              /* what to do, in a whole sentence or two */
    double gain_seconds, gain_share; /* what the remedy is expected to save */
    const char *figure;   /* the name of the figure that shows it, or "timeline" or "calls" */
    bool comes_first;     /* whatever its loss, because it puts the other findings in doubt */
    const char *sentence; /* set by medea_lead */
} medea_lead_facts;

typedef struct {
    medea_item_kind kind;
    const char *name; /* a section's, value's, table's or figure's key: unique within its kind */
    const char *text; /* the sentence, or the title */
    bool headline;    /* a finding that belongs at the top of a report */
    const medea_lead_facts *lead; /* of a headline that medea_lead added */
    medea_value value;
    medea_unit unit;
    medea_table *table; /* a table is in memory, or else */
    medea_rows *rows;   /* can be read once */
    medea_table_show show;
    medea_figure *figure;
} medea_item;

/** Starts as {0}, or with what the caller wants. */
typedef struct {
    bool wants_figures; /* if not, an analysis skips the work of making them */
    const char *title, *subtitle;
    const char *introduction; /* what the run is; or NULL */
    medea_item *items;
    size_t item_count, item_capacity;
    const char *section; /* the current one's name, put before a key that is already taken */
    bool gate_tripped;   /* the command ends with status 3 */
    medea_pool pool;
} medea_result;

void medea_result_release(medea_result *result);

/** @retval MEDEA_ERR_NOMEM something could not be added to it, or to a table or figure of it */
MEDEA_MUST_USE medea_status medea_result_check(const medea_result *result, medea_error *err);

void medea_result_title(medea_result *result, const char *title, const char *subtitle);
void medea_result_section(medea_result *result, const char *name, const char *title);

/* A headline is a finding; an analysis has one or two. A warning starts in lower case, has no
 * full stop, and is kept once however often it is given. These accept a NULL result. */
MEDEA_PRINTF(2) void medea_headline(medea_result *result, const char *format, ...);
MEDEA_PRINTF(2) void medea_finding(medea_result *result, const char *format, ...);
MEDEA_PRINTF(2) void medea_warn(medea_result *result, const char *format, ...);
MEDEA_PRINTF(2) void medea_note(medea_result *result, const char *format, ...);

/**
 * Adds a finding for the first screen, which shows the three with the largest `loss_share` (the
 * earlier of equals), or else the first three headlines. The sentence says what is wrong, with its
 * number; the item's text also has the place, the remedy and the gain. Accepts a NULL result.
 */
MEDEA_PRINTF(3)
void medea_lead(medea_result *result, const medea_lead_facts *facts, const char *format, ...);

/** Adds a finding that says what the run is, and opens the report. The first one counts. */
MEDEA_PRINTF(2) void medea_introduce(medea_result *result, const char *format, ...);

enum { MEDEA_MOST_LEADS = 3 };

/** Picks the findings of the first screen, in their order there. Returns how many. */
size_t medea_result_leads(const medea_result *result, const medea_item *leads[MEDEA_MOST_LEADS]);

/** "1.2 s (45%)", or the part of that which is known; "" if neither is. */
const char *medea_show_amount(medea_pool *pool, double seconds, double share);

void medea_result_value(medea_result *result, const char *name, medea_value value, medea_unit unit);

/** Adds an empty table (see medea_table_create) and lends it for filling. NULL without memory. */
medea_table *medea_result_table(medea_result *result, const char *name, const char *title,
                                medea_table_show show, const char *columns);

/** Add a table or rows made elsewhere, which the result now owns. NULL counts as a failure. */
void medea_result_adopt_table(medea_result *result, const char *name, const char *title,
                              medea_table_show show, medea_table *table);
void medea_result_adopt_rows(medea_result *result, const char *name, const char *title,
                             medea_table_show show, medea_rows *rows);

/** Adds a figure (see medea_figure_create) and lends it for layers. NULL if none is wanted. */
medea_figure *medea_result_figure(medea_result *result, const medea_figure *description);

/** Adds an empty table called `part` for the page's `view`, and lends it. NULL if no figure is
 * wanted. The view's script in plots/page/ says which tables and columns it reads. */
medea_table *medea_result_view_data(medea_result *result, const char *view, const char *part,
                                    const char *columns);

/** The item of that kind and name, or the first of the kind for a NULL name; else NULL. */
medea_item *medea_result_find(const medea_result *result, medea_item_kind kind, const char *name);

/** Takes back what was added since `item_count` was current, as when an optional step fails. */
void medea_result_truncate(medea_result *result, size_t item_count);

/** Reads a table item's rows into memory, if they are not there, so they can be read again. */
MEDEA_MUST_USE medea_status medea_item_collect(medea_item *item, medea_error *err);

/** Opens a table item for reading; the caller closes it. NULL without memory, or if read before. */
medea_rows *medea_item_rows(medea_item *item);

#endif
