#include "cli/program.h"
#include "base/progress.h"
#include "cli/execute.h"
#include "cli/helper_program.h"
#include "cli/options.h"
#include "cli/repl.h"
#include "cli/terminal.h"
#include <locale.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

/* The first signal stops the work cleanly. A second ends work that does not listen. */
static void interrupt(int number)
{
    if (medea_interrupted() && !medea_repl_is_open()) {
        signal(number, SIG_DFL);
        raise(number);
    }
    medea_interrupt(true);
}

/* Unlike SIG_IGN, a handler is not passed on to the programs that medea runs. */
static void carry_on(int number)
{
    (void)number;
}

void medea_survive_file_limit(void)
{
    struct sigaction before;
    if (sigaction(SIGXFSZ, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
        sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = carry_on}, NULL);
}

static void set_up_process(void)
{
    static char output_buffer[1 << 16];
    setlocale(LC_CTYPE, "C.UTF-8");
    if (!isatty(STDOUT_FILENO))
        setvbuf(stdout, output_buffer, _IOFBF, sizeof output_buffer);
    medea_survive_file_limit();
    struct sigaction before;
    if (sigaction(SIGINT, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
        sigaction(SIGINT, &(struct sigaction){.sa_handler = interrupt}, NULL);
}

/* The number of words before the command. */
static size_t count_leading_options(const char *const *words, size_t count)
{
    size_t at = 0;
    while (at < count && words[at][0] == '-') {
        const medea_option *option = medea_option_find(NULL, words[at]);
        at += option && option->kind != MEDEA_OPTION_FLAG && !strchr(words[at], '=') ? 2 : 1;
    }
    return MEDEA_MIN(at, count);
}

int medea_program_run(int argc, char **argv)
{
    const char *const *words = (const char *const *)argv + 1;
    const size_t count = argc > 0 ? (size_t)argc - 1 : 0;
    if (count == 1 && strcmp(words[0], "--version") == 0)
        return puts("medea " MEDEA_VERSION) < 0;
    set_up_process();

    medea_call leading = {0};
    medea_error err;
    const size_t skipped = count_leading_options(words, count);
    int status = MEDEA_EXIT_USAGE;
    if (medea_call_parse(&leading, words, skipped, &err) == MEDEA_OK) {
        const medea_defaults defaults = {.options = leading.given,
                                         .option_count = leading.given_count};
        medea_helper_expect(skipped < count ? words[skipped] : NULL);
        if (skipped < count)
            status = medea_execute(&defaults, words + skipped, count - skipped);
        else if (medea_call_has(&leading, "help"))
            status = medea_execute(&(medea_defaults){0}, (const char *[]){"help"}, 1);
        else if (isatty(STDIN_FILENO))
            status = medea_repl_run(&defaults);
        else
            status = medea_script_run(&defaults, stdin, NULL);
    } else {
        medea_print_message("error", err.message);
    }
    medea_pool_release(&leading.pool);
    return status;
}
