/* The tables are those that plots/page/timeline_data.js describes. */
#include "analysis/timeline/timeline.h"
#include "analysis/timeline/excerpt.h"
#include "base/text.h"
#include "trace/causes/balance.h"
#include <string.h>

enum { MOST_ITERATIONS = 5000, LONGEST_TEXT = 120, MOST_TEXT_BYTES = 1500000, DEEPEST_PATH = 64 };

typedef struct {
    const medea_inquiry *inquiry;
    medea_excerpt excerpt;
    medea_result *result;
    medea_table *paths, *states, *calls, *waits, *messages;
    medea_names texts;
    size_t text_bytes;
    uint32_t *path_rows, *place_texts; /* by call path and by place: what they got + 1, or 0 */
    medea_balance balance;
    medea_pool pool;
} timeline_writer;

static medea_table *add_table(medea_result *result, const char *name, const char *columns)
{
    return medea_result_view_data(result, "timeline", name, columns);
}

static medea_value id_or_null(uint32_t id)
{
    return id == MEDEA_NONE ? medea_null() : medea_integer(id);
}

static uint32_t text_id(timeline_writer *self, const char *text)
{
    size_t length = strnlen(text, LONGEST_TEXT);
    const bool is_new = medea_names_find(&self->texts, text, length) == MEDEA_NONE;
    self->text_bytes += is_new ? length + strlen("\"\",") : 0;
    if (is_new && self->text_bytes > MOST_TEXT_BYTES)
        length = strlen(text = "(one of too many names)");
    const uint32_t id = medea_names_add(&self->texts, text, length);
    self->pool.failed |= id == MEDEA_NONE;
    return id;
}

/* Only the call paths that are used get a row. */
static uint32_t path_row(timeline_writer *self, uint32_t callpath, size_t depth)
{
    const medea_run *run = self->inquiry->run;
    if (callpath == MEDEA_NONE || self->path_rows[callpath] > 0 || depth == DEEPEST_PATH ||
        !self->paths)
        return callpath == MEDEA_NONE ? MEDEA_NONE : self->path_rows[callpath] - 1;
    const medea_callpath *path = &run->callpaths[callpath];
    const medea_site *site = &run->sites[path->site];
    const uint32_t parent = path_row(self, path->parent, depth + 1);
    const char *line =
        site->file ? medea_pool_format(&self->pool, "%s:%u", basename(site->file), site->line)
                   : NULL;
    MEDEA_ROW(self->paths, id_or_null(parent),
              medea_integer(text_id(self, run->regions[path->region].name)),
              id_or_null(line ? text_id(self, line) : MEDEA_NONE));
    self->path_rows[callpath] = (uint32_t)self->paths->row_count;
    return self->path_rows[callpath] - 1;
}

/* The first two cells of a list's item. */
#define TIME_OF(list, index)                                                                       \
    medea_integer((list).items[index].span.start_ns -                                              \
                  ((index) ? (list).items[(index)-1].span.end_ns : 0)),                            \
        medea_integer((list).items[index].span.end_ns - (list).items[index].span.start_ns)

typedef struct {
    uint32_t place; /* where it spent most of the time in which it did not wait; or MEDEA_NONE */
    int64_t place_ns, waiting_ns;
} occupation;

static occupation occupation_of(timeline_writer *self, uint32_t location, medea_span span)
{
    medea_balance *balance = &self->balance;
    if (location == MEDEA_NONE || self->inquiry->pieces.lanes[location].count == 0)
        return (occupation){MEDEA_NONE, 0, 0};
    occupation found = {MEDEA_NONE, 0, span.end_ns - span.start_ns};
    medea_balance_clear(balance);
    medea_balance_add(balance, location, span.start_ns, span.end_ns, 1);
    for (size_t i = 0; i < balance->used_count; i++) {
        const int64_t time_ns = balance->times_ns[balance->used[i]];
        found.waiting_ns -= time_ns;
        if (time_ns > found.place_ns) {
            found.place = balance->used[i];
            found.place_ns = time_ns;
        }
    }
    return found;
}

static uint32_t place_text(timeline_writer *self, uint32_t place)
{
    if (place != MEDEA_NONE && self->place_texts[place] == 0)
        self->place_texts[place] =
            1 + text_id(self, medea_place_name(&self->inquiry->places, place, &self->pool));
    return place == MEDEA_NONE ? MEDEA_NONE : self->place_texts[place] - 1;
}

