/* A clustering in words. */
#include "analysis/cluster/internal.h"
#include "base/sort.h"
#include <ctype.h>

enum { MOST_TOLD = 10, MOST_TRAITS = 3 };

/* In standard deviations from the mean of all rows. */
static const double NOTABLE = 0.4, EXTREME = 1.5;

/* The mean Jaccard index from which a cluster counts as found again. */
static const double STABLE = 0.75;

static void tell_evidence(const medea_choice *choice, medea_result *result)
{
    const medea_k_candidate *chosen = &choice->candidates[choice->k];
    if (choice->structure == MEDEA_STRUCTURE_WEAK)
        medea_finding(
            result,
            "The structure is weak: no number of clusters up to %zu is natural. These %zu "
            "are the fewest that show the %zu groups with clear gaps between them.",
            choice->max_k, choice->k, chosen->groups.certain);
    else if (choice->k != choice->best_scored)
        medea_finding(result,
                      "%zu clusters stand apart best, but %zu are shown, because their "
                      "Calinski-Harabasz index is higher. Some of them overlap (silhouette %.2f).",
                      choice->best_scored, choice->k, chosen->silhouette);
    else if (chosen->groups.likely == choice->k)
        medea_finding(result,
                      "Of 1 to %zu clusters, %zu fit best, and all stand apart (silhouette %.2f).",
                      choice->max_k, choice->k, chosen->silhouette);
    else
        medea_finding(result,
                      "Of 1 to %zu clusters, %zu fit best; some adjoin, so that %zu groups stand "
                      "apart (silhouette %.2f).",
                      choice->max_k, choice->k, chosen->groups.likely, chosen->silhouette);
}

static bool is_mere_cut(const medea_cluster_work *work)
{
    return work->options->k && !medea_groups_are_sure(&work->groups);
}

/* Of a k that was given. */
static void tell_gaps(const medea_cluster_work *work, medea_result *result)
{
    const size_t k = work->found.k;
    if (is_mere_cut(work))
        medea_finding(result,
                      "No clear gap was found between these %zu classes. They are a convenience "
                      "that sums up the %ss, not natural groups.",
                      k, work->found.prepared.data->noun);
    else if (work->groups.likely < k)
        medea_finding(result,
                      "Gaps divide these %zu classes into only %zu groups. The other borders are a "
                      "convenience.",
                      k, work->groups.likely);
    else
        medea_finding(result, "All %zu clusters stand apart.", k);
}

static void tell_noise(const medea_cluster_work *work, medea_result *result)
{
    const medea_prepared *prepared = &work->found.prepared;
    const char *names[MEDEA_MAX_VARIABLES] = {0};
    size_t count = 0;
    for (size_t i = 0; i < prepared->variable_count; i++)
        if (work->is_noise[i])
            names[count++] = prepared->variables[i].column->name;
    medea_text text = {0};
    medea_text_add_some(&text, names, count, MOST_TOLD);
    medea_finding(
        result,
        "The distances leave out %s, which %s no clusters and no dependence on the other columns.",
        medea_text_string(&text), count == 1 ? "shows" : "show");
    medea_text_release(&text);
}

static void tell_stability(const medea_cluster_work *work, medea_result *result)
{
    size_t unstable = 0, worst = 1;
    for (size_t cluster = 1; cluster <= work->found.k; cluster++) {
        unstable += work->stabilities[cluster] < STABLE;
        worst = work->stabilities[cluster] < work->stabilities[worst] ? cluster : worst;
    }
    if (unstable == 0)
        medea_finding(result,
                      "Every cluster is found again in random halves of the %ss (stability %.2f or "
                      "more).",
                      work->found.prepared.data->noun, floor(100 * work->stabilities[worst]) / 100);
    else
        medea_finding(result,
                      "%zu of the %zu clusters %s unstable: random halves of the %ss are divided "
                      "otherwise. Cluster %zu is the least stable (%.2f).",
                      unstable, work->found.k, unstable == 1 ? "is" : "are",
                      work->found.prepared.data->noun, worst, work->stabilities[worst]);
}

/* Three digits, unless the rows differ only in later ones. */
static medea_label show_mean(const medea_variable *variable, double mean)
{
    if (mean != 0 && variable->max - variable->min > fabs(mean) / 10) {
        const double step = pow(10, fmin(floor(log10(fabs(mean))) - 2, 0));
        mean = step > 0 ? round(mean / step) * step : mean;
    }
    return medea_show(mean, variable->column->unit);
}

