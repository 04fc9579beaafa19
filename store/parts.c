#include "store/parts.h"
#include "store/internal.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

/* A reference, in little-endian order: a skippable frame's magic number and length, then these. */
enum { MAGIC = 0x184D2A50, TOKEN_AT = 8, OFFSET_AT = 16, SIZE_AT = 24, RANK_AT = 28 };

static void put_number(uint8_t *bytes, size_t size, uint64_t number)
{
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(number >> 8 * i);
}

static uint64_t get_number(const uint8_t *bytes, size_t size)
{
    uint64_t number = 0;
    for (size_t i = 0; i < size; i++)
        number |= (uint64_t)bytes[i] << 8 * i;
    return number;
}

typedef struct {
    char text[PATH_MAX + 32];
} folder_path;

static const char *file_of(const medea_store *store)
{
    const char *path = sqlite3_db_filename(store->db, "main");
    return path ? path : "";
}

static folder_path folder_of_all(const char *store_path)
{
    folder_path path;
    snprintf(path.text, sizeof path.text, "%s-parts", store_path);
    return path;
}

static folder_path folder_of(const char *store_path, uint64_t token)
{
    folder_path path;
    snprintf(path.text, sizeof path.text, "%s-parts/%016" PRIx64, store_path, token);
    return path;
}

static medea_blob_key token_key(int64_t run_id)
{
    return (medea_blob_key){run_id, "parts", MEDEA_NONE, 0};
}

static medea_status doubt(medea_store *store, int64_t run_id, uint64_t token, medea_error *err)
{
    return medea_map_insert(&store->doubted_parts, token, (uint64_t)run_id)
               ? MEDEA_OK
               : medea_fail_memory(err);
}

medea_status medea_parts_begin(medea_store *store, int64_t run_id, uint64_t *token,
                               medea_error *err)
{
    uint8_t bytes[sizeof *token];
    if (getentropy(bytes, sizeof bytes) != 0)
        return medea_fail(err, MEDEA_ERR_IO, "cannot choose a folder's name: %s", strerror(errno));
    *token = get_number(bytes, sizeof bytes);
    const medea_status status = doubt(store, run_id, *token, err);
    if (status != MEDEA_OK)
        return status;
    const folder_path all = folder_of_all(file_of(store)), own = folder_of(file_of(store), *token);
    if ((mkdir(all.text, 0777) != 0 && errno != EEXIST) || mkdir(own.text, 0777) != 0)
        return medea_fail(err, MEDEA_ERR_IO, "cannot create %s: %s", own.text, strerror(errno));
    return medea_blob_write(store, token_key(run_id),
                            &(medea_bytes){.data = bytes, .size = sizeof bytes}, 1, err);
}

medea_status medea_part_open(const char *store_path, uint64_t token, uint32_t rank,
                             medea_part_file *out, medea_error *err)
{
    *out = (medea_part_file){.token = token, .rank = rank};
    const folder_path folder = folder_of(store_path, token);
    snprintf(out->path, sizeof out->path, "%s/%" PRIu32, folder.text, rank);
    out->stream = fopen(out->path, "wxe");
    return out->stream ? MEDEA_OK
                       : medea_fail(err, MEDEA_ERR_IO,
                                    "cannot create %s: %s; all ranks must see the store's folder",
                                    out->path, strerror(errno));
}

medea_part_reference medea_part_append(medea_part_file *part, const void *chunk, size_t size)
{
    medea_part_reference reference;
    put_number(reference.bytes, 4, MAGIC);
    put_number(reference.bytes + 4, 4, sizeof reference.bytes - TOKEN_AT);
    put_number(reference.bytes + TOKEN_AT, 8, part->token);
    put_number(reference.bytes + OFFSET_AT, 8, part->size);
    put_number(reference.bytes + SIZE_AT, 4, size);
    put_number(reference.bytes + RANK_AT, 4, part->rank);
    part->size += fwrite(chunk, 1, size, part->stream);
    return reference;
}

