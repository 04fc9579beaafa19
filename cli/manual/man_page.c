#include "cli/manual/manual.h"
#include "cli/options.h"
#include <string.h>

/* Writes a line of text that roff takes as it is. */
static void put_line(FILE *stream, const char *before, const char *text, size_t length)
{
    fprintf(stream, "%s\\&", before);
    for (size_t i = 0; i < length; i++) {
        const char *escape = text[i] == '\\'   ? "\\e"
                             : text[i] == '-'  ? "\\-"
                             : text[i] == '\'' ? "\\(aq"
                             : text[i] == '"'  ? "\\(dq"
                             : text[i] == '`'  ? "\\(ga"
                             : text[i] == '\n' ? " "
                                               : NULL;
        if (escape)
            fputs(escape, stream);
        else
            fputc(text[i], stream);
    }
    fputc('\n', stream);
}

static void put(FILE *stream, const char *before, const char *text)
{
    put_line(stream, before, text, strlen(text));
}

static void put_option(FILE *stream, const medea_option *option)
{
    char words[128];
    snprintf(words, sizeof words, "%s--%s %s", strcmp(option->name, "output") == 0 ? "-o, " : "",
             option->name, option->value ? option->value : "");
    put(stream, ".TP\n.B ", words);
    put(stream, "", option->help);
}

static void put_command(FILE *stream, const medea_command *command)
{
    char words[128];
    snprintf(words, sizeof words, "%s %s", command->name, command->arguments);
    put(stream, ".SS medea ", words);
    put(stream, "", command->description);
    const medea_option *option;
    for (size_t i = 0; (option = medea_option_at(command, i)) && option != medea_common_options;
         i++)
        put_option(stream, option);
    fputs(".PP\n.EX\n", stream);
    for (const char *line = command->examples; line && *line;) {
        const size_t length = strcspn(line, "\n");
        put_line(stream, "medea ", line, length);
        line += length + (line[length] == '\n');
    }
    fputs(".EE\n", stream);
}

void medea_write_man_page(FILE *stream)
{
    fputs(".TH MEDEA 1 \"\" \"medea " MEDEA_VERSION "\"\n"
          ".SH NAME\nmedea \\- characterize, diagnose, compare and predict parallel programs\n"
          ".SH SYNOPSIS\n.B medea\nCOMMAND [ARGUMENT...] [OPTION...]\n"
          ".SH DESCRIPTION\n"
          "medea reads the output of performance monitors into one SQLite file, and tells what the "
          "workload is, "
          "where it loses time, and what it would do on another system. Alone, it opens a REPL, or "
          "runs the "
          "script on standard input.\n.PP\n"
          "A SOURCE is a file, a run, a table or view of the store, or a SELECT. "
          "A RUN is the name of a stored run, or a file or folder that a monitor wrote.\n"
          ".SH OPTIONS OF EVERY COMMAND\n",
          stream);
    for (const medea_option *option = medea_common_options; option->name; option++)
        put_option(stream, option);
    fputs(".SH COMMANDS\n", stream);
    const medea_command *command;
    for (medea_topic topic = 0; topic < MEDEA_TOPIC_COUNT; topic++)
        for (size_t i = 0; (command = medea_command_at(i)) != NULL; i++)
            if (command->topic == topic)
                put_command(stream, command);
    fputs(".SH EXIT STATUS\n0 done, 1 failed, 2 wrong usage, 3 a gate tripped. "
          "A command that runs another program passes on its status.\n"
          ".SH ENVIRONMENT\n.TP\n.B MEDEA_DB\nthe store\n.TP\n.B MEDEA_RULES\nyour own rules from "
          "regions to activities\n"
          ".TP\n.B MEDEA_CC\nthe compiler behind medea cc\n"
          ".TP\n.B MEDEA_FILTER\nthe file that selects probes, for medea cc and medea record\n"
          ".SH SEE ALSO\nThe manual, in share/doc/medea. Its page mpi.md describes medea\\-mpi, "
          "which takes the same commands under mpirun.\n",
          stream);
}
