#include "cli/help.h"
#include "cli/options.h"
#include "cli/terminal.h"
#include <string.h>
#include <unistd.h>

enum { COMMAND_WIDTH = 17, OPTION_WIDTH = 26 };

static const char *const topic_titles[MEDEA_TOPIC_COUNT] = {
    [MEDEA_TOPIC_REPORTS] = "Reports and figures",
    [MEDEA_TOPIC_STORE] = "The store",
    [MEDEA_TOPIC_STATISTICS] = "Statistics and models",
    [MEDEA_TOPIC_RUNS] = "Questions about runs",
    [MEDEA_TOPIC_PREDICTION] = "Prediction",
    [MEDEA_TOPIC_MEASURING] = "Measuring"};

static void print_entry(FILE *stream, int printed, int width, const char *text)
{
    if (printed + 2 > width) {
        fputc('\n', stream);
        printed = 0;
    }
    fprintf(stream, "%*s", width - printed, "");
    medea_print_wrapped(stream, text, width, width);
}

static void print_option(FILE *stream, const medea_option *option)
{
    const int printed =
        fprintf(stream, "  %s--%s%s%s", strcmp(option->name, "output") == 0 ? "-o, " : "",
                option->name, option->value ? " " : "", option->value ? option->value : "");
    print_entry(stream, printed, OPTION_WIDTH, option->help);
}

static void print_title(FILE *stream, const char *title)
{
    fputc('\n', stream);
    medea_print_heading(stream, title);
}

void medea_help_overview(FILE *stream)
{
    fputs("medea tells what the workload of a parallel program is, where it loses time,\n"
          "and what it would do on another system.\n\n"
          "  medea COMMAND [ARGUMENT...] [OPTION...]\n"
          "  medea                 opens the REPL, or runs the script on standard input\n"
          "  medea --version\n",
          stream);
    for (medea_topic topic = 0; topic < MEDEA_TOPIC_COUNT; topic++) {
        print_title(stream, topic_titles[topic]);
        const medea_command *command;
        for (size_t i = 0; (command = medea_command_at(i)) != NULL; i++)
            if (command->topic == topic)
                print_entry(stream, fprintf(stream, "  %s", command->name), COMMAND_WIDTH,
                            command->summary);
    }
    print_title(stream, "Options of every command");
    for (const medea_option *option = medea_common_options; option->name; option++)
        print_option(stream, option);
    fputs("\nA SOURCE is a file, a run, a table or view of the store, or a SELECT.\n"
          "A RUN is a stored run's name, or a monitor's file or folder.\n"
          "Start with `analyze INPUT -o DIR`; `help COMMAND` tells more.\n",
          stream);
}

void medea_help_on(FILE *stream, const medea_command *command)
{
    fprintf(stream, "medea %s %s", command->name, command->arguments);
    for (const medea_option *option = command->options; option && option->name; option++)
        if (option->required)
            fprintf(stream, " %s%s %s", strcmp(option->name, "output") == 0 ? "-o" : "--",
                    strcmp(option->name, "output") == 0 ? "" : option->name, option->value);
    fputs("\n\n", stream);
    medea_print_wrapped(stream, command->description, 0, 0);

    const medea_option *option;
    for (size_t i = 0; (option = medea_option_at(command, i)) && option != medea_common_options;
         i++) {
        if (i == 0)
            print_title(stream, "Options");
        print_option(stream, option);
    }
    if (command->examples)
        print_title(stream, "Examples");
    for (const char *line = command->examples; line && *line;) {
        const int length = (int)strcspn(line, "\n");
        fprintf(stream, "  medea %.*s\n", length, line);
        line += length + (line[length] == '\n');
    }
    if (option)
        fputs("\n`medea help` lists the options that every command takes.\n", stream);
}

medea_status medea_unknown_command(const char *name, medea_error *err)
{
    medea_guess guess = {.word = name};
    const medea_command *command;
    for (size_t i = 0; (command = medea_command_at(i)) != NULL; i++)
        medea_guess_offer(&guess, command->name);
    if (guess.best)
        return medea_fail(err, MEDEA_ERR_USAGE, "unknown command '%s'; did you mean %s?", name,
                          guess.best);
    if (access(name, F_OK) == 0)
        return medea_fail(
            err, MEDEA_ERR_USAGE,
            "'%s' is no command; `analyze` reads data, and `script` a file of commands", name);
    return medea_fail(err, MEDEA_ERR_USAGE, "unknown command '%s'; `help` lists them", name);
}
