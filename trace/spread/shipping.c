#include "trace/spread/shipping.h"
#include "base/number.h"
#include "base/progress.h"
#include "base/ranks.h"
#include "store/internal.h"
#include "store/parts.h"
#include <stdlib.h>
#include <string.h>

enum { ROUND_BYTES = 8 << 20, BLOB_LOCATION = 2 };

/* Up to so many bytes of the others' chunks take the leader a few seconds to write, which is worth
 * it for a store that is one file. */
#define PARTS_ABOVE_BYTES 1e9

/* The rows of one table on their way. */
typedef struct {
    medea_store *store;
    sqlite3_stmt *select, *insert; /* either may be NULL */
    const medea_run *run;          /* if set, each row is a blob for the keeper of its location */
    medea_part_file *part;         /* if set, it takes the blobs, and only references travel */
    bool to_all;                   /* else to the leader */
} shipment;

static void put_row(const shipment *self, medea_parcel *parcel)
{
    sqlite3_stmt *select = self->select;
    for (int i = 0; i < sqlite3_column_count(select); i++) {
        const int type = sqlite3_column_type(select, i);
        MEDEA_PUT(parcel, type);
        if (type == SQLITE_INTEGER) {
            medea_parcel_put_number(parcel, (uint64_t)sqlite3_column_int64(select, i));
        } else if (type == SQLITE_FLOAT) {
            const double real = sqlite3_column_double(select, i);
            MEDEA_PUT(parcel, real);
        } else if (type != SQLITE_NULL) {
            const void *bytes = sqlite3_column_blob(select, i);
            size_t size = bytes ? (size_t)sqlite3_column_bytes(select, i) : 0;
            medea_part_reference reference;
            if (self->part && bytes) {
                reference = medea_part_append(self->part, bytes, size);
                bytes = &reference;
                size = sizeof reference;
            }
            medea_parcel_put_number(parcel, size);
            medea_parcel_put(parcel, bytes, size);
        }
    }
}

static void bind_next(sqlite3_stmt *insert, int position, medea_parcel *parcel)
{
    int type = SQLITE_NULL;
    MEDEA_TAKE(parcel, type);
    if (type == SQLITE_INTEGER) {
        sqlite3_bind_int64(insert, position, (int64_t)medea_parcel_take_number(parcel));
    } else if (type == SQLITE_FLOAT) {
        double real = 0;
        MEDEA_TAKE(parcel, real);
        sqlite3_bind_double(insert, position, real);
    } else if (type == SQLITE_NULL) {
        sqlite3_bind_null(insert, position);
    } else {
        const size_t size = medea_parcel_take_number(parcel);
        const char *bytes = size > 0 ? medea_parcel_skip(parcel, size) : "";
        if (type == SQLITE_TEXT)
            sqlite3_bind_text64(insert, position, bytes, size, SQLITE_STATIC, SQLITE_UTF8);
        else
            sqlite3_bind_blob64(insert, position, bytes, size, SQLITE_STATIC);
    }
}

static medea_status insert_rows(const shipment *self, medea_parcel *parcel, medea_error *err)
{
    while (self->insert && medea_parcel_has_more(parcel)) {
        for (int i = 1; i <= sqlite3_bind_parameter_count(self->insert); i++)
            bind_next(self->insert, i, parcel);
        const int code = sqlite3_step(self->insert);
        if (code != SQLITE_DONE)
            return medea_store_fail(self->store, code, err);
        sqlite3_reset(self->insert);
    }
    return MEDEA_OK;
}

/* NULL if the row stays here. */
static medea_parcel *parcel_for_row(const shipment *self)
{
    if (!self->run)
        return self->to_all ? medea_ranks_to_all() : medea_ranks_to(0);
    const uint64_t location = (uint64_t)sqlite3_column_int64(self->select, BLOB_LOCATION);
    if (location >= self->run->location_count || medea_is_kept(self->run, (uint32_t)location))
        return NULL;
    return medea_ranks_to(medea_keeper(self->run, (uint32_t)location));
}

static medea_status pack_round(const shipment *self, bool *has_more, medea_error *err)
{
    const size_t limit = ROUND_BYTES / (medea_rank() == 0 ? 1 : medea_rank_count());
    for (size_t size = 0; *has_more && size < limit;) {
        const int code = sqlite3_step(self->select);
        if (code != SQLITE_ROW && code != SQLITE_DONE)
            return medea_store_fail(self->store, code, err);
        *has_more = code == SQLITE_ROW;
        medea_parcel *parcel = *has_more ? parcel_for_row(self) : NULL;
        if (parcel) {
            size -= parcel->size;
            put_row(self, parcel);
            size += parcel->size;
        }
    }
    return medea_progress("moving events between ranks", -1, err);
}

/* Each parcel ends with whether its sender has more, so a rank packs the next round while the
 * receiver stores the last. */
static medea_status ship_round(const shipment *self, bool *has_more, bool *goes_on,
                               medea_error *err)
{
    medea_status status = pack_round(self, has_more, err);
    if (medea_ranks_to_all()->size > 0)
        MEDEA_PUT(medea_ranks_to_all(), *has_more);
    for (uint32_t rank = 0; rank < medea_rank_count(); rank++)
        MEDEA_PUT(medea_ranks_to(rank), *has_more);
    status = medea_ranks_exchange(status, err);
    *goes_on = false;
    for (uint32_t rank = 0; status == MEDEA_OK && rank < medea_rank_count(); rank++) {
        medea_parcel *parcel = medea_ranks_from(rank);
        *goes_on |= parcel->data[--parcel->size];
        status = insert_rows(self, parcel, err);
    }
    return status;
}