static void add_waits(timeline_writer *self, const medea_excerpt_row *row)
{
    const medea_inquiry *inquiry = self->inquiry;
    for (size_t i = 0; i < row->waits.count; i++) {
        const medea_wait *wait =
            &inquiry->found.locations[row->location].waits[row->waits.items[i].what];
        const uint32_t cause = wait->cause_location == MEDEA_NONE
                                   ? MEDEA_NONE
                                   : self->excerpt.row_of[wait->cause_location];
        const occupation meanwhile =
            occupation_of(self, cause == MEDEA_NONE ? MEDEA_NONE : wait->cause_location,
                          row->waits.items[i].span);
        MEDEA_ROW(self->waits, TIME_OF(row->waits, i),
                  id_or_null(path_row(self, wait->callpath, 0)),
                  medea_integer(text_id(self, inquiry->catalogue.patterns[wait->pattern].title)),
                  id_or_null(cause), id_or_null(place_text(self, meanwhile.place)),
                  medea_integer(meanwhile.place_ns), medea_integer(meanwhile.waiting_ns));
    }
}

static void add_messages(timeline_writer *self, const medea_excerpt_row *row)
{
    const medea_blocks *blocks = self->inquiry->blocks;
    for (size_t i = 0; i < row->messages.count; i++) {
        const medea_message_end *send =
            &blocks->locations[row->location].sends[row->messages.items[i].what];
        const uint32_t receiver = medea_blocks_at(blocks, receives, send->partner)->end_location;
        const uint64_t bytes = medea_envelope_of(blocks, row->location, send)->bytes;
        MEDEA_ROW(self->messages, TIME_OF(row->messages, i),
                  medea_integer(self->excerpt.row_of[receiver]),
                  bytes > INT64_MAX ? medea_null() : medea_integer(bytes));
    }
}

static void add_rows(timeline_writer *self)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    const medea_excerpt *excerpt = &self->excerpt;
    const size_t length = excerpt->bin_count * MEDEA_TIME_KIND_COUNT;
    char *shares = medea_pool_take(&self->pool, length + 1, 1);
    medea_table *rows = add_table(
        self->result, "rows", "name:text shares:text states:int calls:int waits:int messages:int");
    for (const medea_excerpt_row *row = excerpt->rows;
         shares && row < excerpt->rows + excerpt->row_count; row++) {
        for (size_t i = 0; i < length; i++)
            shares[i] = digits[row->shares[i]];
        MEDEA_ROW(rows, medea_string(self->inquiry->run->locations[row->location].name),
                  medea_string(shares), medea_integer(row->states.count),
                  medea_integer(row->calls.count), medea_integer(row->waits.count),
                  medea_integer(row->messages.count));
        for (size_t i = 0; i < row->states.count; i++)
            MEDEA_ROW(self->states, TIME_OF(row->states, i),
                      medea_integer(row->states.items[i].what));
        for (size_t i = 0; i < row->calls.count; i++)
            MEDEA_ROW(self->calls, TIME_OF(row->calls, i), medea_integer(row->calls.items[i].depth),
                      id_or_null(path_row(self, row->calls.items[i].what, 0)));
        add_waits(self, row);
        add_messages(self, row);
    }
}

/* Of very many, every so many, and the first ones in the stretches. */
static void add_iterations(timeline_writer *self)
{
    const medea_iterations *iterations = &self->inquiry->iterations;
    const size_t stride = iterations->loop.count / MOST_ITERATIONS + 1;
    medea_table *table = add_table(self->result, "iterations", "number:int start:int length:int");
    for (size_t i = 0, detailed = 0; i < iterations->loop.count; i++) {
        const medea_span span = iterations->loop.spans[i];
        if (i % stride == 0 ||
            (medea_excerpt_details(&self->excerpt, span) && detailed++ < 4 * MOST_ITERATIONS))
            MEDEA_ROW(table, medea_integer(iterations->first + i), medea_integer(span.start_ns),
                      medea_integer(span.end_ns - span.start_ns));
    }
}

static void add_frame(timeline_writer *self)
{
    const medea_excerpt *excerpt = &self->excerpt;
    const char *note =
        excerpt->is_thinned ? "The shortest calls, waits or messages are left out. " : "";
    if (excerpt->hidden_count > 0)
        note = medea_pool_format(
            &self->pool, "%s%s locations are left out, but none with one of the worst waits.", note,
            medea_show_number(excerpt->hidden_count));
    MEDEA_ROW(add_table(self->result, "about", "start:int end:int bins:int note:text"),
              medea_integer(excerpt->span.start_ns), medea_integer(excerpt->span.end_ns),
              medea_integer(excerpt->bin_count), medea_string(note));
    medea_table *table = add_table(self->result, "kinds", "name:text");
    for (medea_time_kind kind = 0; kind < MEDEA_TIME_KIND_COUNT; kind++)
        MEDEA_ROW(table, medea_string(medea_time_kind_name(kind)));
    table = add_table(self->result, "stretches", "start:int end:int");
    for (size_t i = 0; i < excerpt->stretch_count; i++)
        MEDEA_ROW(table, medea_integer(excerpt->stretches[i].start_ns),
                  medea_integer(excerpt->stretches[i].end_ns));
    table = add_table(self->result, "critical_path", "gap:int row:int");
    for (size_t i = 0; i < excerpt->leg_count; i++)
        MEDEA_ROW(
            table,
            medea_integer(excerpt->legs[i].start_ns - (i ? excerpt->legs[i - 1].start_ns : 0)),
            id_or_null(excerpt->row_of[excerpt->legs[i].location]));
}

