/* A compiler's command line, as far as the instrumenter has to understand it. */
#ifndef MEDEA_CC_ARGUMENTS_H
#define MEDEA_CC_ARGUMENTS_H
#include <stdbool.h>
#include <stddef.h>

/** Starts as {0}. Borrows its words, and ends in a NULL once it has one. */
typedef struct {
    const char **items;
    size_t count;
} medea_words;

void medea_words_add(medea_words *words, const char *word);

typedef enum {
    MEDEA_WORD_COMMON,     /* the compiler, and options for any of its steps */
    MEDEA_WORD_RESULT,     /* -o, -c, -S and -x: what is made from what */
    MEDEA_WORD_FIRST_ONLY, /* dependency files and the like, which the user's own source gives */
    MEDEA_WORD_C_SOURCE,
    MEDEA_WORD_HOOKED_SOURCE, /* C++ and Fortran */
    MEDEA_WORD_OTHER_INPUT
} medea_word_kind;

typedef struct {
    const char *text;
    medea_word_kind kind;
    const char *language; /* of an input, by -x; else "none" */
} medea_word;

bool medea_word_is_cxx(const medea_word *word);

typedef struct {
    medea_word *words;
    size_t count, compiler_words, c_sources, hooked_sources;
    const char *output, *standard; /* NULL if not given */
    const char *suffix;            /* "o" or "s", or NULL if the command links */
    bool makes_code;               /* and in a file */
    bool has_own_hooks;
} medea_arguments;

/** The compiler is the first of `given` if that is a program, else $MEDEA_CC, else cc. Under the
 * names medea-c++ and medea-fc, the last two are those of C++ and Fortran. */
medea_arguments medea_arguments_read(char **given);

/** The words of those kinds whose bits are set in `kinds`. */
medea_words medea_arguments_select(const medea_arguments *arguments, unsigned kinds);

/** The whole path of the file that the command has made from `source`, to be freed. */
char *medea_arguments_output(const medea_arguments *arguments, const char *source);

#endif
