/* The text files that the build puts into the program, by their path from the project's root:
 * .sql under store/; .pattern and .rules under trace/; .css, .js and .gp under plots/. */
#ifndef MEDEA_BASE_EMBEDDED_H
#define MEDEA_BASE_EMBEDDED_H

typedef struct {
    const char *path, *text;
} medea_embedded_file;

/** In order of path within each kind; the last has a NULL path. */
extern const medea_embedded_file medea_embedded_files[];

/** The text of the file at `path`, which must be one of them. */
const char *medea_embedded(const char *path);

#endif