static void add_trait(const medea_variable *variable, const medea_trait *trait, medea_text *text)
{
    const medea_column *column = variable->column;
    const double size = fabs(trait->deviation);
    if (trait->min == trait->max)
        medea_text_format(text, "%s %s", column->name, medea_show(trait->mean, column->unit).text);
    else
        medea_text_format(text, "%s%s %s (mean %s)", size > EXTREME ? "very " : "",
                          size < NOTABLE         ? "medium"
                          : trait->deviation > 0 ? "high"
                                                 : "low",
                          column->name, show_mean(variable, trait->mean).text);
}

/* All variables if they are at most `most`, else those that set the cluster apart most. */
static void add_traits(const medea_cluster_work *work, size_t cluster, size_t most,
                       medea_text *text)
{
    const medea_prepared *prepared = &work->found.prepared;
    const size_t count = prepared->variable_count;
    size_t told = MEDEA_MIN(count, most);
    const medea_trait *traits = work->traits + cluster * count;
    double sizes[MEDEA_MAX_VARIABLES] = {0};
    size_t order[MEDEA_MAX_VARIABLES];
    for (size_t i = 0; count > told && i < count; i++)
        sizes[i] = fabs(traits[i].deviation);
    medea_order_descending(sizes, count, order);
    while (count > most && told > 1 && sizes[order[told - 1]] < NOTABLE)
        told--;
    for (size_t i = 0; i < told; i++) {
        medea_text_add_separator(text, i, told);
        add_trait(&prepared->variables[order[i]], &traits[order[i]], text);
    }
}

static double share_of_rows(const medea_cluster_work *work, size_t cluster)
{
    return (double)work->found.sizes[cluster] / (double)work->points.count;
}

/* A cluster's share of the total of a column. */
typedef struct {
    size_t cluster;
    const char *name; /* NULL for none */
    double share;
    double seconds; /* the cluster's sum, if the column is a time */
} weight;

/* Looks for a time, or else a size, of which the cluster has far more than its share of the rows.
 * Returns the greatest such, or `heaviest` if that is greater still. */
static weight weigh(const medea_cluster_work *work, size_t cluster, weight heaviest)
{
    const medea_prepared *prepared = &work->found.prepared;
    for (size_t i = 0; i < prepared->variable_count; i++) {
        const medea_column *column = prepared->variables[i].column;
        const medea_trait *trait = &work->traits[cluster * prepared->variable_count + i];
        const bool is_time = column->unit == MEDEA_UNIT_SECONDS;
        const weight own = {cluster, column->name, trait->share,
                            is_time ? trait->mean * (double)work->found.sizes[cluster] : 0};
        if ((is_time || column->unit == MEDEA_UNIT_BYTES) &&
            own.share > fmax(0.1, 1.5 * share_of_rows(work, cluster)) &&
            (own.seconds == heaviest.seconds ? own.share > heaviest.share
                                             : own.seconds > heaviest.seconds))
            heaviest = own;
    }
    return heaviest;
}

static void add_sentence(medea_text *text, const medea_text *phrase)
{
    if (phrase->length > 0)
        medea_text_format(text, " %c%s.", toupper(phrase->data[0]), phrase->data + 1);
}

static void tell_classes(const medea_cluster_work *work, const medea_text *phrases,
                         medea_result *result)
{
    const medea_clustering *found = &work->found;
    medea_text text = {0};
    medea_text_format(&text, "The %s %ss %s into %s clusters, which explain %s of the variance.",
                      medea_show_number(work->points.count), found->prepared.data->noun,
                      is_mere_cut(work) ? "are cut" : "fall", medea_show_number(found->k),
                      medea_show_share(1 - found->sse / found->total_sse));
    weight heaviest = {0};
    for (size_t cluster = 1; cluster <= found->k; cluster++)
        heaviest = weigh(work, cluster, heaviest);
    if (heaviest.name) {
        medea_text_format(&text, " Cluster %zu, the %s with ", heaviest.cluster,
                          medea_show_share(share_of_rows(work, heaviest.cluster)));
        add_traits(work, heaviest.cluster, 2, &text);
        medea_text_format(&text, ", accounts for %s of all %s.", medea_show_share(heaviest.share),
                          heaviest.name);
        if (heaviest.cluster <= MOST_TOLD)
            add_sentence(&text, &phrases[heaviest.cluster]);
    } else {
        medea_text_format(&text, " The largest is the %s with ",
                          medea_show_share(share_of_rows(work, 1)));
        add_traits(work, 1, 2, &text);
        medea_text_add(&text, ".");
    }
    medea_headline(result, "%s", medea_text_string(&text));
    result->pool.failed |= text.failed;
    medea_text_release(&text);
}

