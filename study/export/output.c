#include "base/text.h"
#include "study/export.h"
#include <errno.h>
#include <string.h>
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

/* A stream that compresses into `plain`'s file, or NULL. */
static FILE *open_packed(FILE *plain)
{
    const cookie_io_functions_t functions = {.write = write_packed, .close = close_packed};
    const int descriptor = dup(fileno(plain));
    gzFile file = gzdopen(descriptor, "w");
    FILE *stream = file ? fopencookie(file, "w", functions) : NULL;
    if (!file)
        close(descriptor);
    else if (!stream)
        gzclose(file);
    return stream;
}

medea_status medea_output_open(medea_output *output, const char *path, medea_error *err)
{
    const medea_status status = medea_draft_open(&output->draft, path, err);
    if (status != MEDEA_OK)
        return status;
    FILE *plain = output->draft.stream;
    output->stream = medea_ends_with(path, ".gz") ? open_packed(plain) : plain;
    return output->stream ? MEDEA_OK
                          : medea_draft_close(&output->draft, medea_fail_memory(err), err);
}

medea_status medea_output_close(medea_output *output, medea_status status, medea_error *err)
{
    if (output->stream != output->draft.stream) {
        const bool is_written = !ferror(output->stream), is_closed = fclose(output->stream) == 0;
        if (status == MEDEA_OK && (!is_written || !is_closed))
            status = medea_fail(err, MEDEA_ERR_IO, "cannot write %s: %s", output->draft.path,
                                strerror(errno));
    }
    return medea_draft_close(&output->draft, status, err);
}
