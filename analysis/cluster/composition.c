/* The functional description: which regions and ranks, or users and queues, make up a cluster. */
#include "analysis/cluster/internal.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_COLUMNS = 32,
    MOST_VALUES = 65536, /* a column with more merely names its rows */
    MOST_LISTED = 5,     /* values of a column for one cluster, in the table */
    MOST_NAMED = 3,      /* and in a sentence */
    MOST_CLAUSES = 2,
    LONGEST_NAME = 48
};

/* Values are worth a mention if their share of a cluster exceeds that of all rows by this. */
static const double NOTABLE_EXCESS = 0.2;

typedef struct {
    size_t code, count;
    double excess;
} tally;

/* "queue 2 or 3 (81%)" */
typedef struct {
    double excess;
    char text[MOST_NAMED * (LONGEST_NAME + 10) + LONGEST_NAME + 40];
} clause;

typedef struct {
    const medea_cluster_work *work;
    uint32_t *members; /* the points, cluster by cluster */
    size_t *starts;

    /* The column at hand. Its values are numbered; `value_count` stands for a missing one. */
    const medea_column *column;
    uint32_t *codes; /* per point */
    size_t value_count;
    size_t *totals, *counts, *rows; /* per value: in all, in the cluster at hand, and an example */
    tally *tallies;                 /* the values of the cluster at hand */
    size_t tally_count;
    medea_pool pool;
} composer;

static bool is_descriptive(const medea_dataset *data, const medea_column *column)
{
    for (size_t i = 0; i < data->chosen_count; i++)
        if (data->chosen[i] == column)
            return false;
    return column->type == MEDEA_TEXT ||
           (column->type == MEDEA_INTEGER && column->unit == MEDEA_UNIT_IDENTIFIER);
}

static void list_members(composer *self)
{
    const medea_cluster_work *work = self->work;
    for (size_t cluster = 0; cluster < work->found.k; cluster++)
        self->starts[cluster + 2] = self->starts[cluster + 1] + work->found.sizes[cluster];
    for (size_t i = 0; i < work->points.count; i++)
        self->members[self->starts[work->labels[i] + 1]++] = (uint32_t)i;
}

static uint32_t code_of(composer *self, medea_map *numbers, size_t row)
{
    if (self->column->type == MEDEA_TEXT)
        return self->column->codes[row];
    if (self->column->integers[row] == MEDEA_MISSING_INTEGER)
        return MEDEA_NONE;
    const uint64_t *code =
        medea_map_insert(numbers, (uint64_t)self->column->integers[row], numbers->count);
    self->pool.failed |= !code;
    self->value_count = numbers->count;
    return code ? (uint32_t)*code : MEDEA_NONE;
}

/* Numbers and counts the column's values. False if it is of no use. */
static bool take_column(composer *self, const medea_column *column)
{
    const medea_prepared *prepared = &self->work->found.prepared;
    medea_map numbers = {0};
    self->column = column;
    self->value_count = column->words.count;
    for (size_t i = 0; i < prepared->row_count && self->value_count <= MOST_VALUES; i++)
        self->codes[i] = code_of(self, &numbers, medea_prepared_row(prepared, i));
    medea_map_release(&numbers);
    if (self->value_count < 2 || self->value_count > MOST_VALUES)
        return false;
    memset(self->totals, 0, (self->value_count + 1) * sizeof *self->totals);
    for (size_t i = 0; i < prepared->row_count; i++) {
        const uint32_t code = MEDEA_MIN(self->codes[i], (uint32_t)self->value_count);
        self->totals[self->codes[i] = code]++;
        self->rows[code] = medea_prepared_row(prepared, i);
    }
    return true;
}

static void tally_cluster(composer *self, size_t cluster)
{
    const double size = (double)self->work->found.sizes[cluster];
    self->tally_count = 0;
    for (size_t at = self->starts[cluster]; at < self->starts[cluster + 1]; at++) {
        const uint32_t code = self->codes[self->members[at]];
        if (code < self->value_count && self->counts[code]++ == 0)
            self->tallies[self->tally_count++].code = code;
    }
    for (tally *item = self->tallies; item < self->tallies + self->tally_count; item++) {
        item->count = self->counts[item->code];
        item->excess = (double)item->count / size -
                       (double)self->totals[item->code] / (double)self->work->points.count;
        self->counts[item->code] = 0;
    }
}

