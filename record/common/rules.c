#include "record/common/rules.h"
#include "record/common/demangle.h"
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static bool matches(const char *pattern, const char *name)
{
    return name && fnmatch(pattern, name, 0) == 0;
}

/* A C++ function goes by its symbol, by its readable name, and by that without the parameters. */
medea_verdict medea_rules_judge(medea_rules rules, const char *name, const char *function)
{
    medea_verdict verdict = {0};
    if (rules.size == 0)
        return verdict;
    char *readable = medea_demangle(name);
    char *bare = readable ? strndup(readable, strcspn(readable, "(")) : NULL;
    for (const char *rule = rules.bytes; rule < rules.bytes + rules.size;
         rule += strlen(rule) + 1) {
        const char *pattern = rule + 1;
        const bool is_named =
            matches(pattern, name) || matches(pattern, readable) || matches(pattern, bare);
        if (rule[0] == MEDEA_RULE_PHASE)
            verdict.is_phase |= is_named;
        else if (rule[0] == MEDEA_RULE_CALL)
            verdict.is_timed_call |= is_named;
        else if (is_named || matches(pattern, function))
            verdict.is_excluded = rule[0] == MEDEA_RULE_EXCLUDE;
    }
    verdict.is_excluded &= !verdict.is_phase;
    free(bare);
    free(readable);
    return verdict;
}
