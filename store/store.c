/* Connections: opening and hardening them, their errors and their transactions. */
#include "base/draft.h"
#include "base/progress.h"
#include "store/internal.h"
#include "store/parts.h"
#include "store/shared_run.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BUSY_PAUSE_MS = 20, BUSY_LIMIT_SECONDS = 60, STEPS_BETWEEN_CHECKS = 100000 };

static medea_status fail_on_file(medea_store *store, int code, medea_error *err)
{
    const int cause = sqlite3_system_errno(store->db);
    /* SQLite keeps no cause for a write that fails in a commit. */
    const bool unexplained = !cause && sqlite3_extended_errcode(store->db) == SQLITE_IOERR_WRITE;
    if (code == SQLITE_FULL || cause == ENOSPC || cause == EDQUOT || cause == EFBIG || unexplained)
        return medea_fail(
            err, MEDEA_ERR_IO,
            "cannot write %s: the disk is full%s, or a quota or file size limit is reached",
            store->path, unexplained ? " or faulty" : "");
    return medea_fail(err, MEDEA_ERR_IO, "cannot %s %s: %s",
                      code == SQLITE_CANTOPEN ? "open" : "read or write", store->path,
                      cause ? strerror(cause) : sqlite3_errstr(code));
}

static bool lacks_locks(const medea_store *store, int code)
{
    const int detail = sqlite3_extended_errcode(store->db);
    return code == SQLITE_BUSY ? store->lacks_locks
                               : code == SQLITE_IOERR && (detail == SQLITE_IOERR_LOCK ||
                                                          detail == SQLITE_IOERR_RDLOCK ||
                                                          detail == SQLITE_IOERR_CHECKRESERVEDLOCK);
}

/* SQLite itself rolls everything back after some errors, such as a full disk. */
static medea_status check_not_lost(const medea_store *store, medea_error *err)
{
    if (store->depth > 0 && sqlite3_get_autocommit(store->db))
        return medea_fail(err, MEDEA_ERR_STORE, "an earlier error undid the changes to %s",
                          store->path);
    return MEDEA_OK;
}

medea_status medea_store_fail(medea_store *store, int code, medea_error *err)
{
    const char *message = sqlite3_errmsg(store->db);
    const medea_status passed_on = store->callback_status;
    store->callback_status = MEDEA_OK;
    if (passed_on != MEDEA_OK)
        return medea_fail(err, passed_on, "%s", message);
    if (code == SQLITE_INTERRUPT || (code == SQLITE_BUSY && medea_interrupted()))
        return medea_fail(err, MEDEA_ERR_INTERRUPTED, "interrupted");
    if (code == SQLITE_CONSTRAINT && check_not_lost(store, err) != MEDEA_OK)
        return MEDEA_ERR_STORE;
    if (lacks_locks(store, code))
        return medea_fail(err, MEDEA_ERR_IO,
                          "cannot use %s: its file system has no working locks (Lustre needs the "
                          "mount option flock, NFS its lock service); keep the store on another, "
                          "such as a local disk",
                          store->path);
    switch (code) {
    case SQLITE_NOMEM:
        return medea_fail_memory(err);
    case SQLITE_FULL:
    case SQLITE_IOERR:
    case SQLITE_CANTOPEN:
        return fail_on_file(store, code, err);
    case SQLITE_READONLY:
        if (sqlite3_extended_errcode(store->db) == SQLITE_READONLY_DBMOVED)
            return medea_fail(err, MEDEA_ERR_IO, "%s was moved or deleted meanwhile; try again",
                              store->path);
        store->read_only_seen = true;
        return medea_fail(err, MEDEA_ERR_IO, "cannot change %s: it or its folder is read-only",
                          store->path);
    case SQLITE_BUSY:
        return medea_fail(err, MEDEA_ERR_STORE, "%s is locked by another program; try again later",
                          store->path);
    case SQLITE_NOTADB:
        return medea_fail(err, MEDEA_ERR_STORE, "%s is not a medea store: it is no SQLite database",
                          store->path);
    case SQLITE_CORRUPT:
        return medea_fail(err, MEDEA_ERR_STORE, "%s is damaged: %s", store->path, message);
    case SQLITE_AUTH:
        return medea_fail(err, MEDEA_ERR_STORE, "%s", store->refusal.message);
    default:
        return medea_fail(err, MEDEA_ERR_STORE, "%s", message);
    }
}

static int keep_waiting(void *store, int tries)
{
    /* SQLite takes NFS's "no locks available" for a lock that someone else holds. */
    ((medea_store *)store)->lacks_locks = errno == ENOLCK;
    if (errno == ENOLCK || tries * BUSY_PAUSE_MS >= BUSY_LIMIT_SECONDS * 1000 ||
        medea_progress("waiting for another program to release the store", -1, NULL) != MEDEA_OK)
        return 0;
    sqlite3_sleep(BUSY_PAUSE_MS);
    return 1;
}

