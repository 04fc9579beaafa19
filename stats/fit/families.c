#include "base/memory.h"
#include "stats/fit/distribution.h"
#include <string.h>
#include <strings.h>

static const medea_family hyperexponential = {
    .name = "hyperexponential", .title = "hyperexponential", .mixes = &medea_exponential};
static const medea_family lognormal_mixture = {
    .name = "lognormal_mixture", .title = "lognormal mixture", .mixes = &medea_lognormal};
static const medea_family hypererlang = {
    .name = "hypererlang", .title = "hyper-Erlang", .mixes = &medea_erlang};

static const medea_family *const families[] = {
    &medea_exponential, &medea_gamma,  &medea_weibull, &medea_lognormal, &medea_normal,
    &medea_loglogistic, &medea_pareto, &medea_erlang,  &medea_uniform,   &hyperexponential,
    &lognormal_mixture, &hypererlang,  &medea_poisson, &medea_geometric, &medea_negative_binomial};

const medea_family *medea_family_at(size_t index)
{
    return index < MEDEA_COUNT(families) ? families[index] : NULL;
}

bool medea_candidate_named(const char *name, medea_candidate *out)
{
    for (size_t i = 0; i < MEDEA_COUNT(families); i++) {
        const size_t length = strlen(families[i]->name);
        if (strncasecmp(name, families[i]->name, length) != 0)
            continue;
        const char *rest = name + length;
        const bool counted = families[i]->mixes && rest[0] >= '2' &&
                             rest[0] <= '0' + MEDEA_MAX_COMPONENTS && rest[1] == '\0';
        if (counted || rest[0] == '\0') {
            *out = (medea_candidate){families[i], counted ? (size_t)(rest[0] - '0') : 0};
            return true;
        }
    }
    return false;
}
