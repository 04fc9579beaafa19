/* SQLite's plan for a scan is a string: the mask of used columns in hexadecimal, then two
 * characters for each argument, which give its column and its comparison. */
#include "store/location_table.h"
#include "store/internal.h"
#include "store/shared_run.h"
#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum { RUN, LOCATION, OWN_COLUMNS, MOST_COLUMNS = 62, MASK_DIGITS = 16, MOST_ARGUMENTS = 32 };

typedef struct {
    medea_store *store;
    const medea_location_table *kind;
    medea_table *shape;
    uint64_t filters; /* a bit per column */
} table_module;

typedef struct {
    sqlite3_vtab base;
    const table_module *module;
} table_instance;

typedef struct {
    sqlite3_vtab_cursor base;
    const table_module *module;
    medea_scan scan;
    medea_shared_run *shared;
    bool run_is_open, one_run, at_end;
    double lowest, highest; /* locations */
    size_t next_location;
    void *state;
    int64_t row; /* within the location */
    medea_value wanted[MOST_COLUMNS];
    medea_pool texts;
} table_cursor;

static int connect_table(sqlite3 *db, void *module, int count, const char *const *arguments,
                         sqlite3_vtab **out, char **message)
{
    (void)count, (void)arguments, (void)message;
    const int code = medea_sql_declare(db, ((table_module *)module)->shape);
    table_instance *self = code == SQLITE_OK ? calloc(1, sizeof *self) : NULL;
    if (!self)
        return code == SQLITE_OK ? SQLITE_NOMEM : code;
    self->module = module;
    *out = &self->base;
    return SQLITE_OK;
}

static int disconnect_table(sqlite3_vtab *table)
{
    free(table);
    return SQLITE_OK;
}

/* '=', '>' (at least) or '<' (at most), or 0 if the constraint cannot narrow a scan. */
static char comparison_of(const table_module *module, sqlite3_index_info *plan, int i)
{
    const struct sqlite3_index_constraint *constraint = &plan->aConstraint[i];
    const int column = constraint->iColumn, op = constraint->op;
    if (!constraint->usable || column < 0 || !(module->filters >> column & 1) ||
        sqlite3_stricmp(sqlite3_vtab_collation(plan, i), "BINARY") != 0)
        return 0;
    if (op == SQLITE_INDEX_CONSTRAINT_EQ) {
        /* For a hint, SQLite would scan everything once per value of an IN list. */
        return column >= OWN_COLUMNS && sqlite3_vtab_in(plan, i, -1) ? 0 : '=';
    }
    if (column == LOCATION &&
        (op == SQLITE_INDEX_CONSTRAINT_GE || op == SQLITE_INDEX_CONSTRAINT_GT))
        return '>';
    if (column == LOCATION &&
        (op == SQLITE_INDEX_CONSTRAINT_LE || op == SQLITE_INDEX_CONSTRAINT_LT))
        return '<';
    return 0;
}

static int plan_scan(sqlite3_vtab *table, sqlite3_index_info *plan)
{
    char text[MASK_DIGITS + 2 * MOST_ARGUMENTS + 1] = {0};
    sqlite3_snprintf(sizeof text, text, "%016llx", plan->colUsed);
    uint64_t equalled = 0;
    double cost = 1e9;
    for (int i = 0, count = 0; i < plan->nConstraint && count < MOST_ARGUMENTS; i++) {
        const char comparison = comparison_of(((table_instance *)table)->module, plan, i);
        const int column = plan->aConstraint[i].iColumn;
        if (!comparison || equalled >> column & 1)
            continue;
        equalled |= (uint64_t)(comparison == '=') << column;
        text[MASK_DIGITS + 2 * count] = (char)('0' + column);
        text[MASK_DIGITS + 2 * count + 1] = comparison;
        plan->aConstraintUsage[i].argvIndex = ++count;
        plan->aConstraintUsage[i].omit = comparison == '=' && column < OWN_COLUMNS;
        cost *= 0.99;
    }
    /* Hardly cheaper for its constraints, or SQLite would scan once per row of a joined table, and
     * once per branch of an OR. */
    plan->estimatedCost = cost * (equalled >> LOCATION & 1 ? 0.8 : 1) * (equalled & 1 ? 0.8 : 1) *
                          (equalled >> OWN_COLUMNS ? 0.85 : 1);
    plan->estimatedRows = (sqlite3_int64)(plan->estimatedCost / 10);
    plan->idxStr = sqlite3_mprintf("%s", text);
    plan->needToFreeIdxStr = 1;
    return plan->idxStr ? SQLITE_OK : SQLITE_NOMEM;
}

