/* Each part of a run is one table, with a function that lists its rows and one that adds a row. */
#include "store/definitions.h"
#include "store/callpaths.h"
#include "store/chunk.h"
#include "store/internal.h"
#include <stdlib.h>
#include <string.h>

enum { MOST_PROCESSES = 1 << 24, MOST_COLUMNS = 20 };

/* By the enums of base/run.h; each ends with NULL. */
static const char *const location_kinds[] = {"thread", "device", "sensor", NULL};
static const char *const location_states[] = {"whole", "cut_off", "missing", NULL};
static const char *const communicator_kinds[] = {"processes", "self", "team", NULL};
static const char *const metric_kinds[] = {"total", "increment", "level", "minimum", NULL};

static const char *optional_text(medea_value value)
{
    return value.type == MEDEA_TEXT ? value.text : NULL;
}

static const char *text_of(medea_value value)
{
    return value.type == MEDEA_TEXT ? value.text : "";
}

static int64_t integer_of(medea_value value)
{
    return value.type == MEDEA_INTEGER ? value.integer : 0;
}

static uint32_t index_of(medea_value value)
{
    return (uint32_t)integer_of(value);
}

static unsigned word_of(medea_value value, const char *const *words)
{
    for (unsigned i = 0; words[i]; i++)
        if (strcmp(words[i], text_of(value)) == 0)
            return i;
    return 0;
}

static medea_value integer_if(bool known, int64_t integer)
{
    return known ? medea_integer(integer) : medea_null();
}

static void list_locations(const medea_run *run, medea_table *rows)
{
    for (size_t i = 0; i < run->location_count; i++) {
        const medea_location *at = &run->locations[i];
        const bool timed = at->event_count > 0, is_stream = medea_is_stream(at);
        const medea_value first = integer_if(timed, at->first_ns);
        const medea_value last = integer_if(timed, at->last_ns);
        MEDEA_ROW(rows, medea_integer(i), medea_string(at->name), medea_string(at->host),
                  medea_integer(at->process), medea_integer(at->thread),
                  medea_string(location_kinds[at->kind]), medea_string(location_states[at->state]),
                  medea_integer(at->event_count), first, last, first, last, integer_if(timed, 0),
                  integer_if(is_stream, at->stream.device_id),
                  integer_if(is_stream, at->stream.device),
                  integer_if(is_stream, at->stream.number));
    }
}

static bool add_location(medea_run *run, const medea_value *row)
{
    const medea_location location = {text_of(row[1]),
                                     optional_text(row[2]),
                                     index_of(row[3]),
                                     index_of(row[4]),
                                     word_of(row[5], location_kinds),
                                     word_of(row[6], location_states),
                                     (uint64_t)integer_of(row[7]),
                                     integer_of(row[8]),
                                     integer_of(row[9]),
                                     /* Two generated columns stand before these. */
                                     {index_of(row[15]), index_of(row[16]), index_of(row[17])}};
    return location.process < MOST_PROCESSES && location.thread < MOST_PROCESSES &&
           location.stream.device_id < MOST_PROCESSES && location.first_ns >= 0 &&
           location.first_ns <= location.last_ns &&
           (uint64_t)location.last_ns <= 2 * MEDEA_LONGEST_RUN_NS && integer_of(row[7]) >= 0 &&
           medea_run_add_location(run, &location) == index_of(row[0]);
}

static void list_regions(const medea_run *run, medea_table *rows)
{
    for (size_t i = 0; i < run->region_count; i++) {
        const medea_region *at = &run->regions[i];
        MEDEA_ROW(rows, medea_integer(i), medea_string(at->name), medea_string(at->paradigm),
                  medea_string(at->role), medea_string(at->file), integer_if(at->line, at->line));
    }
}

static bool add_region(medea_run *run, const medea_value *row)
{
    const medea_region region = {text_of(row[1]), text_of(row[2]), text_of(row[3]),
                                 optional_text(row[4]), index_of(row[5])};
    return medea_run_add_region(run, &region) == index_of(row[0]);
}

static void list_sites(const medea_run *run, medea_table *rows)
{
    for (size_t i = 0; i < run->site_count; i++) {
        const medea_site *at = &run->sites[i];
        MEDEA_ROW(rows, medea_integer(i), medea_string(at->function), medea_string(at->file),
                  integer_if(at->line, at->line));
    }
}

