#include "plots/files.h"
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

medea_file_path medea_figure_path(const char *folder, const char *name, const char *ending)
{
    medea_file_path path;
    snprintf(path.text, sizeof path.text, "%s/%s.%s", folder, name, ending);
    return path;
}

void medea_figure_remove(const char *folder, const char *name, const char *picture_ending)
{
    unlink(medea_figure_path(folder, name, picture_ending).text);
    unlink(medea_figure_path(folder, name, "dat").text);
    unlink(medea_figure_path(folder, name, "gp").text);
}

void medea_figure_sharpen(const char *folder, const char *name)
{
    const medea_file_path path = medea_figure_path(folder, name, "svg");
    medea_text drawn = {0}, sharp = {0};
    const char *image = medea_file_load(path.text, SIZE_MAX, &drawn) && !drawn.failed
                            ? strstr(medea_text_string(&drawn), "<image ")
                            : NULL;
    if (image) {
        medea_text_add_bytes(&sharp, drawn.data, (size_t)(image - drawn.data));
        medea_text_add(&sharp, "<style>image { image-rendering: pixelated }</style>\n");
        medea_text_add(&sharp, image);
        (void)!medea_file_save(path.text, &sharp, NULL);
    }
    medea_text_release(&drawn);
    medea_text_release(&sharp);
}
