/* Parts: files beside a store, into which the ranks of a large import write their chunks side by
 * side. Such a chunk's blob holds only where it is. The files of one import are
 * STORE-parts/TOKEN/RANK, and a blob of the kind "parts" ties the token to its run. */
#ifndef MEDEA_STORE_PARTS_H
#define MEDEA_STORE_PARTS_H
#include "store/blobs.h"
#include <limits.h>
#include <stdio.h>

/** A blob's bytes, for a chunk in a part. To zstd it is a frame to be skipped. */
typedef struct {
    uint8_t bytes[32];
} medea_part_reference;

/** One rank's file. */
typedef struct {
    FILE *stream;
    uint64_t token, size;
    uint32_t rank;
    char path[PATH_MAX + 64];
} medea_part_file;

/** Makes the folder for the parts of a run. It goes again unless the transaction is committed. */
MEDEA_MUST_USE medea_status medea_parts_begin(medea_store *store, int64_t run_id, uint64_t *token,
                                              medea_error *err);

/** Creates a file in that folder. Only on success must it be closed. */
MEDEA_MUST_USE medea_status medea_part_open(const char *store_path, uint64_t token, uint32_t rank,
                                            medea_part_file *out, medea_error *err);

/** A failure shows on closing. */
medea_part_reference medea_part_append(medea_part_file *part, const void *chunk, size_t size);

/** Returns `status`, or else whether all is on the disk. */
MEDEA_MUST_USE medea_status medea_part_close(medea_part_file *part, medea_status status,
                                             medea_error *err);

/** If `packed`, the blob of `key`, is a reference, replaces it with the chunk. */
MEDEA_MUST_USE medea_status medea_parts_follow(const medea_store *store, medea_blob_key key,
                                               medea_bytes *packed, medea_error *err);

/** Call it before a run's blobs are deleted: its parts go once that is committed. */
MEDEA_MUST_USE medea_status medea_parts_give_up(medea_store *store, int64_t run_id,
                                                medea_error *err);

/** After a transaction, deletes the parts that it began or gave up and that no run has. */
void medea_parts_sweep(medea_store *store);

#endif
