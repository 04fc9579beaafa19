/* The building blocks as virtual tables. A row belongs to the location whose call completes it. */
#include "trace/sql/tables.h"
#include "store/location_table.h"
#include "trace/sql/columns.h"
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static medea_blocks_loan *loans;

void medea_blocks_lend(medea_blocks_loan *loan, const medea_store *store,
                       const medea_blocks *blocks)
{
#pragma omp critical(medea_loans)
    {
        *loan = (medea_blocks_loan){medea_store_root(store), blocks, loans};
        loans = loan;
    }
}

void medea_blocks_recall(const medea_blocks_loan *loan)
{
#pragma omp critical(medea_loans)
    {
        medea_blocks_loan **link = &loans;
        while (*link != loan)
            link = &(*link)->next;
        *link = loan->next;
    }
}

typedef struct {
    const medea_blocks *blocks;
    medea_blocks *owned;
} run_state;

medea_status medea_scan_open_blocks(const medea_scan *scan, void **out, medea_error *err)
{
    run_state *state = calloc(1, sizeof *state);
    if (!state)
        return medea_fail_memory(err);
#pragma omp critical(medea_loans)
    for (const medea_blocks_loan *loan = loans; loan; loan = loan->next)
        if (loan->store == medea_store_root(scan->store) && loan->blocks->run->id == scan->run->id)
            state->blocks = loan->blocks;
    if (!state->blocks) {
        const medea_status status = medea_blocks_create(scan->store, scan->run, &state->owned, err);
        if (status != MEDEA_OK) {
            free(state);
            return status;
        }
        state->blocks = state->owned;
    }
    *out = state;
    return MEDEA_OK;
}

void medea_scan_close_blocks(void *state)
{
    if (state)
        medea_blocks_destroy(((run_state *)state)->owned);
    free(state);
}

const medea_blocks *medea_scan_blocks(const medea_scan *scan)
{
    return ((const run_state *)scan->run_state)->blocks;
}

typedef struct {
    medea_block_row row;
    const medea_block_table *table;
    medea_block_rows_kind kind;
    const char *wanted;
    size_t wanted_column;
    const char *accepted, *refused; /* words of the filter column that were compared before */
    uint32_t location;
    const uint32_t *starters; /* the locations that may have started a block that ends here */
    size_t starter_count;
    size_t position; /* among the blocks of starters[0] */
} cursor;

static medea_status open_location(const medea_scan *scan, void **out, medea_error *err)
{
    const medea_blocks *blocks = medea_scan_blocks(scan);
    const medea_block_table *table = scan->context;
    cursor *at = malloc(sizeof *at);
    if (!at)
        return medea_fail_memory(err);
    *at = (cursor){.row = {blocks, scan->callpath_texts, MEDEA_NO_REF},
                   .table = table,
                   .kind = (medea_block_rows_kind)(table - medea_block_tables),
                   .location = scan->location,
                   .starters = &at->location,
                   .starter_count = 1};
    for (size_t i = table->filter_column; i < table->filter_column + table->filter_count; i++) {
        if (scan->wanted[i].type == MEDEA_TEXT) {
            at->wanted = scan->wanted[i].text;
            at->wanted_column = i;
        }
    }
    if (at->kind <= MEDEA_ROWS_COLLECTIVES)
        at->starters = medea_blocks_starters(blocks, &at->location, &at->starter_count);
    *out = at;
    return MEDEA_OK;
}

static size_t count_of(const medea_location_blocks *blocks, medea_block_rows_kind kind)
{
    switch (kind) {
    case MEDEA_ROWS_MESSAGES:
        return blocks->receive_count + blocks->unreceived_count;
    case MEDEA_ROWS_SENDS:
        return blocks->send_count;
    case MEDEA_ROWS_COLLECTIVES:
        return blocks->collective_count;
    case MEDEA_ROWS_BARRIERS:
        return blocks->barrier_count;
    case MEDEA_ROWS_HANDOFFS:
        return blocks->handoff_count;
    case MEDEA_ROWS_PARALLELS:
        return blocks->parallel_count;
    default:
        return blocks->idling_count;
    }
}

/* Points the row at the starter's block `index`; false if that is no row of this location. */
static bool take(cursor *at, const medea_location_blocks *blocks, uint32_t index)
{
    at->row.ref = (medea_ref){at->starters[0], index};
    if (at->kind == MEDEA_ROWS_SENDS)
        return !blocks->sends[index].cancelled && blocks->sends[index].end_location == at->location;
    if (at->kind == MEDEA_ROWS_COLLECTIVES)
        return blocks->collectives[index].end_location == at->location;
    if (at->kind != MEDEA_ROWS_MESSAGES)
        return true;
    if (index >= blocks->receive_count) {
        at->row.ref = blocks->unreceived[index - blocks->receive_count];
        return at->starters[0] == at->location;
    }
    const medea_message_end *receive = &blocks->receives[index];
    at->row.ref = receive->partner;
    return receive->partner.index != MEDEA_NONE && receive->end_location == at->location &&
           (!at->wanted || receive->overtook != MEDEA_OVERTOOK_NONE);
}

static bool is_wanted(cursor *at)
{
    const medea_value value = at->table->value(&at->row, at->wanted_column);
    if (value.type != MEDEA_TEXT || value.text == at->refused)
        return false;
    if (value.text != at->accepted)
        *(strcmp(value.text, at->wanted) == 0 ? &at->accepted : &at->refused) = value.text;
    return value.text == at->accepted;
}

static medea_status next_row(void *state, bool *found, medea_error *err)
{
    (void)err;
    cursor *at = state;
    *found = true;
    for (; at->starter_count > 0; at->starters++, at->starter_count--, at->position = 0) {
        const medea_location_blocks *blocks = &at->row.blocks->locations[at->starters[0]];
        for (const size_t count = count_of(blocks, at->kind); at->position < count;)
            if (take(at, blocks, (uint32_t)at->position++) && (!at->wanted || is_wanted(at)))
                return MEDEA_OK;
    }
    *found = false;
    return MEDEA_OK;
}

static medea_value row_value(const void *state, size_t column)
{
    const cursor *at = state;
    return at->table->value(&at->row, column);
}

static medea_location_table tables[MEDEA_ROWS_COUNT];

static void describe_tables(void)
{
    for (size_t i = 0; i < MEDEA_ROWS_COUNT; i++)
        tables[i] = (medea_location_table){.name = medea_block_tables[i].name,
                                           .columns = medea_block_tables[i].columns,
                                           .filters = medea_block_tables[i].filters,
                                           .context = &medea_block_tables[i],
                                           .open_run = medea_scan_open_blocks,
                                           .close_run = medea_scan_close_blocks,
                                           .open = open_location,
                                           .next = next_row,
                                           .value = row_value,
                                           .close = free};
}

medea_status medea_trace_tables_offer(medea_store *store, medea_error *err)
{
    static const medea_location_table *const others[] = {&medea_visit_table, &medea_reading_table,
                                                         &medea_edge_table};
    static pthread_once_t described = PTHREAD_ONCE_INIT;
    pthread_once(&described, describe_tables);
    medea_status status = MEDEA_OK;
    for (size_t i = 0; i < MEDEA_COUNT(others) && status == MEDEA_OK; i++)
        status = medea_location_table_register(store, others[i], err);
    for (size_t i = 0; i < MEDEA_ROWS_COUNT && status == MEDEA_OK; i++)
        status = medea_location_table_register(store, &tables[i], err);
    return status;
}