/* The same as the first of the page's list of long waits. */
static void tell_longest_wait(timeline_writer *self)
{
    const medea_inquiry *inquiry = self->inquiry;
    const medea_wait *longest = NULL;
    for (size_t i = 0; i < self->excerpt.row_count; i++) {
        const medea_excerpt_row *row = &self->excerpt.rows[i];
        for (size_t k = 0; k < row->waits.count; k++) {
            const medea_wait *wait =
                &inquiry->found.locations[row->location].waits[row->waits.items[k].what];
            if (!longest || wait->end_ns - wait->start_ns > longest->end_ns - longest->start_ns)
                longest = wait;
        }
    }
    if (!longest)
        return;
    const medea_location *locations = inquiry->run->locations;
    const bool has_cause = longest->cause_location != MEDEA_NONE;
    medea_finding(
        self->result, "The longest wait starts at %s, when %s waits %s%s%s.",
        medea_show_seconds((double)longest->start_ns / 1e9), locations[longest->location].name,
        medea_show_seconds((double)(longest->end_ns - longest->start_ns) / 1e9),
        has_cause ? " for " : "", has_cause ? locations[longest->cause_location].name : "");
}

static void add_tables(timeline_writer *self)
{
    medea_result *result = self->result;
    tell_longest_wait(self);
    add_frame(self);
    add_iterations(self);
    self->paths = add_table(result, "paths", "parent:int name:int site:int");
    self->states = add_table(result, "states", "gap:int length:int kind:int");
    self->calls = add_table(result, "calls", "gap:int length:int depth:int path:int");
    self->waits = add_table(result, "waits",
                            "gap:int length:int path:int pattern:int cause:int doing:int "
                            "doing_length:int own_wait:int");
    self->messages = add_table(result, "messages", "gap:int length:int receiver:int bytes:int");
    for (size_t i = 0; i < self->inquiry->catalogue.count; i++) /* while there is room */
        text_id(self, self->inquiry->catalogue.patterns[i].title);
    add_rows(self);
    medea_table *texts = add_table(result, "texts", "text:text");
    for (size_t i = 0; i < self->texts.count; i++)
        MEDEA_ROW(texts, medea_string(self->texts.strings[i]));
}

medea_status medea_timeline(medea_inquiry *inquiry, medea_result *result, medea_error *err)
{
    if (!result->wants_figures)
        return MEDEA_OK;
    timeline_writer self = {inquiry, .result = result};
    medea_status status =
        medea_inquire(inquiry, MEDEA_PART_BLOCKS | MEDEA_PART_PATH | MEDEA_PART_ITERATIONS, err);
    if (status != MEDEA_OK)
        return status;
    status = medea_excerpt_make(inquiry, &self.excerpt, err);
    medea_balance_init(&self.balance, &inquiry->pieces, inquiry->places.count);
    self.path_rows = medea_pool_take(&self.pool, inquiry->run->callpath_count, sizeof(uint32_t));
    self.place_texts = medea_pool_take(&self.pool, inquiry->places.count, sizeof(uint32_t));
    if (status == MEDEA_OK && !self.pool.failed && !self.balance.pool.failed)
        add_tables(&self);
    if (status == MEDEA_OK && (self.pool.failed || self.balance.pool.failed))
        status = medea_fail_memory(err);
    medea_excerpt_release(&self.excerpt);
    medea_names_release(&self.texts);
    medea_pool_release(&self.balance.pool);
    medea_pool_release(&self.pool);
    return status;
}

static size_t count_tables(const medea_result *result)
{
    size_t count = 0;
    for (size_t i = 0; i < result->item_count; i++)
        count += result->items[i].kind == MEDEA_ITEM_VIEW_DATA &&
                 !strcmp(result->items[i].text, "timeline");
    return count;
}

void medea_timeline_command(medea_result *result, const char *before, const char *after)
{
    if (count_tables(result) > 0)
        MEDEA_ROW(add_table(result, "command", "before:text after:text"), medea_string(before),
                  medea_string(after));
}

medea_table *medea_timeline_track(medea_result *result, const char *name, const char *unit)
{
    const size_t count = count_tables(result);
    if (count == 0)
        return NULL;
    const char *key = medea_pool_format(&result->pool, "track_%zu", count);
    MEDEA_ROW(add_table(result, medea_pool_format(&result->pool, "%s_about", key),
                        "key:text name:text unit:text"),
              medea_string(key), medea_string(name), medea_string(unit));
    return add_table(result, key, "start:int end:int value:real");
}