static int should_stop(void *unused)
{
    (void)unused;
    return medea_interrupted();
}

/* Once an error has undone a transaction, SQLite would commit each further statement alone. */
static int forbids_commit(void *store)
{
    return ((const medea_store *)store)->depth > 0;
}

/* A store may come from a stranger, and a misspelt "column" must not become a string. */
static void harden(medea_store *store)
{
    static const int switched_off[] = {SQLITE_DBCONFIG_TRUSTED_SCHEMA,
                                       SQLITE_DBCONFIG_ENABLE_TRIGGER,
                                       SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER,
                                       SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION,
                                       SQLITE_DBCONFIG_DQS_DML,
                                       SQLITE_DBCONFIG_DQS_DDL};
    for (size_t i = 0; i < MEDEA_COUNT(switched_off); i++)
        sqlite3_db_config(store->db, switched_off[i], 0, NULL);
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_drop_modules(store->db, (const char *[]){"json_each", "json_tree", NULL});
    sqlite3_set_authorizer(store->db, medea_guard_authorize, store);
    sqlite3_progress_handler(store->db, STEPS_BETWEEN_CHECKS, should_stop, NULL);
    sqlite3_busy_handler(store->db, keep_waiting, store);
    sqlite3_commit_hook(store->db, forbids_commit, store);
}

static medea_store *create_store(const char *path)
{
    medea_store *store = calloc(1, sizeof *store);
    if (!store)
        return NULL;
    store->root = store;
    store->path = medea_pool_text(&store->pool, path);
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&store->lock, &attributes);
    pthread_mutexattr_destroy(&attributes);
    return store;
}

void medea_store_on_new_trace(medea_store *store, medea_trace_hooks hooks)
{
    store->on_new_trace = hooks;
}

const medea_store *medea_store_root(const medea_store *store)
{
    return store->root;
}

static medea_status connect(medea_store *store, const char *file, int flags, medea_error *err)
{
    if (store->pool.failed)
        return medea_fail_memory(err);
    flags |= flags & SQLITE_OPEN_READONLY ? 0 : SQLITE_OPEN_READWRITE;
    const int code = sqlite3_open_v2(file, &store->db, flags | SQLITE_OPEN_NOMUTEX, NULL);
    if (code != SQLITE_OK)
        return medea_store_fail(store, code, err);
    harden(store);
    return medea_functions_register(store, err);
}

static medea_status connect_to_file(medea_store *store, bool may_create, medea_error *err)
{
    if (store->pool.failed)
        return medea_fail_memory(err);
    struct stat facts;
    const bool exists = stat(store->path, &facts) == 0;
    if (!exists && (errno != ENOENT || !may_create))
        return medea_fail(err, MEDEA_ERR_IO, "cannot open the store %s: %s", store->path,
                          strerror(errno));
    if (exists && !S_ISREG(facts.st_mode))
        return medea_fail(err, MEDEA_ERR_IO, "%s is not a medea store: it is %s", store->path,
                          S_ISDIR(facts.st_mode) ? "a folder" : "not a regular file");
    /* With "./" in front, SQLite takes names such as ":memory:" and "file:x" literally. */
    const char *file =
        medea_pool_format(&store->pool, "%s%s", store->path[0] == '/' ? "" : "./", store->path);
    const medea_status status = connect(store, file, may_create ? SQLITE_OPEN_CREATE : 0, err);
    store->created = !exists && status == MEDEA_OK;
    return status;
}

static medea_status reconnect(medea_store *store, const char *file, int flags, medea_error *err)
{
    sqlite3_close_v2(store->db);
    store->db = NULL;
    return connect(store, file, flags, err);
}

/* A read-only store of an older format is read through an upgraded copy, which is read-only too. */
static medea_status connect_to_upgraded_copy(medea_store *store, medea_error *err)
{
    const char *path = store->path;
    char *copy =
        (char *)medea_pool_format(&store->pool, "%s/medea-XXXXXX", medea_temporary_folder());
    const int descriptor = store->pool.failed ? -1 : mkstemp(copy);
    if (descriptor < 0)
        return medea_fail(err, MEDEA_ERR_IO,
                          "%s is read-only and of an older format, and its copy %s cannot be "
                          "made: %s; set TMPDIR",
                          path, copy, strerror(errno));
    close(descriptor);
    store->path = medea_pool_format(&store->pool, "%s, the temporary copy of %s", copy, path);
    medea_status status =
        medea_store_scriptf(store, err, "VACUUM INTO '%s%q'", *copy == '/' ? "" : "./", copy);
    if (status == MEDEA_OK)
        status = reconnect(store, copy, 0, err);
    if (status == MEDEA_OK)
        status = medea_schema_prepare(store, false, err);
    if (status == MEDEA_OK)
        status = reconnect(store, copy, SQLITE_OPEN_READONLY, err);
    unlink(copy);
    store->path = path;
    return status;
}

