/* Writes the man page and the shells' completions into the current folder. */
#include "cli/manual/manual.h"
#include <stdbool.h>

static bool write_file(const char *path, void (*write)(FILE *stream))
{
    FILE *stream = fopen(path, "w");
    if (stream)
        write(stream);
    if (stream && fclose(stream) == 0)
        return true;
    perror(path);
    return false;
}

int main(void)
{
    return !(write_file("medea.1", medea_write_man_page) &&
             write_file("medea.bash", medea_write_bash_completion) &&
             write_file("_medea", medea_write_zsh_completion));
}
