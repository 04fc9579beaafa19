#include "record/launcher/options.h"
#include "record/archive/support.h"
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

static _Noreturn void refuse(const char *why)
{
    medea_say("%s\nusage: medea record -o DIR [--profile] [--filter FILE] [--param NAME=VALUE] "
              "[--no-openmp] "
              "-- COMMAND...\n       medea record --finish DIR",
              why);
    exit(2);
}

static void take(medea_record_options *options, int letter)
{
    if (letter == 'o' || letter == 'F')
        options->folder = optarg;
    else if (letter == 'f')
        options->filter_path = optarg;
    else if (letter == 'p' && optarg[0] != '=' && strchr(optarg, '='))
        *MEDEA_APPEND(options->parameters, options->parameter_count) = optarg;
    else if (letter == 'p')
        refuse("--param takes NAME=VALUE");
    else if (letter == 'n')
        options->without_openmp = true;
    else if (letter == 'P')
        options->profiles = true;
    else if (letter == 'q')
        options->is_quiet = true;
    else
        refuse("unknown option, or one without its value");
    options->finish_only |= letter == 'F';
}

void medea_record_options_parse(medea_record_options *options, int count, char **words)
{
    static const struct option known[] = {
        {"output", required_argument, NULL, 'o'}, {"finish", required_argument, NULL, 'F'},
        {"filter", required_argument, NULL, 'f'}, {"param", required_argument, NULL, 'p'},
        {"no-openmp", no_argument, NULL, 'n'},    {"profile", no_argument, NULL, 'P'},
        {"quiet", no_argument, NULL, 'q'},        {0},
    };
    opterr = 0;
    for (int letter; (letter = getopt_long(count, words, "+o:", known, NULL)) != -1;)
        take(options, letter);
    options->command = words + optind;
    if (options->finish_only && options->command[0])
        refuse("--finish runs no command");
    if (!options->finish_only && !options->command[0])
        refuse("the command to record is missing");
    if (!options->folder || !options->folder[0])
        refuse("-o DIR is missing");
}
