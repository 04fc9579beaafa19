#include "base/draft.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static medea_status fail_to_write(const char *path, medea_error *err)
{
    return medea_fail(err, MEDEA_ERR_IO, "cannot write %s: %s", path, strerror(errno));
}

medea_status medea_draft_open(medea_draft *draft, const char *path, medea_error *err)
{
    struct stat found;
    *draft = (medea_draft){.path = path};
    if (stat(path, &found) == 0 && !S_ISREG(found.st_mode)) {
        draft->stream = fopen(path, "w");
    } else {
        if (!realpath(path, draft->target))
            snprintf(draft->target, sizeof draft->target, "%s", path);
        snprintf(draft->part, sizeof draft->part, "%s.%ld.part", draft->target, (long)getpid());
        draft->stream = fopen(draft->part, "wx");
    }
    return draft->stream ? MEDEA_OK : fail_to_write(path, err);
}

medea_status medea_draft_close(medea_draft *draft, medea_status status, medea_error *err)
{
    const bool written = !ferror(draft->stream), closed = fclose(draft->stream) == 0;
    if (status == MEDEA_OK &&
        (!written || !closed || (*draft->part && rename(draft->part, draft->target) != 0)))
        status = fail_to_write(draft->path, err);
    if (status != MEDEA_OK && *draft->part)
        unlink(draft->part);
    draft->stream = NULL;
    return status;
}

medea_status medea_file_save(const char *path, const medea_text *text, medea_error *err)
{
    if (text->failed)
        return medea_fail_memory(err);
    medea_draft draft;
    const medea_status status = medea_draft_open(&draft, path, err);
    if (status != MEDEA_OK)
        return status;
    fwrite(medea_text_string(text), 1, text->length, draft.stream);
    return medea_draft_close(&draft, MEDEA_OK, err);
}

bool medea_file_load(const char *path, size_t limit, medea_text *out)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    char block[4096];
    for (size_t got, total = 0; total < limit && (got = fread(block, 1, sizeof block, file)) > 0;
         total += got)
        medea_text_add_bytes(out, block, got);
    const bool read = !ferror(file);
    fclose(file);
    return read;
}

medea_status medea_file_text(const char *path, size_t most_mebibytes, medea_text *out,
                             medea_error *err)
{
    if (!medea_file_load(path, (most_mebibytes << 20) + 1, out))
        return medea_fail(err, MEDEA_ERR_IO, "%s", strerror(errno));
    medea_text_add(out, "");
    if (out->failed)
        return medea_fail_memory(err);
    if (out->length > most_mebibytes << 20 || strlen(out->data) < out->length)
        return medea_fail(err, MEDEA_ERR_DATA, "such a file is UTF-8 text of at most %zu MiB",
                          most_mebibytes);
    const size_t mark = medea_bom_length(out->data, out->length);
    out->length -= mark;
    memmove(out->data, out->data + mark, out->length + 1);
    return MEDEA_OK;
}

medea_status medea_folder_make(const char *path, medea_error *err)
{
    char above[PATH_MAX + 1];
    snprintf(above, sizeof above, "%s", path);
    for (char *at = above; *at && (at = strchr(at + 1, '/')) != NULL; *at = '/') {
        *at = '\0';
        mkdir(above, 0777); /* if this matters, the last one fails too */
    }
    struct stat found;
    if (mkdir(path, 0777) == 0)
        return MEDEA_OK;
    const int cause = errno;
    if (stat(path, &found) == 0 && S_ISDIR(found.st_mode))
        return MEDEA_OK;
    return medea_fail(err, MEDEA_ERR_IO, "cannot make the folder %s: %s", path,
                      cause == EEXIST ? "a file has that name" : strerror(cause));
}

const char *medea_temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

bool medea_same_file(const char *first, const char *second)
{
    struct stat a, b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && S_ISREG(a.st_mode) &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}
