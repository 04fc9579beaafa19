/* The rules that select probes, for the recorder and for `medea cc` alike. */
#ifndef MEDEA_RECORD_RULES_H
#define MEDEA_RECORD_RULES_H
#include <stdbool.h>
#include <stddef.h>

#define MEDEA_FILTER_VARIABLE "MEDEA_FILTER"

typedef enum {
    MEDEA_RULE_EXCLUDE = '-',
    MEDEA_RULE_INCLUDE = '+',
    MEDEA_RULE_PHASE = '@',
    MEDEA_RULE_CALL = '>'
} medea_rule_kind;

/** Each rule is its kind, a shell pattern and a NUL. */
typedef struct {
    char *bytes;
    size_t size;
} medea_rules;

typedef struct {
    bool is_excluded; /* by the last rule that matches; never so for a phase */
    bool is_phase, is_timed_call;
} medea_verdict;

/** Judges a region by its `name`, which may be a mangled symbol, and by the name of the `function`
 * that it lies in, which may be NULL. */
medea_verdict medea_rules_judge(medea_rules rules, const char *name, const char *function);

#endif
