#include "analysis/causes/factors.h"
#include "analysis/patterns/gaps.h"
#include "base/sort.h"
#include "base/text.h"
#include "store/spread/share.h"
#include <stdlib.h>
#include <string.h>

static const double good = 0.8; /* POP's rule of thumb */

enum { MOST_NODES = 10, MOST_NAMED = 3 };

typedef struct {
    const char *key, *title;
    int depth;
    double value;
    const char *meaning;
} node;

/* The factors in the order of a walk through their tree. */
typedef struct {
    node nodes[MOST_NODES];
    size_t count;
} tree;

static void add_node(tree *all, node added)
{
    all->nodes[all->count++] = added;
}

static void add_branch(tree *all, const medea_factor_tree *factors, bool has_mpi)
{
    add_node(all, (node){"load_balance", "Load balance", 1, factors->load_balance,
                         "some locations have more work than others"});
    add_node(all, (node){"communication", "Communication", 1, factors->communication,
                         has_mpi ? "even the busiest location spends time in MPI"
                                 : "even the busiest thread waits, idles or is in the runtime"});
    if (!has_mpi)
        return;
    add_node(all, (node){"serialisation", "Serialisation", 2, factors->serialisation,
                         "ranks take turns waiting for each other, even on a perfect network"});
    add_node(all, (node){"transfer", "Transfer", 2, factors->transfer,
                         "the network and the MPI library take time"});
}

static void add_hybrid_branches(tree *all, const medea_factors *factors, bool is_openmp)
{
    static const char *const keys[] = {"mpi_load_balance", "mpi_communication", "mpi_serialisation",
                                       "mpi_transfer"};
    static const char *const titles[] = {"MPI load balance", "MPI communication",
                                         "MPI serialisation", "MPI transfer"};
    add_node(all, (node){"mpi_parallel", "MPI efficiency", 1, factors->mpi.parallel,
                         "ranks spend time in MPI"});
    node *branch = &all->nodes[all->count];
    add_branch(all, &factors->mpi, true);
    for (size_t i = 0; i < MEDEA_COUNT(keys); i++)
        branch[i] =
            (node){keys[i], titles[i], branch[i].depth + 1, branch[i].value, branch[i].meaning};
    branch->meaning = "some ranks have more work than others";
    add_node(all, (node){"openmp_parallel", is_openmp ? "OpenMP efficiency" : "Thread efficiency",
                         1, factors->openmp.parallel, "threads wait or idle outside MPI"});
    add_node(all, (node){"openmp_load_balance",
                         is_openmp ? "OpenMP load balance" : "Thread load balance", 2,
                         factors->openmp.load_balance,
                         "some threads have more work than others, or idle through serial code"});
    add_node(all, (node){"openmp_communication",
                         is_openmp ? "OpenMP communication" : "Thread communication", 2,
                         factors->openmp.communication,
                         "even the busiest thread waits or is in the runtime"});
}

static tree grow_tree(const medea_usage *usage)
{
    tree all = {0};
    add_node(&all, (node){"parallel", "Parallel efficiency", 0, usage->factors.whole.parallel,
                          "not all time is useful computation"});
    if (isnan(usage->factors.mpi.parallel))
        add_branch(&all, &usage->factors.whole, usage->has_mpi);
    else
        add_hybrid_branches(&all, &usage->factors, usage->has_openmp);
    return all;
}

/* The least of the factors that are not split into known ones. */
static const node *weakest(const tree *all)
{
    const node *least = NULL, *end = all->nodes + all->count;
    for (const node *at = all->nodes; at < end; at++) {
        const bool is_split = at + 1 < end && at[1].depth > at->depth && !isnan(at[1].value);
        if (!is_split && !isnan(at->value) && (!least || at->value < least->value))
            least = at;
    }
    return least;
}

