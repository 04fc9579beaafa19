/* The one list of commands. It drives the command line, the REPL, help and completion. */
#include "cli/command.h"
#include <string.h>

static const medea_command *const commands[] = {
#define ROW(name) &medea_##name##_command,
#include "command_list.h"
};

const medea_command *medea_command_at(size_t index)
{
    return index < MEDEA_COUNT(commands) ? commands[index] : NULL;
}

const medea_command *medea_command_find(const char *name)
{
    for (size_t i = 0; i < MEDEA_COUNT(commands); i++)
        if (strcmp(commands[i]->name, name) == 0)
            return commands[i];
    return NULL;
}