medea_status medea_store_open(const char *path, medea_store_mode mode, medea_store **out,
                              medea_error *err)
{
    const bool temporary = mode == MEDEA_STORE_TEMPORARY;
    medea_store *store = create_store(temporary ? "the temporary store" : path);
    if (!store)
        return medea_fail_memory(err);
    medea_status status = temporary ? connect(store, "", SQLITE_OPEN_CREATE, err)
                                    : connect_to_file(store, mode == MEDEA_STORE_CREATE, err);
    if (status == MEDEA_OK)
        status = medea_schema_prepare(store, mode != MEDEA_STORE_EXISTING, err);
    if (status != MEDEA_OK && store->is_outdated && store->read_only_seen)
        status = connect_to_upgraded_copy(store, err);
    if (status == MEDEA_OK)
        status = medea_store_script(store, "PRAGMA cache_size = -16384; PRAGMA secure_delete = OFF",
                                    err);
    store->committed = false; /* the schema alone does not count */
    if (status == MEDEA_OK)
        *out = store;
    else
        medea_store_close(store);
    return status;
}

medea_status medea_store_open_reader(medea_store *store, medea_store **out, medea_error *err)
{
    medea_store *reader = create_store(store->path);
    if (!reader)
        return medea_fail_memory(err);
    reader->root = store->root;
    const medea_status status = connect(reader, ":memory:", 0, err);
    if (status == MEDEA_OK)
        *out = reader;
    else
        medea_store_close(reader);
    return status;
}

medea_status medea_store_join(sqlite3 *db, medea_store **out, medea_error *err)
{
    const char *path = sqlite3_db_filename(db, "main");
    medea_store *store = create_store(path && *path ? path : "the open database");
    if (!store)
        return medea_fail_memory(err);
    store->db = db;
    store->is_guest = true;
    const medea_status status = medea_schema_prepare(store, false, err);
    if (status == MEDEA_OK)
        *out = store;
    else
        medea_store_close(store);
    return status;
}

/* Another process may have stored something since the file was made, so look under the lock. */
static void remove_if_unused(medea_store *store)
{
    struct stat facts;
    if (stat(store->path, &facts) == 0 && facts.st_size == 0) {
        unlink(store->path);
        return;
    }
    sqlite3_busy_handler(store->db, NULL, NULL);
    if (!sqlite3_get_autocommit(store->db))
        sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
    int64_t objects = 0, used = 0;
    medea_status status = medea_store_script(store, "BEGIN IMMEDIATE", NULL);
    if (status == MEDEA_OK)
        status = medea_store_integer(store, &objects, NULL, "SELECT count(*) FROM sqlite_schema");
    if (status == MEDEA_OK && objects > 0)
        status = medea_store_integer(
            store, &used, NULL,
            "SELECT EXISTS (SELECT * FROM medea_runs) OR EXISTS (SELECT * FROM sqlite_schema "
            "WHERE type = 'table' AND name NOT GLOB 'medea_*' AND name NOT GLOB 'sqlite_*')");
    if (status == MEDEA_OK && !used)
        unlink(store->path);
}

medea_status medea_store_spare_memory(medea_store *store, medea_error *err)
{
    return medea_store_script(store, "PRAGMA cache_size = -2048", err);
}

void medea_store_close(medea_store *store)
{
    if (!store)
        return;
    sqlite3_finalize(store->read_blob);
    sqlite3_finalize(store->write_blob);
    if (store->created && !store->committed)
        remove_if_unused(store);
    if (!store->is_guest)
        sqlite3_close_v2(store->db);
    if (store->root == store)
        medea_shared_runs_forget(store);
    pthread_mutex_destroy(&store->lock);
    medea_names_release(&store->virtual_tables);
    medea_names_release(&store->kept_tables);
    medea_map_release(&store->doubted_parts);
    medea_pool_release(&store->pool);
    free(store);
}

medea_status medea_store_begin(medea_store *store, medea_error *err)
{
    medea_status status = check_not_lost(store, err);
    if (status == MEDEA_OK)
        status =
            medea_store_script(store, store->depth ? "SAVEPOINT nested" : "BEGIN IMMEDIATE", err);
    store->depth += status == MEDEA_OK;
    return status;
}

medea_status medea_store_end(medea_store *store, medea_status status, medea_error *err)
{
    if (status == MEDEA_OK)
        status = check_not_lost(store, err);
    const bool nested = --store->depth > 0;
    if (status == MEDEA_OK)
        status = medea_store_script(store, nested ? "RELEASE nested" : "COMMIT", err);
    if (status == MEDEA_OK) {
        store->committed |= !nested;
    } else {
        sqlite3_exec(store->db, nested ? "ROLLBACK TO nested; RELEASE nested" : "ROLLBACK", NULL,
                     NULL, NULL);
        /* After a failed write, the journal is only played back by the next read. */
        sqlite3_exec(store->db, "PRAGMA user_version", NULL, NULL, NULL);
        medea_shared_runs_forget(store);
    }
    if (!nested)
        medea_parts_sweep(store);
    return status;
}
