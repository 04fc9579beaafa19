#include "base/text.h"
#include "study/export.h"
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

static ssize_t write_packed(void *file, const char *bytes, size_t length)
{
    return (ssize_t)gzfwrite(bytes, 1, length, file);
}

static int close_packed(void *file)
{
    return gzclose(file) == Z_OK ? 0 : EOF;
}

static FILE *open_packed(const char *path, const char *mode)
{
    gzFile file = gzopen(path, mode);
    FILE *stream =
        file ? fopencookie(file, "w",
                           (cookie_io_functions_t){.write = write_packed, .close = close_packed})
             : NULL;
    if (file && !stream)
        gzclose(file);
    return stream;
}

medea_status medea_output_open(const char *path, medea_output *out, medea_error *err)
{
    *out = (medea_output){.path = path};
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    if (!exists || S_ISREG(old.st_mode)) {
        char resolved[PATH_MAX]; /* a link stays a link */
        out->target = medea_pool_text(&out->pool, realpath(path, resolved) ? resolved : path);
        out->draft = medea_pool_format(&out->pool, "%s.%ld.part", out->target, (long)getpid());
    }
    if (out->pool.failed)
        return medea_fail_memory(err);
    if (!exists || access(path, W_OK) == 0)
        out->stream = (medea_ends_with(path, ".gz") ? open_packed : fopen)(
            out->draft ? out->draft : path, out->draft ? "wx" : "w");
    if (!out->stream)
        return medea_fail(err, MEDEA_ERR_IO, "cannot write %s: %s", path, strerror(errno));
    if (exists && out->draft)
        chmod(out->draft, old.st_mode & 0777);
    return MEDEA_OK;
}

medea_status medea_output_close(medea_output *output, medea_status status, medea_error *err)
{
    if (output->stream) {
        const bool is_written = !ferror(output->stream);
        const bool is_closed = fclose(output->stream) == 0;
        if (status == MEDEA_OK && (!is_written || !is_closed ||
                                   (output->draft && rename(output->draft, output->target) != 0)))
            status =
                medea_fail(err, MEDEA_ERR_IO, "cannot write %s: %s", output->path, strerror(errno));
        if (status != MEDEA_OK && output->draft)
            unlink(output->draft);
    }
    medea_pool_release(&output->pool);
    *output = (medea_output){0};
    return status;
}