static bool add_site(medea_run *run, const medea_value *row)
{
    const medea_site site = {optional_text(row[1]), optional_text(row[2]), index_of(row[3])};
    return medea_run_add_site(run, &site) == index_of(row[0]);
}

static void list_callpaths(const medea_run *run, medea_table *rows)
{
    medea_pool pool = {0};
    uint32_t *depths = medea_pool_take(&pool, run->callpath_count, sizeof *depths);
    const char **texts = medea_callpath_texts(run, &pool);
    for (size_t i = 0; depths && texts && i < run->callpath_count; i++) {
        const medea_callpath *at = &run->callpaths[i];
        depths[i] = at->parent == MEDEA_NONE ? 0 : depths[at->parent] + 1;
        MEDEA_ROW(rows, medea_integer(i), integer_if(at->parent != MEDEA_NONE, at->parent),
                  medea_integer(at->region), medea_integer(at->site), medea_integer(depths[i]),
                  medea_string(texts[i]));
    }
    rows->failed |= pool.failed;
    medea_pool_release(&pool);
}

static bool add_callpath(medea_run *run, const medea_value *row)
{
    const medea_callpath path = {row[1].type == MEDEA_NULL ? MEDEA_NONE : index_of(row[1]),
                                 index_of(row[2]), index_of(row[3])};
    return (path.parent == MEDEA_NONE || path.parent < run->callpath_count) &&
           path.region < run->region_count && path.site < run->site_count &&
           medea_run_add_callpath(run, path) == index_of(row[0]);
}

static void list_communicators(const medea_run *run, medea_table *rows)
{
    medea_text members = {0};
    for (size_t i = 0; i < run->communicator_count; i++) {
        const medea_communicator *at = &run->communicators[i];
        medea_text_clear(&members);
        for (size_t member = 0; member < at->member_count; member++)
            medea_text_format(&members, "%s%u", member ? " " : "", at->members[member]);
        rows->failed |= members.failed;
        MEDEA_ROW(rows, medea_integer(i), medea_string(at->name),
                  medea_string(communicator_kinds[at->kind]), medea_integer(at->first_group_size),
                  medea_string(medea_text_string(&members)));
    }
    medea_text_release(&members);
}

static bool add_communicator(medea_run *run, const medea_value *row)
{
    const char *text = text_of(row[4]);
    uint32_t *members = calloc(strlen(text) / 2 + 1, sizeof *members);
    medea_communicator added = {text_of(row[1]), word_of(row[2], communicator_kinds), members, 0,
                                index_of(row[3])};
    const size_t limit =
        added.kind == MEDEA_COMMUNICATOR_TEAM ? run->location_count : run->process_count;
    run->pool.failed |= !members;
    bool sound = members != NULL;
    for (char *end = NULL; sound && *text; text = end) {
        const unsigned long member = strtoul(text, &end, 10);
        sound = end > text && (member < limit || member == MEDEA_NONE);
        if (sound)
            members[added.member_count++] = (uint32_t)member;
    }
    sound = sound && added.first_group_size <= added.member_count &&
            medea_run_add_communicator(run, &added) == index_of(row[0]);
    free(members);
    return sound;
}

static void list_metrics(const medea_run *run, medea_table *rows)
{
    for (size_t i = 0; i < run->metric_count; i++) {
        const medea_metric *at = &run->metrics[i];
        MEDEA_ROW(rows, medea_integer(i), medea_string(at->name), medea_string(at->unit),
                  medea_string(metric_kinds[at->kind]));
    }
}

static bool add_metric(medea_run *run, const medea_value *row)
{
    const medea_metric metric = {text_of(row[1]), text_of(row[2]), word_of(row[3], metric_kinds)};
    return medea_run_add_metric(run, &metric) == index_of(row[0]);
}

static void list_facts(const medea_run *run, medea_table *rows)
{
    const medea_facts *groups[] = {&run->metadata, &run->parameters};
    for (size_t group = 0; group < MEDEA_COUNT(groups); group++) {
        for (size_t i = 0; i < groups[group]->count; i++) {
            const medea_fact *at = &groups[group]->items[i];
            double number = NAN;
            medea_parse_real(at->value, strlen(at->value), &number);
            MEDEA_ROW(rows, medea_integer(group), medea_integer(i), medea_string(at->name),
                      medea_string(at->value), medea_real(number));
        }
    }
}

