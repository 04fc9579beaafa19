/* What a path says about a run: its name, its parameters and which repetition it is. */
#ifndef MEDEA_INGEST_NAMING_H
#define MEDEA_INGEST_NAMING_H
#include "base/run.h"

/** A file's name without its folders, its compression's suffix and its extension. */
const char *medea_file_stem(medea_pool *pool, const char *path);

/** The stem; or the folder's name for a folder, and for a file that its monitor always calls the
 * same; or "stdin". */
const char *medea_run_name(medea_pool *pool, const char *path, bool is_folder);

typedef struct {
    const char *name, *value;
    bool stated;  /* as name=value, not just as in p27 or 16proc */
    bool leading; /* from the first word, where digits may belong to a program's name */
} medea_name_fact;

typedef struct {
    medea_name_fact items[32]; /* further ones are ignored */
    size_t count;
    const char *repetition; /* or NULL */
} medea_name_facts;

/** Reads names such as lulesh.p27.s25.r1, epoch_16proc or ranks=8/policy=block. `pool` owns the
 * texts. */
void medea_name_facts_read(medea_pool *pool, const char *name, medea_name_facts *out);

#endif
