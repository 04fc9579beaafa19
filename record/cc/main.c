/*
 * medea-cc: a compiler's wrapper. The user's command runs first, as it is, so that messages, status
 * and dependency files are the compiler's own. Then it runs again, silently, on instrumented
 * copies.
 */
#include "record/cc/compiler.h"
#include "record/cc/hooks.h"
#include "record/cc/journal.h"
#include "record/cc/prelude.h"
#include "record/cc/unhook.h"
#include "record/cc/walk.h"
#include "record/launcher/filter_file.h"
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    medea_arguments arguments;
    medea_rules rules;
    medea_words hooks; /* options */
    bool leaves_hooks; /* of functions that the rules drop */
    char *log;
    char **copies; /* by word: the instrumented file that stands for it, or NULL */
} job;

static int run_with_hooks(const job *self, medea_words words, const char *log)
{
    for (size_t i = 0; i < self->hooks.count; i++)
        medea_words_add(&words, self->hooks.items[i]);
    return medea_compiler_run(words, log);
}

static int run_original(const job *self, const char *log)
{
    return run_with_hooks(self, medea_arguments_select(&self->arguments, ~0U), log);
}

/* It has the source's own name, from which the compiler makes those of its outputs. */
static char *path_of_copy(size_t index, const char *source)
{
    char *number = medea_text("%zu", index), *folder = medea_scratch_path(number);
    mkdir(folder, 0700);
    char *path = medea_text("%s/%s", folder, basename(source));
    free(folder);
    free(number);
    return path;
}

/* Returns the instrumented copy, or NULL if the source has no probes. */
static char *instrument(const job *self, size_t index, bool is_first_try)
{
    const medea_word *source = &self->arguments.words[index];
    char *path = path_of_copy(index, source->text);
    medea_unit unit = {.rules = self->rules,
                       .wants_functions = !self->arguments.has_own_hooks && self->hooks.count == 0,
                       .wants_statements = is_first_try};
    if (medea_compiler_run(medea_compiler_step(&self->arguments, source, "-E", path), self->log) ==
        0)
        unit.text = medea_read_file(path, &unit.size);
    if (unit.text && unit.text[0] == '#' && medea_unit_parse(&unit, self->arguments.standard))
        medea_walk_unit(&unit);
    else
        medea_say("%s: left alone: the whole file, because it cannot be parsed", source->text);
    for (size_t i = 0; is_first_try && i < unit.omission_count; i++)
        medea_say("%s", unit.omissions[i]);
    if (unit.insertion_count > 0) {
        char *output = medea_arguments_output(&self->arguments, source->text);
        medea_unit_write(&unit, path, output);
        free(output);
    } else {
        free(path);
        path = NULL;
    }
    medea_unit_release(&unit);
    return path;
}

/* Returns a copy of a C++ source in which the dropped functions get no hooks, or NULL. */
static char *unhook(const job *self, size_t index)
{
    const medea_word *source = &self->arguments.words[index];
    char *path = path_of_copy(index, source->text);
    if (medea_unhook(&self->arguments, source, self->rules, path))
        return path;
    free(path);
    return NULL;
}

static medea_words command_on_copies(const job *self)
{
    medea_words words = {0};
    for (size_t i = 0; i < self->arguments.count; i++) {
        const medea_word *word = &self->arguments.words[i];
        const char *const replaced[] = {"-x",
                                        medea_word_is_cxx(word) ? "c++-cpp-output" : "cpp-output",
                                        self->copies[i], "-x", word->language};
        for (size_t j = 0; self->copies[i] && j < sizeof replaced / sizeof *replaced; j++)
            medea_words_add(&words, replaced[j]);
        if (!self->copies[i] && word->kind != MEDEA_WORD_FIRST_ONLY)
            medea_words_add(&words, word->text);
    }
    medea_words_add(&words, "-w");
    if (self->leaves_hooks)
        medea_words_add(&words, "-ffile-prefix-map=" MEDEA_UNHOOKED_FOLDER "=");
    return words;
}

/* Returns false if the compiler refuses the copies, and has so removed its output. */
static bool build_instrumented(job *self, bool is_first_try)
{
    bool has_copies = false;
    for (size_t i = 0; i < self->arguments.count; i++) {
        const medea_word *word = &self->arguments.words[i];
        free(self->copies[i]);
        self->copies[i] = NULL;
        if (word->kind == MEDEA_WORD_C_SOURCE)
            self->copies[i] = instrument(self, i, is_first_try);
        else if (self->leaves_hooks && is_first_try && medea_word_is_cxx(word))
            self->copies[i] = unhook(self, i);
        has_copies |= self->copies[i] != NULL;
    }
    if (!has_copies)
        return is_first_try;
    return run_with_hooks(self, command_on_copies(self), self->log) == 0;
}

static void say_refused(const job *self, const char *what)
{
    char *log = medea_read_file(self->log, &(size_t){0});
    const char *error = strstr(log, "error"), *why = error ? error : log;
    for (size_t i = 0; i < self->arguments.count; i++)
        if (self->copies[i])
            medea_say("%s: left alone: %s, because the compiler refused their probes (%.*s)",
                      self->arguments.words[i].text, what, (int)strcspn(why, "\n"), why);
    free(log);
}

static int replace_outputs(job *self)
{
    self->log = medea_scratch_path("log");
    self->copies = medea_zeroed(self->arguments.count, sizeof *self->copies);
    if (build_instrumented(self, true))
        return EXIT_SUCCESS;
    say_refused(self, "loops, branches and calls");
    if (build_instrumented(self, false))
        return EXIT_SUCCESS;
    say_refused(self, "functions");
    return run_original(self, self->log);
}

static void note_outputs(const medea_arguments *arguments)
{
    for (const medea_word *word = arguments->words; word < arguments->words + arguments->count;
         word++)
        if (word->kind == MEDEA_WORD_C_SOURCE || word->kind == MEDEA_WORD_HOOKED_SOURCE) {
            char *output = medea_arguments_output(arguments, word->text);
            medea_journal_add("output", output, NULL);
            free(output);
        }
}

int main(int count, char **words)
{
    (void)count;
    static job self;
    medea_speaker = "medea cc";
    self.arguments = medea_arguments_read(words + 1);
    if (!self.arguments.makes_code || self.arguments.c_sources + self.arguments.hooked_sources == 0)
        return run_original(&self, NULL);
    const char *filter = getenv(MEDEA_FILTER_VARIABLE);
    self.rules = medea_filter_file_read(filter && filter[0] ? filter : NULL);
    if (self.arguments.hooked_sources > 0)
        self.hooks = medea_hooks_options(&self.arguments, self.rules, &self.leaves_hooks);
    int status = run_original(&self, NULL);
    if (status == EXIT_SUCCESS && (self.arguments.c_sources > 0 || self.leaves_hooks))
        status = replace_outputs(&self);
    if (status == EXIT_SUCCESS)
        note_outputs(&self.arguments);
    return status;
}