static medea_status ship(shipment self, medea_status status, medea_error *err)
{
    bool has_more = self.select != NULL;
    for (bool goes_on = true; status == MEDEA_OK && goes_on;)
        status = ship_round(&self, &has_more, &goes_on, err);
    sqlite3_finalize(self.select);
    sqlite3_finalize(self.insert);
    return status;
}

/* Takes `sql` from sqlite3_mprintf. */
static medea_status prepare(medea_store *store, char *sql, sqlite3_stmt **out, medea_error *err)
{
    const int code = sql ? sqlite3_prepare_v2(store->db, sql, -1, out, NULL) : SQLITE_NOMEM;
    sqlite3_free(sql);
    return code == SQLITE_OK ? MEDEA_OK : medea_store_fail(store, code, err);
}

static bool wants_parts(const medea_store *store, int64_t bytes)
{
    const char *path = sqlite3_db_filename(store->db, "main"), *text = getenv("MEDEA_PARTS_ABOVE");
    double limit = PARTS_ABOVE_BYTES;
    if (text && !medea_parse_real(text, strlen(text), &limit))
        limit = PARTS_ABOVE_BYTES;
    return path && *path && (double)bytes > limit;
}

/* Opens `part` on each of the other ranks, if the leader finds their chunks too many to write. */
static medea_status agree_on_parts(medea_store *store, const medea_run *run, medea_part_file *part,
                                   medea_error *err)
{
    int64_t bytes = 0;
    medea_status status =
        medea_rank() == 0
            ? MEDEA_OK
            : medea_store_integer(store, &bytes, err, "SELECT sum(length(data)) FROM medea_blobs");
    status = medea_ranks_combine(status, &bytes, sizeof bytes, medea_merge_sums, err);
    uint64_t token = 0;
    if (status == MEDEA_OK && medea_rank() == 0 && wants_parts(store, bytes)) {
        status = medea_parts_begin(store, run->id, &token, err);
        medea_parcel_put_number(medea_ranks_to_all(), token);
        medea_parcel_put_text(medea_ranks_to_all(), sqlite3_db_filename(store->db, "main"));
    }
    status = medea_ranks_exchange(status, err);
    if (status != MEDEA_OK || medea_rank() == 0 || !medea_parcel_has_more(medea_ranks_from(0)))
        return status;
    token = medea_parcel_take_number(medea_ranks_from(0));
    return medea_part_open(medea_parcel_take_text(medea_ranks_from(0)), token, medea_rank(), part,
                           err);
}

medea_status medea_ship_chunks_in(medea_store *store, const medea_run *run, medea_error *err)
{
    medea_part_file part = {0};
    medea_status status = agree_on_parts(store, run, &part, err);
    shipment self = {.store = store, .part = part.stream ? &part : NULL};
    if (status == MEDEA_OK && medea_rank() == 0)
        status = prepare(store,
                         sqlite3_mprintf("INSERT INTO medea_blobs VALUES (%lld, 'events', ?, ?, ?)",
                                         (long long)run->id),
                         &self.insert, err);
    else if (status == MEDEA_OK)
        status =
            prepare(store,
                    sqlite3_mprintf(
                        "SELECT location, sequence, data FROM medea_blobs WHERE kind = 'events'"),
                    &self.select, err);
    status = ship(self, status, err);
    if (self.part)
        status = medea_part_close(&part, status, err);
    return medea_ranks_exchange(status, err); /* the leader may now read the parts */
}

/* Selects the rows of `run`, or without one inserts such rows. Generated columns are left out. */
static medea_status prepare_table(shipment *self, const char *table, const medea_run *run,
                                  medea_error *err)
{
    medea_table *lists = NULL;
    medea_status status = medea_store_execute(
        self->store,
        "SELECT group_concat('\"' || name || '\"'), group_concat('?') FROM pragma_table_info(?1)",
        (medea_value[]){medea_string(table)}, 1, &lists, err);
    if (status != MEDEA_OK)
        return status;
    const char *columns = medea_column_value(&lists->columns[0], 0).text,
               *marks = medea_column_value(&lists->columns[1], 0).text;
    const char *key = strcmp(table, "medea_runs") == 0 ? "id" : "run_id";
    status = run ? prepare(self->store,
                           sqlite3_mprintf("SELECT %s FROM %s WHERE %s = %lld", columns, table, key,
                                           (long long)run->id),
                           &self->select, err)
                 : prepare(self->store, sqlite3_mprintf("INSERT INTO %s VALUES (%s)", table, marks),
                           &self->insert, err);
    medea_table_destroy(lists);
    return status;
}

medea_status medea_ship_run_out(medea_store *store, const medea_run *run, medea_error *err)
{
    static const char *const tables[] = {"medea_runs",    "medea_locations", "medea_regions",
                                         "medea_sites",   "medea_callpaths", "medea_communicators",
                                         "medea_metrics", "medea_blobs"};
    medea_status status = MEDEA_OK;
    for (size_t i = 0; status == MEDEA_OK && i < MEDEA_COUNT(tables); i++) {
        shipment self = {store, .run = i + 1 == MEDEA_COUNT(tables) ? run : NULL, .to_all = true};
        status = prepare_table(&self, tables[i], run, err);
        status = ship(self, status, err);
    }
    return status;
}