static int open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **out)
{
    table_cursor *self = calloc(1, sizeof *self);
    if (!self)
        return SQLITE_NOMEM;
    self->module = ((table_instance *)table)->module;
    self->scan = (medea_scan){.store = self->module->store,
                              .wanted = self->wanted + OWN_COLUMNS,
                              .context = self->module->kind->context};
    *out = &self->base;
    return SQLITE_OK;
}

static void close_location(table_cursor *self)
{
    if (self->state)
        self->module->kind->close(self->state);
    self->state = NULL;
}

static void close_run(table_cursor *self)
{
    if (self->scan.run_state && self->module->kind->close_run)
        self->module->kind->close_run(self->scan.run_state);
    self->scan.run_state = NULL;
    self->run_is_open = false;
    medea_shared_run_return(self->scan.store, self->shared);
    self->shared = NULL;
}

static int close_cursor(sqlite3_vtab_cursor *cursor)
{
    table_cursor *self = (table_cursor *)cursor;
    close_location(self);
    close_run(self);
    medea_pool_release(&self->texts);
    free(self);
    return SQLITE_OK;
}

/* At the end, the last run stays open for the statement's next scan. */
static medea_status move_to_run(table_cursor *self, const char *name, int64_t after_id,
                                medea_error *err)
{
    medea_shared_run *shared = NULL;
    const medea_status status =
        medea_shared_run_take(self->scan.store, name, after_id, &shared, err);
    self->at_end = !shared;
    self->next_location = (size_t)self->lowest;
    if (!shared || shared == self->shared) {
        medea_shared_run_return(self->scan.store, shared);
        return status;
    }
    close_run(self);
    self->shared = shared;
    self->scan.run = shared->run;
    self->scan.callpath_texts = shared->callpath_texts;
    return status;
}

/* A host's connection stays locked during a step, so a second thread would wait for ever. */
static medea_status open_run(table_cursor *self, medea_error *err)
{
    const int threads = omp_get_max_threads();
    omp_set_num_threads(self->scan.store->is_guest ? 1 : threads);
    const medea_status status =
        self->module->kind->open_run(&self->scan, &self->scan.run_state, err);
    omp_set_num_threads(threads);
    return status;
}

static medea_status open_location(table_cursor *self, medea_error *err)
{
    const medea_location_table *kind = self->module->kind;
    self->scan.location = (uint32_t)self->next_location++;
    self->row = 0;
    if (!self->run_is_open && kind->open_run) {
        const medea_status status = open_run(self, err);
        if (status != MEDEA_OK)
            return status;
    }
    self->run_is_open = true;
    return kind->open(&self->scan, &self->state, err);
}

static medea_status advance(table_cursor *self, medea_error *err)
{
    medea_status status = MEDEA_OK;
    while (status == MEDEA_OK && !self->at_end) {
        if (self->state) {
            bool found = false;
            self->row++;
            status = self->module->kind->next(self->state, &found, err);
            if (found)
                break;
            close_location(self);
        } else if (self->next_location < self->scan.run->location_count &&
                   (double)self->next_location <= self->highest) {
            status = open_location(self, err);
        } else if (self->one_run) {
            self->at_end = true;
        } else {
            status = move_to_run(self, NULL, self->scan.run->id, err);
        }
    }
    return status;
}

static int report(table_cursor *self, medea_status status, const medea_error *err)
{
    if (status == MEDEA_OK)
        return SQLITE_OK;
    self->at_end = true;
    self->scan.store->callback_status = status;
    sqlite3_free(self->base.pVtab->zErrMsg);
    self->base.pVtab->zErrMsg = sqlite3_mprintf("%s", err->message);
    return SQLITE_ERROR;
}

static int next_row(sqlite3_vtab_cursor *cursor)
{
    medea_error err;
    return report((table_cursor *)cursor, advance((table_cursor *)cursor, &err), &err);
}

static void limit_locations(table_cursor *self, char comparison, sqlite3_value *value)
{
    const int type = sqlite3_value_numeric_type(value);
    if (type != SQLITE_INTEGER && type != SQLITE_FLOAT) {
        self->at_end |= comparison == '=';
        return;
    }
    if (comparison != '<')
        self->lowest = fmax(self->lowest, ceil(sqlite3_value_double(value)));
    if (comparison != '>')
        self->highest = fmin(self->highest, floor(sqlite3_value_double(value)));
}