static medea_value value_of(const composer *self, const tally *item)
{
    return medea_column_value(self->column, self->rows[item->code]);
}

static int by_count(const void *left, const void *right)
{
    const tally *a = left, *b = right;
    return a->count != b->count ? (a->count < b->count ? 1 : -1) : a->code < b->code ? -1 : 1;
}

static int by_excess(const void *left, const void *right)
{
    const tally *a = left, *b = right;
    return a->excess != b->excess ? (a->excess < b->excess ? 1 : -1) : by_count(left, right);
}

static int by_number(const void *left, const void *right, void *self)
{
    const int64_t a = value_of(self, left).integer, b = value_of(self, right).integer;
    return (a > b) - (a < b);
}

static void list_values(composer *self, size_t cluster, medea_table *table)
{
    qsort(self->tallies, self->tally_count, sizeof(tally), by_count);
    for (size_t i = 0; i < MEDEA_MIN(self->tally_count, (size_t)MOST_LISTED); i++) {
        const tally *item = &self->tallies[i];
        medea_label buffer;
        MEDEA_ROW(table, medea_integer(cluster), medea_string(self->column->name),
                  medea_string(medea_value_text(value_of(self, item), &buffer)),
                  medea_integer(item->count),
                  medea_real((double)item->count / (double)self->work->found.sizes[cluster]),
                  medea_real((double)item->count / (double)self->totals[item->code]));
    }
}

/* Keeps the end of a long name, which in a call path says the most. */
static void add_name(medea_text *text, const char *name)
{
    const size_t length = strlen(name);
    if (length > LONGEST_NAME) {
        medea_text_add(text, "...");
        for (name += length - LONGEST_NAME; (*name & 0xC0) == 0x80;)
            name++;
    }
    medea_text_add(text, name);
}

/* Writes all of the cluster's ids as "0-3, 8", if a few ranges do. Returns how many it named. */
static size_t name_ranges(composer *self, medea_text *text)
{
    const tally *items = self->tallies;
    qsort_r(self->tallies, self->tally_count, sizeof(tally), by_number, self);
    size_t ranges = 0;
    for (size_t from = 0, to = 0; from < self->tally_count; from = ++to) {
        if (++ranges > MOST_NAMED)
            return 0;
        while (to + 1 < self->tally_count &&
               value_of(self, &items[to + 1]).integer - 1 == value_of(self, &items[to]).integer)
            to++;
        medea_text_format(text, "%s%" PRId64, from ? ", " : "",
                          value_of(self, &items[from]).integer);
        if (to > from)
            medea_text_format(text, "-%" PRId64, value_of(self, &items[to]).integer);
    }
    return self->tally_count;
}

/* Writes the few values that are most over-represented. Returns how many it named. */
static size_t name_values(composer *self, medea_text *text)
{
    const tally *items = self->tallies;
    qsort(self->tallies, self->tally_count, sizeof(tally), by_excess);
    size_t count = 0;
    while (count < MEDEA_MIN(self->tally_count, (size_t)MOST_NAMED) &&
           items[count].excess > items[0].excess / 4)
        count++;
    for (size_t i = 0; i < count; i++) {
        medea_label buffer;
        medea_text_add(text, i == 0 ? "" : i + 1 < count ? ", " : " or ");
        add_name(text, medea_value_text(value_of(self, &items[i]), &buffer));
    }
    return count;
}