static bool add_fact(medea_run *run, const medea_value *row)
{
    medea_run_set(run, integer_of(row[0]) ? &run->parameters : &run->metadata, text_of(row[2]),
                  text_of(row[3]));
    return true;
}

static void list_repairs(const medea_run *run, medea_table *rows)
{
    for (size_t i = 0; i < run->repair_count; i++) {
        const medea_repair *at = &run->repairs[i];
        MEDEA_ROW(rows, medea_integer(i), medea_string(at->kind), medea_integer(at->count),
                  medea_string(at->message));
    }
}

static bool add_repair(medea_run *run, const medea_value *row)
{
    medea_run_repair(run, text_of(row[1]), (uint64_t)integer_of(row[2]), "%s", text_of(row[3]));
    return true;
}

typedef struct {
    const char *table;
    size_t width; /* the columns after run_id that are stored */
    void (*list)(const medea_run *run, medea_table *rows);
    bool (*add)(medea_run *run, const medea_value *row); /* false if the row makes no sense */
} part;

/* Each refers only to those before it. */
static const part parts[] = {
    {"medea_locations", 16, list_locations, add_location},
    {"medea_regions", 6, list_regions, add_region},
    {"medea_sites", 4, list_sites, add_site},
    {"medea_callpaths", 6, list_callpaths, add_callpath},
    {"medea_communicators", 5, list_communicators, add_communicator},
    {"medea_metrics", 4, list_metrics, add_metric},
    {"medea_facts", 5, list_facts, add_fact},
    {"medea_repairs", 4, list_repairs, add_repair},
};
enum { FIRST_FACT_PART = 6 };

static medea_status save_parts(medea_store *store, const medea_run *run, size_t from, size_t to,
                               medea_error *err)
{
    const medea_value id = medea_integer(run->id);
    medea_status status = MEDEA_OK;
    for (size_t i = from; status == MEDEA_OK && i < to; i++) {
        medea_table *rows = medea_table_create("", "");
        for (size_t column = 0; column < parts[i].width; column++) /* they widen as needed */
            medea_table_add_column(rows, "", MEDEA_INTEGER, MEDEA_UNIT_NONE);
        if (rows)
            parts[i].list(run, rows);
        status = medea_store_insert(store, parts[i].table, &id, rows, err);
        medea_table_destroy(rows);
    }
    return status;
}

medea_status medea_definitions_save(medea_store *store, const medea_run *run, medea_error *err)
{
    return save_parts(store, run, 0, FIRST_FACT_PART, err);
}

medea_status medea_facts_save(medea_store *store, const medea_run *run, medea_error *err)
{
    return save_parts(store, run, FIRST_FACT_PART, MEDEA_COUNT(parts), err);
}

static medea_status load_part(medea_store *store, medea_run *run, const part *what,
                              medea_error *err)
{
    char sql[100];
    sqlite3_snprintf(sizeof sql, sql, "SELECT * FROM %s WHERE run_id = ?1 ORDER BY 2, 3",
                     what->table);
    medea_rows *rows = NULL;
    medea_status status =
        medea_store_open_rows(store, sql, (medea_value[]){medea_integer(run->id)}, 1, &rows, err);
    const medea_value *row = NULL;
    while (status == MEDEA_OK && (status = rows->next(rows, &row, err)) == MEDEA_OK && row) {
        /* The SQLite extension reads old formats as they are: columns added since are NULL. */
        medea_value whole[MOST_COLUMNS];
        for (size_t i = 0; i < MOST_COLUMNS; i++)
            whole[i] = i + 1 < rows->shape->column_count ? row[i + 1] : medea_null();
        const bool sound = what->add(run, whole);
        if (run->pool.failed)
            status = medea_fail_memory(err);
        else if (!sound)
            status = medea_fail(err, MEDEA_ERR_STORE, "%s is damaged: %s makes no sense for %s",
                                store->path, what->table, run->name);
    }
    medea_rows_close(rows);
    return status;
}

medea_status medea_definitions_load(medea_store *store, medea_run *run, medea_error *err)
{
    medea_status status = MEDEA_OK;
    for (size_t i = 0; status == MEDEA_OK && i < MEDEA_COUNT(parts); i++)
        status = load_part(store, run, &parts[i], err);
    return status;
}