/* `order` has the locations by useful time, those that count first. */
static void name_the_loaded(const medea_run *run, const medea_factors *factors,
                            const double *useful, const size_t *order, medea_result *result)
{
    const double mean = factors->useful_seconds / factors->threads;
    const size_t least = order[(size_t)factors->threads - 1];
    size_t count = 1;
    while (useful[order[count]] > (useful[order[0]] + mean) / 2)
        count++;
    medea_text names = {0};
    for (size_t i = 0; i < MEDEA_MIN(count, MOST_NAMED); i++) {
        medea_text_add_separator(&names, i, MEDEA_MIN(count, MOST_NAMED + 1));
        medea_text_add(&names, run->locations[order[i]].name);
    }
    if (count > MOST_NAMED)
        medea_text_format(&names, " and %s more", medea_show_number(count - MOST_NAMED));
    medea_finding(
        result, "The load is on %s, with %s%s of useful time. The mean is %s, and %s has %s.",
        medea_text_string(&names), count > 1 ? "up to " : "", medea_show_seconds(useful[order[0]]),
        medea_show_seconds(mean), run->locations[least].name, medea_show_seconds(useful[least]));
    if (isnan(factors->ideal_seconds))
        medea_finding(
            result, "By that difference from the mean, even work would save about %s of the %s.",
            medea_show_seconds(useful[order[0]] - mean), medea_show_seconds(factors->seconds));
    medea_text_release(&names);
}

static void add_extremes(const medea_run *run, const medea_usage *usage, medea_result *result)
{
    if (!(usage->factors.whole.load_balance < 0.95))
        return;
    double *useful = medea_pool_take(&result->pool, run->location_count, sizeof *useful);
    size_t *order = medea_pool_take(&result->pool, run->location_count, sizeof *order);
    if (!useful || !order)
        return;
    for (size_t i = 0; i < run->location_count; i++)
        useful[i] = usage->uses[i].counts ? usage->uses[i].seconds[MEDEA_USE_WORK] : NAN;
    medea_order_descending(useful, run->location_count, order);
    name_the_loaded(run, &usage->factors, useful, order, result);
}

static void add_findings(const medea_run *run, const medea_usage *usage, const tree *all,
                         medea_result *result)
{
    const medea_factors *factors = &usage->factors;
    const node *least = weakest(all);
    if (factors->threads == 1)
        medea_headline(result, "The run has one thread, and %s of its time is useful.",
                       medea_show_share(factors->whole.parallel));
    else if (!least || least->value >= 0.95)
        medea_headline(result, "Parallel efficiency is %s, and no factor is below 95%%.",
                       medea_show_share(factors->whole.parallel));
    else
        medea_headline(result, "Parallel efficiency is %s. %s loses most, at %s: %s.",
                       medea_show_share(factors->whole.parallel), least->title,
                       medea_show_share(least->value), least->meaning);
    add_extremes(run, usage, result);
    if (factors->whole.transfer < 0.95)
        medea_finding(result, "On a perfect network its %s would be %s.",
                      medea_show_seconds(factors->seconds),
                      medea_show_seconds(factors->ideal_seconds));
    if (usage->blind_spot && usage->has_mpi)
        medea_warn(result, "serialisation and transfer are unknown: %s", usage->blind_spot);
    if (!usage->has_mpi && run->process_count > 1)
        medea_warn(result, "the run shows no communication, so any waiting between its processes "
                           "counts as useful");
    for (size_t i = 0; i < run->location_count; i++)
        if (run->locations[i].kind == MEDEA_LOCATION_DEVICE)
            medea_warn(result, "the efficiency is that of the host's threads: devices are left "
                               "out, and waiting for one counts as useful");
    medea_note(result,
               "Useful time is time outside MPI and the threading runtime, %s. Each factor is the "
               "product of those below it.",
               usage->has_window ? "between MPI_Init and MPI_Finalize" : "over the whole run");
}