static clause phrase(composer *self, size_t cluster, size_t (*name)(composer *, medea_text *))
{
    const size_t size = self->work->found.sizes[cluster];
    medea_text names = {0};
    add_name(&names, self->column->name);
    medea_text_add(&names, " ");
    const size_t named = name(self, &names);
    size_t inside = 0, overall = 0;
    for (size_t i = 0; i < named; i++) {
        inside += self->tallies[i].count;
        overall += self->totals[self->tallies[i].code];
    }
    const double share = (double)inside / (double)size;
    clause made = {.excess = share - (double)overall / (double)self->work->points.count};
    snprintf(made.text, sizeof made.text, "%s %s %s",
             size == 1        ? "it"
             : inside == size ? "all"
                              : medea_show_share(share),
             size == 1 ? "has" : "have", medea_text_string(&names));
    self->pool.failed |= names.failed;
    medea_text_release(&names);
    return made;
}

/* Keeps the most telling clauses. Two that tell exactly as much, such as one of ranks and one of
 * locations, are taken to say the same, and the shorter stays. */
static void offer(clause *kept, clause offered)
{
    if (offered.excess < NOTABLE_EXCESS)
        return;
    for (size_t i = 0; i < MOST_CLAUSES; i++) {
        const bool is_same = offered.excess == kept[i].excess;
        if (is_same ? strlen(offered.text) < strlen(kept[i].text)
                    : offered.excess > kept[i].excess) {
            const clause displaced = kept[i];
            kept[i] = offered;
            offered = displaced;
        }
        if (is_same)
            return;
    }
}

static void compose_column(composer *self, size_t told, clause *clauses, medea_table *table)
{
    for (size_t cluster = self->work->first; cluster <= self->work->found.k; cluster++) {
        tally_cluster(self, cluster);
        list_values(self, cluster, table);
        if (cluster == 0 || cluster > told)
            continue;
        const clause values = phrase(self, cluster, name_values);
        const clause ranges =
            self->column->type == MEDEA_INTEGER ? phrase(self, cluster, name_ranges) : values;
        offer(clauses + cluster * MOST_CLAUSES, ranges.excess >= values.excess ? ranges : values);
    }
}

static bool start_composer(composer *self)
{
    const medea_cluster_work *work = self->work;
    self->members = medea_pool_take(&self->pool, work->points.count, sizeof *self->members);
    self->codes = medea_pool_take(&self->pool, work->points.count, sizeof *self->codes);
    self->starts = medea_pool_take(&self->pool, work->found.k + 2, sizeof *self->starts);
    self->totals = medea_pool_take(&self->pool, MOST_VALUES + 1, sizeof *self->totals);
    self->counts = medea_pool_take(&self->pool, MOST_VALUES + 1, sizeof *self->counts);
    self->rows = medea_pool_take(&self->pool, MOST_VALUES + 1, sizeof *self->rows);
    self->tallies = medea_pool_take(&self->pool, MOST_VALUES + 1, sizeof *self->tallies);
    if (!self->pool.failed)
        list_members(self);
    return !self->pool.failed;
}

bool medea_cluster_compose(const medea_cluster_work *work, size_t count, medea_text *phrases,
                           medea_result *result)
{
    const medea_dataset *data = work->found.prepared.data;
    medea_table *table =
        medea_result_table(result, "composition", "What each cluster is made of", MEDEA_SHOW_DETAIL,
                           "cluster:id column:text value:text size:int share:share coverage:share");
    composer self = {.work = work};
    clause *clauses = medea_pool_take(&self.pool, (count + 1) * MOST_CLAUSES, sizeof *clauses);
    for (size_t i = 0, used = 0; clauses && i < data->table->column_count && used < MOST_COLUMNS;
         i++) {
        const medea_column *column = &data->table->columns[i];
        if (!is_descriptive(data, column))
            continue;
        if (used++ == 0 && !start_composer(&self))
            break;
        if (take_column(&self, column))
            compose_column(&self, count, clauses, table);
    }
    for (size_t at = MOST_CLAUSES; clauses && at < (count + 1) * MOST_CLAUSES; at++)
        if (clauses[at].excess > 0)
            medea_text_format(&phrases[at / MOST_CLAUSES], "%s%s", at % MOST_CLAUSES ? "; " : "",
                              clauses[at].text);
    const bool done = !self.pool.failed;
    medea_pool_release(&self.pool);
    return done;
}
