#include "record/launcher/options.h"
#include "record/common/rules.h"
#include "record/common/samples.h"
#include "record/support/support.h"
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

static _Noreturn void refuse(const char *why)
{
    medea_say("%s\nusage: medea record -o DIR [--sample HZ] [--counters A,B] [--profile] [--filter "
              "FILE] [--param NAME=VALUE] "
              "[--no-openmp] "
              "-- COMMAND...\n       medea record -o DIR --budget PERCENT [--build COMMAND "
              "[--strategy S]] [--trace] -- COMMAND...\n       medea record --finish DIR",
              why);
    exit(2);
}

static double read_budget(const char *text)
{
    char *end;
    const double percent = strtod(text, &end);
    if (!(percent >= 0.01 && percent <= 1000) || end[*end == '%'])
        refuse("--budget takes a percentage from 0.01 to 1000");
    return percent;
}

static unsigned read_rate(const char *text)
{
    char *end;
    const long hz = strtol(text, &end, 10);
    if (end == text || *end || hz < 0 || hz > MEDEA_HIGHEST_SAMPLE_HZ)
        refuse("--sample takes a whole number of samples a second, from 0 to 10000");
    return (unsigned)hz;
}

static medea_strategy read_strategy(const char *text)
{
    static const char *const names[] = {"total", "region", "guided"};
    for (medea_strategy strategy = 0; strategy <= MEDEA_STRATEGY_GUIDED; strategy++)
        if (strcmp(text, names[strategy]) == 0)
            return strategy;
    refuse("--strategy takes total, region or guided");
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
    else if (letter == 'b')
        options->budget_percent = read_budget(optarg);
    else if (letter == 'B')
        options->build = optarg;
    else if (letter == 's')
        options->strategy = read_strategy(optarg);
    else if (letter == 't')
        options->traces = true;
    else if (letter == 'S')
        options->sample_hz = read_rate(optarg);
    else if (letter == 'C')
        options->counters = optarg;
    else if (letter == 'q')
        options->is_quiet = true;
    else
        refuse("unknown option, or one without its value");
    options->has_strategy |= letter == 's';
    options->finish_only |= letter == 'F';
}

void medea_record_options_parse(medea_record_options *options, int count, char **words)
{
    static const struct option known[] = {
        {"output", required_argument, NULL, 'o'},   {"finish", required_argument, NULL, 'F'},
        {"filter", required_argument, NULL, 'f'},   {"param", required_argument, NULL, 'p'},
        {"no-openmp", no_argument, NULL, 'n'},      {"profile", no_argument, NULL, 'P'},
        {"budget", required_argument, NULL, 'b'},   {"build", required_argument, NULL, 'B'},
        {"strategy", required_argument, NULL, 's'}, {"trace", no_argument, NULL, 't'},
        {"sample", required_argument, NULL, 'S'},   {"counters", required_argument, NULL, 'C'},
        {"quiet", no_argument, NULL, 'q'},          {0},
    };
    opterr = 0;
    options->sample_hz = MEDEA_DEFAULT_SAMPLE_HZ;
    for (int letter; (letter = getopt_long(count, words, "+o:", known, NULL)) != -1;)
        take(options, letter);
    options->command = words + optind;
    if (options->finish_only && options->command[0])
        refuse("--finish runs no command");
    if (!options->finish_only && !options->command[0])
        refuse("the command to record is missing");
    if (!options->folder || !options->folder[0])
        refuse("-o DIR is missing");
    if (options->build && options->budget_percent == 0)
        refuse("--build needs --budget");
    if (options->has_strategy && !options->build)
        refuse("--strategy needs --build");
    if (options->traces && options->profiles)
        refuse("give --trace or --profile, not both");
    const char *filter = getenv(MEDEA_FILTER_VARIABLE);
    if (!options->filter_path && filter && filter[0])
        options->filter_path = filter;
}
