#include "record/cc/compiler.h"
#include "record/launcher/command.h"
#include "record/support/support.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

static char *scratch;

static void remove_scratch(void)
{
    if (scratch)
        medea_remove_tree(scratch);
}

char *medea_scratch_path(const char *name)
{
    if (!scratch) {
        const char *folder = getenv("TMPDIR");
        scratch = medea_text("%s/medea-cc-XXXXXX", folder && folder[0] ? folder : "/tmp");
        if (!mkdtemp(scratch))
            medea_die("cannot create %s: %s", scratch, strerror(errno));
        atexit(remove_scratch);
    }
    return medea_text("%s/%s", scratch, name);
}

int medea_compiler_run(medea_words words, const char *log)
{
    pid_t child = 0;
    const int error =
        medea_command_start((char *const *)words.items, medea_command_redirect, log, &child);
    if (error) {
        medea_say("cannot run %s: %s", words.items[0], strerror(error));
        exit(error == ENOENT ? 127 : 126);
    }
    free(words.items);
    const int status = medea_command_wait(child, NULL);
    if (WIFSIGNALED(status)) { /* make then removes the object, which may lack its probes */
        remove_scratch();
        exit(medea_command_pass_on(status));
    }
    return WEXITSTATUS(status);
}

medea_words medea_compiler_step(const medea_arguments *arguments, const medea_word *source,
                                const char *step, const char *output)
{
    medea_words words = medea_arguments_select(arguments, 1 << MEDEA_WORD_COMMON);
    const char *const own[] = {"-w", step, "-o", output, "-x", source->language, source->text};
    for (size_t i = 0; i < sizeof own / sizeof *own; i++)
        medea_words_add(&words, own[i]);
    return words;
}
