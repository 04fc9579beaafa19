#include "record/cc/arguments.h"
#include "record/support/support.h"
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

void medea_words_add(medea_words *words, const char *word)
{
    if (words->count == 0)
        words->items = medea_make_room(NULL, 0, sizeof *words->items);
    words->items[words->count++] = word;
    words->items = medea_make_room(words->items, words->count, sizeof *words->items);
}

/* `patterns` stand between bars. */
static bool is_any(const char *text, const char *patterns)
{
    char *choice = medea_text("@(%s)", patterns);
    const bool matches = fnmatch(choice, text, FNM_EXTMATCH) == 0;
    free(choice);
    return matches;
}

#define WITH_VALUE                                                                                 \
    "-[oxDUILlBuTezAJ]|-M[FTQJ]|-include|-imacros|-i@(system|dirafter|quote|prefix|sysroot)|"      \
    "-iwithprefix*|-imultilib|-X@(linker|assembler|preprocessor|clang)|--param|-aux-info|"         \
    "-dump@(base|dir|base-ext)|-target|-mllvm|--sysroot|-specs|-wrapper|--output|"                 \
    "-fintrinsic-modules-path"
#define FIRST_ONLY                                                                                 \
    "-MD|-MMD|-M[PG]|-M[FTQJ]*|-Wp,-M*|-P|-C|-CC|-v|-H|-pedantic*|-Werror*|-save-temps*|"          \
    "-fdirectives-only"
#define WITHOUT_CODE "-E|-M|-MM|-fsyntax-only|-###|--version|--help*|-"

static medea_word_kind kind_of_input(const char *name, const char *language)
{
    const bool by_name = strcmp(language, "none") == 0;
    if (by_name ? is_any(name, "*.c") : strcmp(language, "c") == 0)
        return MEDEA_WORD_C_SOURCE;
    if (by_name
            ? is_any(name, "*.@(cc|cp|cpp|CPP|cxx|c++|C|[fF]|[fF]@(77|90|95|03|08)|for|FOR|ftn)")
            : is_any(language, "c++|f77*|f95*"))
        return MEDEA_WORD_HOOKED_SOURCE;
    return MEDEA_WORD_OTHER_INPUT;
}

bool medea_word_is_cxx(const medea_word *word)
{
    return word->kind == MEDEA_WORD_HOOKED_SOURCE &&
           (strcmp(word->language, "none") == 0 ? is_any(word->text, "*.[cC]*([a-zA-Z+])")
                                                : strcmp(word->language, "c++") == 0);
}

/* CMake's launchers are given the compiler first. It is what does not look like an input. */
static bool names_compiler(char *const *given)
{
    return given[0] && !is_any(given[0], "[-@]*|*.@(o|obj|lo|a|so|so.*|[sShi]|ii|hpp|ld)") &&
           kind_of_input(given[0], "none") == MEDEA_WORD_OTHER_INPUT;
}

static void add(medea_arguments *arguments, const char *text, medea_word_kind kind,
                const char *language)
{
    *MEDEA_APPEND(arguments->words, arguments->count) = (medea_word){text, kind, language};
    arguments->c_sources += kind == MEDEA_WORD_C_SOURCE;
    arguments->hooked_sources += kind == MEDEA_WORD_HOOKED_SOURCE;
}

typedef struct {
    const char *wrapper, *variable, *compiler;
} language_default;

/* The wrapper's own name tells which language it stands for. */
static const language_default *default_of_wrapper(void)
{
    static const language_default defaults[] = {{"medea-cc", "MEDEA_CC", "cc"},
                                                {"medea-c++", "MEDEA_CXX", "c++"},
                                                {"medea-fc", "MEDEA_FC", "gfortran"}};
    for (size_t i = 1; i < sizeof defaults / sizeof *defaults; i++)
        if (strcmp(program_invocation_short_name, defaults[i].wrapper) == 0)
            return &defaults[i];
    return &defaults[0];
}

/* Returns how many of the given words it took, as for `ccache gcc`. */
static size_t add_compiler(medea_arguments *arguments, char *const *given)
{
    static char *chosen;
    size_t taken = 0;
    for (; names_compiler(given + taken); taken++)
        add(arguments, given[taken], MEDEA_WORD_COMMON, NULL);
    const char *variable = taken == 0 ? getenv(default_of_wrapper()->variable) : NULL;
    char *rest = chosen = medea_text("%s", variable ? variable : "");
    for (const char *word; (word = strsep(&rest, " \t"));)
        if (word[0])
            add(arguments, word, MEDEA_WORD_COMMON, NULL);
    if (arguments->count == 0)
        add(arguments, default_of_wrapper()->compiler, MEDEA_WORD_COMMON, NULL);
    return taken;
}

/* `value` is the next word, if the option takes it. */
static medea_word_kind read_option(medea_arguments *arguments, const char *option,
                                   const char *value, const char **language)
{
    arguments->makes_code &= !is_any(option, WITHOUT_CODE);
    arguments->has_own_hooks |= is_any(option, "-finstrument-functions?(-after-inlining)");
    if (is_any(option, "-std=*"))
        arguments->standard = option + strlen("-std=");
    else if (strcmp(option, "-ansi") == 0)
        arguments->standard = "c89";
    else if (is_any(option, "-x*"))
        *language = value ? value : option + 2;
    else if (is_any(option, "-o*|--output"))
        arguments->output = value ? value : option + 2;
    else if (strcmp(option, "-S") == 0 || (strcmp(option, "-c") == 0 && !arguments->suffix))
        arguments->suffix = option[1] == 'S' ? "s" : "o";
    if (is_any(option, "-[xo]*|--output|-[cS]"))
        return MEDEA_WORD_RESULT;
    return is_any(option, FIRST_ONLY) ? MEDEA_WORD_FIRST_ONLY : MEDEA_WORD_COMMON;
}

medea_arguments medea_arguments_read(char **given)
{
    medea_arguments arguments = {.makes_code = true};
    const char *language = "none";
    given += add_compiler(&arguments, given);
    arguments.compiler_words = arguments.count;
    for (const char *word; (word = *given++);) {
        if (word[0] != '-' && word[0] != '@') {
            add(&arguments, word, kind_of_input(word, language), language);
            continue;
        }
        const char *value = is_any(word, WITH_VALUE) && *given ? *given++ : NULL;
        const medea_word_kind kind = read_option(&arguments, word, value, &language);
        add(&arguments, word, kind, NULL);
        if (value)
            add(&arguments, value, kind, NULL);
    }
    arguments.makes_code &=
        !arguments.output || !is_any(arguments.output, "-|/dev/null|/dev/stdout|/dev/fd/*");
    return arguments;
}

medea_words medea_arguments_select(const medea_arguments *arguments, unsigned kinds)
{
    medea_words words = {0};
    for (size_t i = 0; i < arguments->count; i++)
        if (kinds >> arguments->words[i].kind & 1)
            medea_words_add(&words, arguments->words[i].text);
    return words;
}

static char *output_name(const medea_arguments *arguments, const char *source)
{
    if (arguments->output || !arguments->suffix)
        return medea_text("%s", arguments->output ? arguments->output : "a.out");
    const char *name = basename(source), *dot = strrchr(name, '.');
    return medea_text("%.*s.%s", dot ? (int)(dot - name) : (int)strlen(name), name,
                      arguments->suffix);
}

char *medea_arguments_output(const medea_arguments *arguments, const char *source)
{
    char *name = output_name(arguments, source), *path = realpath(name, NULL);
    if (path)
        free(name);
    return path ? path : name;
}
