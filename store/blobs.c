/* Compression happens outside the store's lock, so that threads share only the copying. */
#include "store/blobs.h"
#include "store/internal.h"
#include "store/parts.h"
#include <stdlib.h>
#include <string.h>
#include <zstd.h>
#include <zstd_errors.h>

enum { COMPRESSION_LEVEL = 1, PART_OVERHEAD_BYTES = 32 };

void medea_blob_explain_damage(const medea_store *store, medea_blob_key key, medea_error *err)
{
    medea_error_set(err,
                    "%s is damaged: chunk %u of the %s of %s%s cannot be read; remove the run "
                    "and import it again",
                    store->path, key.sequence, key.kind,
                    key.location == MEDEA_NONE ? "the run" : "location ",
                    key.location == MEDEA_NONE ? "" : medea_real_text(key.location).text);
}

static bool compress(const medea_bytes *parts, size_t count, size_t size, medea_bytes *out)
{
    const size_t bound = ZSTD_compressBound(size) + count * PART_OVERHEAD_BYTES;
    ZSTD_outBuffer output = {out->data = malloc(bound), bound, 0};
    ZSTD_CCtx *context = ZSTD_createCCtx();
    bool done = context && out->data;
    if (done) {
        ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
        ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
        ZSTD_CCtx_setPledgedSrcSize(context, size);
    }
    for (size_t i = 0; done && i < count; i++) {
        ZSTD_inBuffer input = {parts[i].data, parts[i].size, 0};
        done = input.size == 0 || ZSTD_compressStream2(context, &output, &input, ZSTD_e_flush) == 0;
    }
    done = done && ZSTD_endStream(context, &output) == 0;
    out->size = output.pos;
    ZSTD_freeCCtx(context);
    return done;
}

static int bind_key(medea_store *store, sqlite3_stmt **statement, const char *sql,
                    medea_blob_key key)
{
    const int code =
        *statement ? SQLITE_OK : sqlite3_prepare_v2(store->db, sql, -1, statement, NULL);
    if (code != SQLITE_OK)
        return code;
    sqlite3_bind_int64(*statement, 1, key.run_id);
    sqlite3_bind_text(*statement, 2, key.kind, -1, SQLITE_STATIC);
    sqlite3_bind_int64(*statement, 3, key.location == MEDEA_NONE ? -1 : (int64_t)key.location);
    return sqlite3_bind_int64(*statement, 4, key.sequence);
}

static medea_status insert(medea_store *store, medea_blob_key key, const medea_bytes *packed,
                           medea_error *err)
{
    /* If another thread's failure ended the transaction, this blob would be committed alone. */
    if (sqlite3_get_autocommit(store->db))
        return medea_fail(err, MEDEA_ERR_STORE, "%s", store->write_failure.message);
    int code = bind_key(store, &store->write_blob,
                        "INSERT OR REPLACE INTO medea_blobs VALUES (?, ?, ?, ?, ?)", key);
    if (code == SQLITE_OK)
        code = sqlite3_bind_blob64(store->write_blob, 5, packed->data, packed->size, SQLITE_STATIC);
    if (code == SQLITE_OK)
        code = sqlite3_step(store->write_blob);
    const medea_status status =
        code == SQLITE_DONE ? MEDEA_OK : medea_store_fail(store, code, &store->write_failure);
    sqlite3_reset(store->write_blob);
    return status == MEDEA_OK ? status
                              : medea_fail(err, status, "%s", store->write_failure.message);
}

medea_status medea_blob_write(medea_store *store, medea_blob_key key, const medea_bytes *parts,
                              size_t count, medea_error *err)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += parts[i].size;
    if (size > MEDEA_BLOB_LIMIT_BYTES)
        return medea_fail(err, MEDEA_ERR_DATA, "a chunk of %s takes %s, and the limit is %s",
                          key.kind, medea_show_bytes(size),
                          medea_show_bytes(MEDEA_BLOB_LIMIT_BYTES));
    medea_bytes packed = {0};
    medea_status status = compress(parts, count, size, &packed) ? MEDEA_OK : medea_fail_memory(err);
    if (status == MEDEA_OK) {
        pthread_mutex_lock(&store->root->lock);
        status = insert(store->root, key, &packed, err);
        pthread_mutex_unlock(&store->root->lock);
    }
    free(packed.data);
    return status;
}

/* Leaves packed->data NULL if there is no such blob. */
static medea_status fetch(medea_store *store, medea_blob_key key, medea_bytes *packed,
                          medea_error *err)
{
    int code = bind_key(store, &store->read_blob,
                        "SELECT data FROM medea_blobs "
                        "WHERE run_id = ? AND kind = ? AND location = ? AND sequence = ?",
                        key);
    if (code == SQLITE_OK)
        code = sqlite3_step(store->read_blob);
    if (code == SQLITE_ROW) {
        const void *data = sqlite3_column_blob(store->read_blob, 0);
        packed->size = data ? (size_t)sqlite3_column_bytes(store->read_blob, 0) : 0;
        packed->data = malloc(packed->size + 1);
        if (packed->data && data)
            memcpy(packed->data, data, packed->size);
        code = packed->data ? SQLITE_DONE : SQLITE_NOMEM;
    }
    const medea_status status = code == SQLITE_DONE ? MEDEA_OK : medea_store_fail(store, code, err);
    sqlite3_reset(store->read_blob);
    if (store->is_guest) { /* or the host could not close its connection */
        sqlite3_finalize(store->read_blob);
        store->read_blob = NULL;
    }
    return status;
}

static medea_status unpack(medea_store *store, medea_blob_key key, const medea_bytes *packed,
                           medea_bytes *out, medea_error *err)
{
    const unsigned long long size = ZSTD_getFrameContentSize(packed->data, packed->size);
    if (size > MEDEA_BLOB_LIMIT_BYTES) /* as are zstd's codes for an error */
        return medea_blob_damaged(store, key, err);
    if (!medea_reserve(out->data, out->capacity, size + 1))
        return medea_fail_memory(err);
    const size_t unpacked = ZSTD_decompress(out->data, size, packed->data, packed->size);
    if (ZSTD_getErrorCode(unpacked) == ZSTD_error_memory_allocation)
        return medea_fail_memory(err);
    if (unpacked != size)
        return medea_blob_damaged(store, key, err);
    out->size = size;
    return MEDEA_OK;
}

medea_status medea_blob_read(medea_store *store, medea_blob_key key, medea_bytes *out,
                             medea_error *err)
{
    medea_bytes packed = {0};
    out->size = 0;
    pthread_mutex_lock(&store->root->lock);
    medea_status status = fetch(store->root, key, &packed, err);
    pthread_mutex_unlock(&store->root->lock);
    if (status == MEDEA_OK && packed.data)
        status = medea_parts_follow(store->root, key, &packed, err);
    if (status == MEDEA_OK && packed.data)
        status = unpack(store, key, &packed, out, err);
    free(packed.data);
    return status;
}
