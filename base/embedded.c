#include "base/embedded.h"
#include <assert.h>
#include <string.h>

const char *medea_embedded(const char *path)
{
    const medea_embedded_file *file = medea_embedded_files;
    while (file->path && strcmp(file->path, path) != 0)
        file++;
    assert(file->path);
    return file->text;
}