static void want(table_cursor *self, size_t column, sqlite3_value *value)
{
    const medea_type type = self->module->shape->columns[column].type;
    const int given = sqlite3_value_type(value);
    if (given == SQLITE_NULL)
        self->at_end = true;
    else if (column == RUN || (type == MEDEA_TEXT && given == SQLITE_TEXT))
        self->wanted[column] =
            medea_string(medea_pool_text(&self->texts, (const char *)sqlite3_value_text(value)));
    else if (type == MEDEA_INTEGER && given == SQLITE_INTEGER)
        self->wanted[column] = medea_integer(sqlite3_value_int64(value));
}

static int start_scan(sqlite3_vtab_cursor *cursor, int number, const char *plan, int count,
                      sqlite3_value **values)
{
    (void)number;
    table_cursor *self = (table_cursor *)cursor;
    close_location(self);
    medea_pool_release(&self->texts);
    memset(self->wanted, 0, sizeof self->wanted);
    self->at_end = false;
    self->lowest = 0;
    self->highest = UINT32_MAX;
    char mask[MASK_DIGITS + 1] = {0};
    self->scan.used = strtoull(memcpy(mask, plan, MASK_DIGITS), NULL, 16) >> OWN_COLUMNS;
    for (int i = 0; i < count; i++) {
        const char *argument = plan + MASK_DIGITS + 2 * i;
        if (argument[0] - '0' == LOCATION)
            limit_locations(self, argument[1], values[i]);
        else
            want(self, (size_t)(argument[0] - '0'), values[i]);
    }
    self->at_end |= self->lowest > self->highest;
    self->one_run = self->wanted[RUN].type == MEDEA_TEXT;
    medea_error err;
    medea_status status = self->texts.failed ? medea_fail_memory(&err) : MEDEA_OK;
    if (status == MEDEA_OK && !self->at_end)
        status = move_to_run(self, self->one_run ? self->wanted[RUN].text : NULL, 0, &err);
    return report(self, status == MEDEA_OK ? advance(self, &err) : status, &err);
}

static int is_at_end(sqlite3_vtab_cursor *cursor)
{
    return ((table_cursor *)cursor)->at_end;
}

static int give_column(sqlite3_vtab_cursor *cursor, sqlite3_context *context, int column)
{
    const table_cursor *self = (table_cursor *)cursor;
    if (column >= OWN_COLUMNS)
        medea_sql_result(context,
                         self->module->kind->value(self->state, (size_t)column - OWN_COLUMNS));
    else
        medea_sql_result(context, column == RUN ? medea_string(self->scan.run->name)
                                                : medea_integer(self->scan.location));
    return SQLITE_OK;
}

/* Tells rows apart within a scan. Hints change it, so it is no key. */
static int give_rowid(sqlite3_vtab_cursor *cursor, sqlite3_int64 *out)
{
    const table_cursor *self = (table_cursor *)cursor;
    const uint64_t place = medea_pair_key((uint32_t)self->scan.run->id, self->scan.location);
    const uint64_t rowid = medea_mix(place) + (uint64_t)self->row;
    *out = (sqlite3_int64)rowid;
    return SQLITE_OK;
}

static const sqlite3_module location_module = {
    .xConnect = connect_table,
    .xBestIndex = plan_scan,
    .xDisconnect = disconnect_table,
    .xOpen = open_cursor,
    .xClose = close_cursor,
    .xFilter = start_scan,
    .xNext = next_row,
    .xEof = is_at_end,
    .xColumn = give_column,
    .xRowid = give_rowid,
};

static void destroy_module(void *module)
{
    medea_table_destroy(((table_module *)module)->shape);
    free(module);
}

medea_status medea_location_table_register(medea_store *store, const medea_location_table *table,
                                           medea_error *err)
{
    table_module *module = malloc(sizeof *module);
    if (!module)
        return medea_fail_memory(err);
    const char *columns =
        medea_pool_format(&store->pool, "run:text %s:id %s",
                          table->location ? table->location : "location", table->columns);
    *module = (table_module){store, table, medea_table_create(table->name, columns),
                             1 << RUN | 1 << LOCATION};
    size_t count = 0;
    const char **filters = medea_split(&store->pool, table->filters, ' ', &count);
    if (!module->shape || store->pool.failed ||
        medea_names_add(&store->virtual_tables, table->name, strlen(table->name)) == MEDEA_NONE) {
        destroy_module(module);
        return medea_fail_memory(err);
    }
    for (size_t i = 0; i < count; i++)
        module->filters |=
            UINT64_C(1) << (medea_table_find(module->shape, filters[i]) - module->shape->columns);
    const int code =
        sqlite3_create_module_v2(store->db, table->name, &location_module, module, destroy_module);
    return code == SQLITE_OK ? MEDEA_OK : medea_store_fail(store, code, err);
}