static void add_summary(const medea_factors *factors, const tree *all, medea_result *result)
{
    const medea_factor_tree *whole = &factors->whole;
    medea_result_value(result, "parallel", medea_real(whole->parallel), MEDEA_UNIT_SHARE);
    medea_result_value(result, "load_balance", medea_real(whole->load_balance), MEDEA_UNIT_SHARE);
    medea_result_value(result, "communication", medea_real(whole->communication), MEDEA_UNIT_SHARE);
    medea_result_value(result, "serialisation", medea_real(whole->serialisation), MEDEA_UNIT_SHARE);
    medea_result_value(result, "transfer", medea_real(whole->transfer), MEDEA_UNIT_SHARE);
    for (size_t i = 1; !isnan(factors->mpi.parallel) && i < all->count; i++)
        medea_result_value(result, all->nodes[i].key, medea_real(all->nodes[i].value),
                           MEDEA_UNIT_SHARE);
    medea_result_value(result, "seconds", medea_real(factors->seconds), MEDEA_UNIT_SECONDS);
    medea_result_value(result, "ideal_seconds", medea_real(factors->ideal_seconds),
                       MEDEA_UNIT_SECONDS);
    medea_result_value(result, "useful_seconds", medea_real(factors->useful_seconds),
                       MEDEA_UNIT_SECONDS);
}

static size_t parent_of(const tree *all, size_t child)
{
    size_t parent = child;
    while (parent > 0 && all->nodes[parent].depth >= all->nodes[child].depth)
        parent--;
    return parent;
}

static void add_table(const tree *all, medea_result *result)
{
    medea_table *table =
        medea_result_table(result, "factors", "Efficiency factors", MEDEA_SHOW_DETAIL,
                           "factor:text part_of:text efficiency:share lost_when:text");
    for (size_t i = 0; i < all->count; i++)
        MEDEA_ROW(table, medea_string(all->nodes[i].key),
                  medea_string(i ? all->nodes[parent_of(all, i)].key : NULL),
                  medea_real(all->nodes[i].value), medea_string(all->nodes[i].meaning));
}

static void draw_tree(const tree *all, medea_result *result)
{
    const char *names[MOST_NODES];
    double values[2][MOST_NODES] = {0};
    for (size_t i = 0; i < all->count; i++) {
        const node *at = &all->nodes[i];
        names[i] =
            medea_pool_format(&result->pool, "%s: %s%.*s", at->title, medea_show_share(at->value),
                              (int)strlen(" ·") * at->depth, " · · ·");
        values[at->value < good][i] = isnan(at->value) ? 0 : at->value;
    }
    medea_figure *figure = medea_result_figure(
        result,
        &(medea_figure){.name = "efficiency",
                        .title = "Efficiency tree",
                        .caption =
                            "Each factor is the product of those below it that have one dot more.",
                        .x = {"efficiency", MEDEA_UNIT_SHARE, .max = 1},
                        .y = {.categories = names, .category_count = all->count}});
    for (int poor = 0; poor <= 1; poor++)
        medea_figure_add(figure,
                         &(medea_layer){MEDEA_MARK_STACKED_BARS, poor ? "below 80%" : "80% or more",
                                        poor, .count = all->count, .y = values[poor]});
}

static medea_status report(medea_inquiry *inquiry, medea_result *result, medea_error *err)
{
    medea_usage usage = {0};
    medea_status status = medea_usage_measure(inquiry, &usage, result, err);
    if (status == MEDEA_OK) {
        const tree all = grow_tree(&usage);
        if (inquiry->blocks && !usage.blind_spot)
            medea_warn_of_gaps(inquiry->blocks, result);
        add_findings(inquiry->run, &usage, &all, result);
        add_summary(&usage.factors, &all, result);
        add_table(&all, result);
        draw_tree(&all, result);
        status = medea_dispersion(inquiry, &usage, result, err);
    }
    free(usage.uses);
    return status;
}

medea_status medea_efficiency(medea_store *store, const medea_run *run,
                              const medea_cause_options *options, medea_result *result,
                              medea_error *err)
{
    if (options->shared)
        return report(options->shared, result, err);
    medea_share share = {0};
    const bool divides = medea_ranks_are_idle() && medea_has_events(run);
    medea_status status = divides ? medea_share_offer(MEDEA_JOB_EFFICIENCY, store, run,
                                                      &options->rules, 1, &share, err)
                                  : MEDEA_OK;
    medea_inquiry own = {
        .store = store, .run = divides ? &share.run : run, .rules = options->rules};
    status = status == MEDEA_OK ? report(&own, result, err) : medea_ranks_finish(status, err);
    medea_inquiry_release(&own);
    medea_share_release(&share);
    return status;
}