medea_status medea_part_close(medea_part_file *part, medea_status status, medea_error *err)
{
    bool is_written =
        fflush(part->stream) == 0 && !ferror(part->stream) && fsync(fileno(part->stream)) == 0;
    is_written &= fclose(part->stream) == 0;
    if (status == MEDEA_OK && !is_written)
        return medea_fail(err, MEDEA_ERR_IO, "cannot write %s: %s", part->path, strerror(errno));
    return status;
}

medea_status medea_parts_follow(const medea_store *store, medea_blob_key key, medea_bytes *packed,
                                medea_error *err)
{
    if (packed->size != sizeof(medea_part_reference) || get_number(packed->data, 4) != MAGIC)
        return MEDEA_OK;
    const uint64_t offset = get_number(packed->data + OFFSET_AT, 8),
                   size = get_number(packed->data + SIZE_AT, 4);
    const folder_path folder = folder_of(file_of(store), get_number(packed->data + TOKEN_AT, 8));
    char path[sizeof folder.text + 16];
    snprintf(path, sizeof path, "%s/%" PRIu64, folder.text, get_number(packed->data + RANK_AT, 4));
    if (size > MEDEA_BLOB_LIMIT_BYTES || offset > INT64_MAX)
        return medea_blob_damaged(store, key, err);
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return medea_fail(err, MEDEA_ERR_IO,
                          "cannot open %s, where %s keeps events: %s; a store and its folder of "
                          "parts must be moved together",
                          path, store->path, strerror(errno));
    free(packed->data);
    *packed = (medea_bytes){.data = malloc(size + 1), .size = size};
    const bool is_whole =
        packed->data && pread(file, packed->data, size, (off_t)offset) == (ssize_t)size;
    close(file);
    if (!packed->data)
        return medea_fail_memory(err);
    return is_whole ? MEDEA_OK : medea_blob_damaged(store, key, err);
}

/* Leaves `*token` 0 if the run has no parts. */
static medea_status read_token(medea_store *store, int64_t run_id, uint64_t *token,
                               medea_error *err)
{
    medea_bytes bytes = {0};
    const medea_status status = medea_blob_read(store, token_key(run_id), &bytes, err);
    *token =
        status == MEDEA_OK && bytes.size == sizeof *token ? get_number(bytes.data, bytes.size) : 0;
    free(bytes.data);
    return status;
}

/* A damaged run must still be removable, so a token that cannot be read is passed over. */
medea_status medea_parts_give_up(medea_store *store, int64_t run_id, medea_error *err)
{
    uint64_t token;
    const medea_status status = read_token(store, run_id, &token, err);
    if (status == MEDEA_ERR_NOMEM)
        return status;
    return token ? doubt(store, run_id, token, err) : MEDEA_OK;
}

/* Only files that are named by a rank go, and no link is followed to them. */
static void delete_parts(const char *store_path, uint64_t token)
{
    const folder_path path = folder_of(store_path, token), all = folder_of_all(store_path);
    const int descriptor = open(path.text, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *folder = descriptor < 0 ? NULL : fdopendir(descriptor);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (entry->d_name[strspn(entry->d_name, "0123456789")] == '\0')
            unlinkat(descriptor, entry->d_name, 0);
    if (folder)
        closedir(folder);
    else if (descriptor >= 0)
        close(descriptor);
    rmdir(path.text);
    rmdir(all.text);
}

void medea_parts_sweep(medea_store *store)
{
    const medea_map *doubted = &store->doubted_parts;
    for (size_t i = 0; i < doubted->capacity; i++) {
        uint64_t token;
        if (doubted->slots[i].used &&
            read_token(store, (int64_t)doubted->slots[i].value, &token, NULL) == MEDEA_OK &&
            token != doubted->slots[i].key)
            delete_parts(file_of(store), doubted->slots[i].key);
    }
    medea_map_release(&store->doubted_parts);
}
