/* A command: what it takes, what help says of it, and the function that fills its result.
 * Parsing, checking values, rendering, --save and --report are common to all. */
#ifndef MEDEA_CLI_COMMAND_H
#define MEDEA_CLI_COMMAND_H
#include "study/study.h"

typedef enum {
    MEDEA_OPTION_FLAG,
    MEDEA_OPTION_TEXT,
    MEDEA_OPTION_PATH,    /* completed as a file */
    MEDEA_OPTION_COLUMN,  /* completed as a column */
    MEDEA_OPTION_CHOICE,  /* one of the words of `value`, which reads "zscore|minmax|log" */
    MEDEA_OPTION_INTEGER, /* from `min` to `max`, or a word that `value` lists, as in "N|auto" */
    MEDEA_OPTION_REAL     /* the same; a PERCENT may end in % */
} medea_option_kind;

typedef struct {
    const char *name; /* without the dashes; "output" is also -o */
    medea_option_kind kind;
    const char *value; /* how help writes the value: "N", "FILE" */
    const char *help;  /* a phrase in lower case, with the default */
    double min, max;
    bool required, repeats;
} medea_option;

/** Groups of options that several commands take. */
enum {
    MEDEA_TAKES_FORMATS = 1,                      /* --format, --encoding and the like */
    MEDEA_TAKES_FILES = 16 | MEDEA_TAKES_FORMATS, /* and of a trace, --window and --iterations */
    MEDEA_TAKES_RULES = 2,                        /* --rules */
    MEDEA_TAKES_SOURCE = 4 | MEDEA_TAKES_FILES | MEDEA_TAKES_RULES, /* --columns, --where, --from */
    MEDEA_TAKES_ANYTHING = 8 /* nothing is parsed: all words are arguments */
};

typedef enum {
    MEDEA_TOPIC_REPORTS,
    MEDEA_TOPIC_STORE,
    MEDEA_TOPIC_STATISTICS,
    MEDEA_TOPIC_RUNS,
    MEDEA_TOPIC_PREDICTION,
    MEDEA_TOPIC_MEASURING,
    MEDEA_TOPIC_COUNT
} medea_topic;

typedef struct medea_command medea_command;

/** One use of a command, parsed and checked. */
typedef struct {
    const medea_command *command;
    medea_study *study;
    const char **arguments; /* followed by NULL */
    size_t argument_count;
    uint64_t seed;
    struct medea_given *given;
    size_t given_count;
    const char *report_folder; /* set by a command whose result is a report: only its headlines are
                                  printed */
    bool has_written_report;   /* the command wrote it there itself */
    bool draws; /* set by a command whose figures belong in the terminal even without --plot */
    const char *first_table; /* what --csv and --save take, if it is not the result's first */
    int exit_status;         /* of a program that the command ran, to be passed on */
    medea_pool pool;         /* scratch for the command, until its result is rendered */
} medea_call;

struct medea_command {
    const char *name;
    const char *arguments; /* "SOURCE", "RUN...", "[NAME]": tells how many, and guides completion */
    const char *summary;   /* a phrase in lower case, for the list of commands */
    const char *description; /* a few sentences */
    const char *examples;    /* a line each, without "medea " */
    medea_topic topic;
    const medea_option *options; /* ends with {0}; may be NULL */
    unsigned takes;
    const char *saved_table; /* what --save keeps unless --table names another; NULL: the first */
    medea_status (*run)(medea_call *call, medea_result *result, medea_error *err);
};

/** The table of commands; NULL past its end, or for an unknown name. */
const medea_command *medea_command_at(size_t index);
const medea_command *medea_command_find(const char *name);

/* An option's value, or `otherwise` if it was not given, or was given as a word for a number. */
bool medea_call_has(const medea_call *call, const char *name);
const char *medea_call_text(const medea_call *call, const char *name, const char *otherwise);
int64_t medea_call_integer(const medea_call *call, const char *name, int64_t otherwise);
double medea_call_real(const medea_call *call, const char *name, double otherwise);

/** The position of a choice among its words, from 0. */
int medea_call_choice(const medea_call *call, const char *name, int otherwise);

/** Every value of an option that repeats. The call owns the array. */
const char **medea_call_texts(medea_call *call, const char *name, size_t *count);

medea_read_options medea_call_read_options(const medea_call *call);
const char *medea_call_rules(const medea_call *call); /* the file of activity rules, or NULL */

medea_part_choice medea_call_part(const medea_call *call);

/** The first argument as a SOURCE, with its options. */
medea_source medea_call_source(const medea_call *call);

/** The first argument as a RUN. */
MEDEA_MUST_USE medea_status medea_call_run(medea_call *call, medea_result *result,
                                           medea_stored_run *out, medea_error *err);

#endif