static void tell_outcome(const medea_cluster_work *work, const medea_text *phrases,
                         medea_result *result)
{
    const medea_clustering *found = &work->found;
    const char *noun = found->prepared.data->noun;
    const medea_label rows = medea_show((double)work->points.count, MEDEA_UNIT_NONE);
    if (work->choice.candidates && work->choice.structure == MEDEA_STRUCTURE_NONE)
        medea_headline(
            result,
            "The %s %ss show no cluster structure: %s. `cluster --k N` divides them all the same.",
            rows.text, noun,
            work->points.count < 20 ? "among so few, only a wide gap would count"
                                    : "they form a single cloud");
    else if (found->k < 2)
        medea_headline(result, "The %s %ss form %s cluster.", rows.text, noun,
                       found->k ? "one" : "no");
    else
        tell_classes(work, phrases, result);
    if (found->sizes[0])
        medea_finding(result, "Too sparse for any cluster, and listed as cluster 0: %s %s%s (%s).",
                      medea_show_number(found->sizes[0]), noun, medea_plural(found->sizes[0]),
                      medea_show_share(share_of_rows(work, 0)));
}

static void tell_cluster(const medea_cluster_work *work, size_t cluster, const medea_text *phrase,
                         medea_result *result)
{
    const medea_prepared *prepared = &work->found.prepared;
    const size_t size = work->found.sizes[cluster];
    medea_text text = {0};
    medea_text_format(&text, "Cluster %zu: %s %s%s (%s) with ", cluster, medea_show_number(size),
                      prepared->data->noun, medea_plural(size),
                      medea_show_share(share_of_rows(work, cluster)));
    add_traits(work, cluster, MOST_TRAITS, &text);
    medea_text_add(&text, ".");
    const weight heaviest = weigh(work, cluster, (weight){0});
    if (heaviest.name)
        medea_text_format(&text, " %s for %s of all %s.",
                          size == 1 ? "It accounts" : "They account",
                          medea_show_share(heaviest.share), heaviest.name);
    add_sentence(&text, phrase);
    medea_finding(result, "%s", medea_text_string(&text));
    result->pool.failed |= text.failed || phrase->failed;
    medea_text_release(&text);
}

/* A few far rows get clusters of their own, and the bulk is left undivided. */
static void advise_on_skew(const medea_cluster_work *work, medea_result *result)
{
    const medea_prepared *prepared = &work->found.prepared;
    if (work->found.k > 0 && (double)work->found.sizes[1] < 0.6 * (double)prepared->row_count)
        return;
    for (size_t i = 0; prepared->row_count >= 100 && i < prepared->variable_count; i++) {
        const medea_variable *variable = &prepared->variables[i];
        if (variable->heavy_tailed && variable->transform == MEDEA_TRANSFORM_NONE &&
            variable->min >= 0) {
            medea_note(result,
                       "A few large values of %s weigh heavily on the distances. "
                       "`--scale auto` takes the logarithms of such columns.",
                       variable->column->name);
            return;
        }
    }
}

bool medea_cluster_tell(const medea_cluster_work *work, medea_result *result)
{
    const size_t k = work->found.k;
    const size_t told = k + work->found.sizes[0] > 1 ? MEDEA_MIN(k, (size_t)MOST_TOLD) : 0;
    medea_text phrases[MOST_TOLD + 1] = {0};
    const bool done = medea_cluster_compose(work, told, phrases, result);
    tell_outcome(work, phrases, result);
    if (work->choice.candidates && work->choice.k > 1)
        tell_evidence(&work->choice, result);
    if (work->options->k && k > 1)
        tell_gaps(work, result);
    if (work->is_noise)
        tell_noise(work, result);
    if (work->stabilities && told > 0)
        tell_stability(work, result);
    for (size_t cluster = 1; cluster <= told; cluster++) {
        tell_cluster(work, cluster, &phrases[cluster], result);
        medea_text_release(&phrases[cluster]);
    }
    medea_prepared_explain(&work->found.prepared, &work->options->prepare, result);
    advise_on_skew(work, result);
    return done;
}
