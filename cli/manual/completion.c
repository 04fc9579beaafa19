/* Completion for bash and zsh: commands, options, the words of choices, and else files. */
#include "cli/manual/manual.h"
#include "cli/options.h"
#include <string.h>

/* Writes `text` within single quotes, with a backslash before each of `special`. */
static void put_quoted(FILE *stream, const char *text, const char *special)
{
    for (; *text; text++) {
        if (*text == '\'')
            fputs("'\\''", stream);
        else
            fprintf(stream, "%s%c", strchr(special, *text) ? "\\" : "", *text);
    }
}

static void put_choices(FILE *stream, const medea_option *option)
{
    for (const char *letter = option->value; *letter; letter++)
        fputc(*letter == '|' ? ' ' : *letter, stream);
}

static void put_bash_command(FILE *stream, const medea_command *command)
{
    const medea_option *option;
    for (size_t i = 0; (option = medea_option_at(command, i)) != NULL; i++) {
        if (option->kind != MEDEA_OPTION_CHOICE)
            continue;
        fprintf(stream, "    '%s --%s '*) words='", command->name, option->name);
        put_choices(stream, option);
        fputs("' ;;\n", stream);
    }
    fprintf(stream, "    '%s '*' -'*) words='", command->name);
    for (size_t i = 0; (option = medea_option_at(command, i)) != NULL; i++)
        fprintf(stream, " --%s", option->name);
    fputs("' ;;\n", stream);
}

void medea_write_bash_completion(FILE *stream)
{
    const medea_command *command;
    fputs("_medea() {\n    local words=\n    case \"${COMP_WORDS[1]} $3 $2\" in\n"
          "    \"$2 $1 $2\" | 'help help '*) words='",
          stream);
    for (size_t i = 0; (command = medea_command_at(i)) != NULL; i++)
        fprintf(stream, " %s", command->name);
    fputs("' ;;\n", stream);
    for (size_t i = 0; (command = medea_command_at(i)) != NULL; i++)
        put_bash_command(stream, command);
    fputs("    esac\n    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n}\n"
          "complete -o default -F _medea medea\n",
          stream);
}

static void put_zsh_option(FILE *stream, const medea_option *option)
{
    fprintf(stream, " \\\n        '%s--%s[", option->repeats ? "*" : "", option->name);
    put_quoted(stream, option->help, "[]\\");
    fputc(']', stream);
    if (option->kind == MEDEA_OPTION_CHOICE) {
        fputs(":choice:(", stream);
        put_choices(stream, option);
        fputc(')', stream);
    } else if (option->kind != MEDEA_OPTION_FLAG) {
        fputs(option->kind == MEDEA_OPTION_PATH ? ":path:_files" : ":value: ", stream);
    }
    fputc('\'', stream);
}

void medea_write_zsh_completion(FILE *stream)
{
    const medea_command *command;
    fputs("#compdef medea\nif ((CURRENT == 2)); then\n    local -a known=(\n", stream);
    for (size_t i = 0; (command = medea_command_at(i)) != NULL; i++) {
        fprintf(stream, "        '%s:", command->name);
        put_quoted(stream, command->summary, "");
        fputs("'\n", stream);
    }
    fputs("    )\n    _describe command known\n    return\nfi\nshift words\n((CURRENT--))\ncase "
          "$words[1] in\n",
          stream);
    for (size_t i = 0; (command = medea_command_at(i)) != NULL; i++) {
        fprintf(stream, "%s)\n    _arguments '*:file:_files'", command->name);
        const medea_option *option;
        for (size_t j = 0; (option = medea_option_at(command, j)) != NULL; j++)
            put_zsh_option(stream, option);
        fputs(" ;;\n", stream);
    }
    fputs("esac\n", stream);
}
