/* Compressed, checksummed bytes that belong to a run, and go when it is removed.
 * Several threads may call these at once, while none uses the store in another way. */
#ifndef MEDEA_STORE_BLOBS_H
#define MEDEA_STORE_BLOBS_H
#include "store/store.h"

enum { MEDEA_BLOB_LIMIT_BYTES = 512 << 20 }; /* before compression */

typedef struct {
    int64_t run_id;
    const char *kind;  /* the store's own are "events", "layout", "clock" and "sketches" */
    uint32_t location; /* MEDEA_NONE: the whole run */
    uint32_t sequence;
} medea_blob_key;

/** A growing buffer. Starts as {0}; free `data`, which is aligned as by malloc. */
typedef struct {
    uint8_t *data;
    size_t size, capacity;
} medea_bytes;

/** Stores parts[0..count) end to end, replacing any blob of that key. Each part gets entropy
 * tables of its own, so unlike columns should be separate parts. Call it in a transaction. */
MEDEA_MUST_USE medea_status medea_blob_write(medea_store *store, medea_blob_key key,
                                             const medea_bytes *parts, size_t count,
                                             medea_error *err);

/** Reads a blob into `out`, reusing its memory. The size is 0 if there is no such blob. */
MEDEA_MUST_USE medea_status medea_blob_read(medea_store *store, medea_blob_key key,
                                            medea_bytes *out, medea_error *err);

/** The error for a blob that is missing or makes no sense. */
void medea_blob_explain_damage(const medea_store *store, medea_blob_key key, medea_error *err);
#define medea_blob_damaged(store, key, err)                                                        \
    (medea_blob_explain_damage(store, key, err), MEDEA_ERR_STORE)

#endif
