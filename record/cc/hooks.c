/* The functions of a source, and whom they use, are read from its assembly code. With hooks, even
 * inlined ones have a symbol there. */
#include "record/cc/hooks.h"
#include "record/cc/compiler.h"
#include "record/cc/journal.h"
#include "record/cc/unhook.h"
#include "record/common/demangle.h"
#include "record/support/support.h"
#include <stdlib.h>
#include <string.h>

#define SYMBOL_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_."

/* One argument of a command may have 128 KiB. */
enum { MAX_LIST_BYTES = 100 * 1024 };

typedef struct {
    medea_rules rules;
    medea_words kept, dropped; /* readable names */
} functions;

static bool is_clang(const medea_arguments *arguments)
{
    medea_words words = {0};
    for (size_t i = 0; i < arguments->compiler_words; i++)
        medea_words_add(&words, arguments->words[i].text);
    medea_words_add(&words, "--version");
    char *log = medea_scratch_path("version");
    medea_compiler_run(words, log);
    char *version = medea_read_file(log, &(size_t){0});
    const bool found = strstr(version, "clang") || strstr(version, "LLVM");
    free(version);
    free(log);
    return found;
}

static void add_function(functions *all, const char *symbol)
{
    char *readable = medea_demangle(symbol);
    medea_words_add(medea_rules_judge(all->rules, symbol, NULL).is_excluded ? &all->dropped
                                                                            : &all->kept,
                    readable ? readable : medea_text("%s", symbol));
    medea_journal_add("function", symbol, NULL);
}

static void add_uses(const char *function, const char *instruction)
{
    instruction += strcspn(instruction, " \t");
    for (const char *word = instruction; *word;) {
        const size_t length = strspn(word, SYMBOL_LETTERS);
        if (length > 0 && !strchr(".0123456789", word[0]) && word[-1] != '%') {
            char *symbol = medea_text("%.*s", (int)strcspn(word, ".@(,+ "), word);
            medea_journal_add("uses", function, symbol);
            free(symbol);
        }
        word += length ? length : 1;
    }
}

static void read_assembly(functions *all, char *rest)
{
    const char *function = NULL;
    for (char *line; (line = strsep(&rest, "\n"));) {
        const bool is_indented = line[0] == '\t';
        line += strspn(line, " \t");
        if (strncmp(line, ".type", strlen(".type")) == 0 && strstr(line, "function")) {
            char *symbol = line + strlen(".type") + strspn(line + strlen(".type"), " \t");
            symbol[strcspn(symbol, ".,")] = '\0'; /* f._omp_fn.0 is a part of f */
            add_function(all, function = symbol);
        } else if (function && is_indented && line[0] != '.' && medea_journal_is_kept()) {
            add_uses(function, line);
        }
    }
}

static void survey(functions *all, const medea_arguments *arguments, const medea_word *source,
                   medea_words options)
{
    char *path = medea_scratch_path("assembly"), *log = medea_scratch_path("log");
    medea_words words = medea_compiler_step(arguments, source, "-S", path);
    for (size_t i = 0; i < options.count; i++)
        medea_words_add(&words, options.items[i]);
    medea_words_add(&words, "-fno-lto");
    medea_words_add(&words, "-O0");
    if (medea_compiler_run(words, log) == 0) { /* else the real run shows why */
        char *assembly = medea_read_file(path, &(size_t){0});
        read_assembly(all, assembly);
        free(assembly);
    }
    free(log);
    free(path);
}

/* The part of a readable name that gcc's own spelling of it is sure to hold. */
static char *gcc_name(const char *readable, bool is_fortran)
{
    const char *hidden = "(anonymous namespace)::";
    while (strstr(readable, hidden))
        readable = strstr(readable, hidden) + strlen(hidden);
    size_t end = strcspn(readable, "(<[.,"), start = end;
    if (strstr(readable, "operator"))
        end = strcspn(readable, "([.,");
    while (start > 0 && readable[start - 1] != ' ' && !(is_fortran && readable[start - 1] == ':'))
        start--;
    end -= is_fortran && start == 0 && end > 1 && readable[end - 1] == '_';
    return medea_text("%.*s", (int)(end - start), readable + start);
}

/* gcc drops every function whose name holds one of the list, so none may be part of a kept name. */
static char *exclusion_list(const functions *all, bool *is_whole)
{
    char *list = medea_text("%s", "");
    *is_whole = true;
    for (size_t i = 0; i < all->dropped.count; i++) {
        char *name = gcc_name(all->dropped.items[i], !strchr(all->dropped.items[i], '('));
        bool is_safe = name[0] && strlen(list) < MAX_LIST_BYTES;
        for (size_t j = 0; is_safe && j < all->kept.count; j++)
            is_safe = !strstr(all->kept.items[j], name);
        *is_whole &= is_safe && !strstr(all->dropped.items[i], "operator");
        if (is_safe) {
            char *longer = medea_text("%s%s%s", list, list[0] ? "," : "", name);
            free(list);
            list = longer;
        }
        free(name);
    }
    return list;
}

medea_words medea_hooks_options(const medea_arguments *arguments, medea_rules rules,
                                bool *leaves_some)
{
    static functions all;
    all.rules = rules;
    medea_words options = {0};
    const bool by_gcc = !is_clang(arguments);
    medea_words_add(&options,
                    by_gcc ? "-finstrument-functions" : "-finstrument-functions-after-inlining");
    if (by_gcc)
        medea_words_add(&options, "-finstrument-functions-exclude-file-list=/usr/include/,"
                                  "/include/c++/,/lib/gcc/,/openmpi/ompi/," MEDEA_UNHOOKED_FOLDER);
    for (size_t i = 0; i < arguments->count; i++)
        if (arguments->words[i].kind == MEDEA_WORD_HOOKED_SOURCE &&
            ((by_gcc && rules.size > 0) || medea_journal_is_kept()))
            survey(&all, arguments, &arguments->words[i], options);
    bool is_whole;
    char *list = exclusion_list(&all, &is_whole);
    *leaves_some = by_gcc && !is_whole;
    if (by_gcc && list[0])
        medea_words_add(&options,
                        medea_text("-finstrument-functions-exclude-function-list=%s", list));
    free(list);
    return options;
}
