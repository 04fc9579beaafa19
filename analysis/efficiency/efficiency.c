#include "analysis/efficiency/efficiency.h"
#include "analysis/cores/cores.h"
#include "analysis/devices/usage.h"
#include "analysis/waits/gaps.h"
#include "base/sort.h"
#include "base/text.h"
#include <string.h>

static const double good = 0.8;      /* POP's rule of thumb */
static const double flawless = 0.95; /* a factor from here on is not worth a sentence */

enum { MOST_NODES = 14, MOST_NAMED = 3 };

typedef struct {
    const char *key, *title;
    int depth;
    double value, low, high;
    const char *cause; /* what wastes time where it is low, as the subject of a sentence */
} node;

/* The factors in the order of a walk through their tree. */
typedef struct {
    node nodes[MOST_NODES];
    size_t count;
    bool lacks_cores;
} tree;

#define WHOLE(factors, name) (factors)->whole.name, (factors)->low.name, (factors)->high.name
#define EXACTLY(value) value, value, value

static const char serialising[] = "Waiting that would remain on a perfect network",
                  transferring[] = "Moving data through the network and the MPI library";

static void add_nodes(tree *all, const node *nodes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        all->nodes[all->count++] = nodes[i];
}

static void add_branch(tree *all, const medea_factors *factors, bool has_mpi)
{
    const node nodes[] = {
        {"load_balance", "load balance", 1, WHOLE(factors, load_balance),
         has_mpi ? "Uneven work between ranks" : "Uneven work between threads"},
        {"communication", "communication efficiency", 1, WHOLE(factors, communication),
         has_mpi ? "The busiest rank's time in MPI"
                 : "The busiest thread's waiting, idling and time in the runtime"},
        {"serialisation", "serialisation efficiency", 2, WHOLE(factors, serialisation),
         serialising},
        {"transfer", "transfer efficiency", 2, WHOLE(factors, transfer), transferring}};
    add_nodes(all, nodes, has_mpi ? 4 : 2);
}

static void add_hybrid_branches(tree *all, const medea_factors *factors, bool is_openmp)
{
    const medea_factor_tree *mpi = &factors->mpi, *threads = &factors->openmp;
    const node nodes[] = {
        {"mpi_parallel", "MPI efficiency", 1, EXACTLY(mpi->parallel), "Time in MPI"},
        {"mpi_load_balance", "MPI load balance", 2, EXACTLY(mpi->load_balance),
         "Uneven work between ranks"},
        {"mpi_communication", "MPI communication efficiency", 2, EXACTLY(mpi->communication),
         "The busiest rank's time in MPI"},
        {"mpi_serialisation", "MPI serialisation efficiency", 3, mpi->serialisation,
         mpi->communication / factors->high.transfer,
         MEDEA_MIN(1, mpi->communication / factors->low.transfer), serialising},
        {"mpi_transfer", "MPI transfer efficiency", 3, WHOLE(factors, transfer), transferring},
        {"openmp_parallel", is_openmp ? "OpenMP efficiency" : "thread efficiency", 1,
         EXACTLY(threads->parallel), "The threads' waiting and idling outside MPI"},
        {"openmp_load_balance", is_openmp ? "OpenMP load balance" : "thread load balance", 2,
         EXACTLY(threads->load_balance), "Uneven work between threads, serial code included,"},
        {"openmp_communication",
         is_openmp ? "OpenMP communication efficiency" : "thread communication efficiency", 2,
         EXACTLY(threads->communication), "The busiest thread's waiting and time in the runtime"}};
    add_nodes(all, nodes, MEDEA_COUNT(nodes));
}

static tree grow_tree(const medea_inquiry *inquiry, const medea_factors *factors)
{
    tree all = {{{"parallel", "parallel efficiency", 0, WHOLE(factors, parallel),
                  "All that is not useful work"}},
                .count = 1};
    bool has_teams = false;
    for (size_t i = 0; i < inquiry->places.count; i++)
        has_teams |= inquiry->places.items[i].is_parallel;
    if (isnan(factors->mpi.parallel))
        add_branch(&all, factors, medea_inquiry_communicates(inquiry));
    else
        add_hybrid_branches(&all, factors, has_teams);
    return all;
}

/* Each device's time is the run's, so they are used as well as they compute in it. */
static tree grow_device_tree(const medea_device_loads *loads, double seconds)
{
    const double length_ns = MEDEA_MAX(1e9 * seconds, loads->most_busy_ns);
    return (tree){
        {{"device_parallel", "device efficiency", 0, EXACTLY(loads->mean_compute_ns / length_ns),
          "All that is not a computing kernel"},
         {"device_load_balance", "device load balance", 1,
          EXACTLY(loads->mean_compute_ns / loads->most_compute_ns), "Uneven work between the GPUs"},
         {"device_communication", "device communication efficiency", 1,
          EXACTLY(loads->most_compute_ns / loads->most_busy_ns),
          "The GPUs' exposed communication and copying"},
         {"device_orchestration", "device orchestration efficiency", 1,
          EXACTLY(loads->most_busy_ns / length_ns), "Leaving the GPUs without work"}},
        .count = 4};
}

/* A message whose receiver has no core looks like a slow one. */
static void clear_the_network(tree *all)
{
    all->lacks_cores = true;
    for (node *at = all->nodes; at < all->nodes + all->count; at++)
        if (at->cause == transferring)
            at->cause = "Time in MPI calls, with or without a core,";
}

static bool is_range(const node *factor)
{
    return factor->high - factor->low > MEDEA_WIDEST_RANGE;
}

static const char *show_factor(const node *factor, medea_pool *pool)
{
    return is_range(factor) ? medea_pool_format(pool, "%s to %s", medea_show_share(factor->low),
                                                medea_show_share(factor->high))
                            : medea_pool_text(pool, medea_show_share(factor->value));
}

/* The least of the factors that are not split into known ones. */
static const node *weakest(const tree *all)
{
    const node *least = NULL, *end = all->nodes + all->count;
    for (const node *at = all->nodes; at < end; at++) {
        const bool is_split =
            at + 1 < end && at[1].depth > at->depth && !isnan(at[1].value) && !is_range(at + 1);
        if (!is_split && !isnan(at->value) && !is_range(at) && (!least || at->value < least->value))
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
    while (count < (size_t)factors->threads && useful[order[count]] > (useful[order[0]] + mean) / 2)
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

static void add_extremes(const medea_inquiry *inquiry, const medea_factors *factors,
                         medea_result *result)
{
    const medea_run *run = inquiry->run;
    const medea_location_account *accounts = inquiry->account.locations;
    if (!(factors->whole.load_balance < flawless))
        return;
    double *useful = medea_pool_take(&result->pool, run->location_count, sizeof *useful);
    size_t *order = medea_pool_take(&result->pool, run->location_count, sizeof *order);
    if (!useful || !order)
        return;
    for (size_t i = 0; i < run->location_count; i++)
        useful[i] = accounts[i].counts ? accounts[i].use_ns[MEDEA_USE_WORK] / 1e9 : NAN;
    medea_order_descending(useful, run->location_count, order);
    name_the_loaded(run, factors, useful, order, result);
}

/* What the factors are shares of. That is not "the run" if most of the run is left out. */
static const char *scope_of(const medea_run *run, const medea_factors *factors, medea_pool *pool)
{
    int64_t length_ns = 0;
    for (size_t i = 0; !run->window && i < run->location_count; i++)
        if (run->locations[i].kind == MEDEA_LOCATION_THREAD)
            length_ns = MEDEA_MAX(length_ns, run->locations[i].last_ns);
    return 1e9 * factors->seconds >= (double)length_ns / 2
               ? "the run"
               : medea_pool_format(pool, "the %s that remain without start-up, shutdown and pauses",
                                   medea_show_seconds(factors->seconds));
}

static void add_headline(const medea_run *run, const medea_factors *factors, const tree *all,
                         medea_result *result)
{
    const node *least = weakest(all);
    const char *parallel = show_factor(all->nodes, &result->pool);
    if (factors->threads == 1)
        medea_headline(result, "The run has one thread, and %s of its time is useful.", parallel);
    else if (!least)
        medea_headline(result, "Parallel efficiency is %s.", parallel);
    else if (least->value >= flawless)
        medea_headline(result, "Parallel efficiency is %s, and no known factor is below %s.",
                       parallel, medea_show_share(flawless));
    else
        medea_headline(result, "Parallel efficiency is %s. %s wastes %s of %s (%s %s).", parallel,
                       least->cause, medea_show_share(1 - least->value),
                       scope_of(run, factors, &result->pool), least->title,
                       medea_show_share(least->value));
}

/* Where devices do the work, what their hosts lose matters only as it leaves them idle. */
static void add_device_findings(const medea_inquiry *inquiry, const medea_factors *factors,
                                const tree *devices, medea_result *result)
{
    const node *least = weakest(devices);
    const char *efficiency = show_factor(devices->nodes, &result->pool);
    if (!least || least->value >= flawless)
        medea_headline(result, "The GPUs compute for %s of the run.", efficiency);
    else
        medea_headline(result, "The GPUs compute for %s of the run. %s wastes %s of it (%s %s).",
                       efficiency, least->cause, medea_show_share(1 - least->value), least->title,
                       medea_show_share(least->value));
    double lost_ns[MEDEA_USE_NONE] = {0}, all_ns = 0;
    for (size_t i = 0; i < inquiry->run->location_count; i++) {
        const medea_location_account *at = &inquiry->account.locations[i];
        if (!medea_computes_outside(&inquiry->run->locations[i]))
            continue;
        for (size_t use = 0; use < MEDEA_USE_NONE; use++)
            lost_ns[use] += at->use_ns[use];
        all_ns += 1e9 * factors->seconds;
    }
    static const char *const uses[MEDEA_USE_NONE] = {
        [MEDEA_USE_WORK] = "in their own work",
        [MEDEA_USE_MPI] = "in MPI",
        [MEDEA_USE_THREADING] = "in the threading runtime",
        [MEDEA_USE_DEVICE] = "launching or waiting for the GPUs"};
    size_t order[MEDEA_USE_NONE], count = 0;
    medea_order_descending(lost_ns, MEDEA_USE_NONE, order);
    while (count < MEDEA_USE_NONE && lost_ns[order[count]] > 0.001 * all_ns)
        count++;
    medea_text text = {0};
    for (size_t i = 0; i < count; i++) {
        medea_text_add_separator(&text, i, count);
        medea_text_format(&text, "%s %s", medea_show_share(lost_ns[order[i]] / all_ns),
                          uses[order[i]]);
    }
    if (count > 0)
        medea_finding(result, "The hosts' main threads spend %s.", medea_text_string(&text));
    medea_text_release(&text);
    medea_tell_unknown(inquiry, result);
    medea_note(result,
               "Factors that begin with device are those of the GPUs. The others are those of "
               "the hosts' threads, whose waiting for a GPU is not useful time.");
}

static void add_findings(const medea_inquiry *inquiry, const medea_factors *factors,
                         const tree *all, medea_result *result)
{
    add_headline(inquiry->run, factors, all, result);
    medea_tell_unknown(inquiry, result);
    add_extremes(inquiry, factors, result);
    if (factors->whole.transfer < flawless && !all->lacks_cores)
        medea_finding(result, "On a perfect network its %s would be %s.",
                      medea_show_seconds(factors->seconds),
                      medea_show_seconds(factors->ideal_seconds));
    for (const node *at = all->nodes + 1; at < all->nodes + all->count; at++)
        if (is_range(at))
            medea_finding(result, "Since some time is unknown, %s is somewhere from %s.", at->title,
                          show_factor(at, &result->pool));
    medea_note(result,
               "Useful time is time outside MPI and the threading runtime, %s. Each factor is the "
               "product of those below it.",
               inquiry->account.from_init && inquiry->account.to_finalize
                   ? "between MPI_Init and MPI_Finalize"
                   : "over all that was recorded");
}

static void add_warnings(const medea_inquiry *inquiry, const medea_factors *factors,
                         medea_result *result)
{
    const medea_run *run = inquiry->run;
    const bool has_mpi = medea_inquiry_communicates(inquiry);
    const char *blind_spot = inquiry->blocks ? medea_inquiry_blind_spot(inquiry)
                                             : "a profile does not tell the order of events";
    size_t missing = 0;
    for (const medea_location *at = run->locations; at < run->locations + run->location_count;
         at++) {
        missing += at->kind == MEDEA_LOCATION_THREAD && at->state == MEDEA_LOCATION_MISSING;
        if (at->kind == MEDEA_LOCATION_DEVICE && !medea_has_streams(run))
            medea_warn(result,
                       "the efficiency is that of the threads: what runs beside them is left out");
    }
    if (inquiry->account.is_cut)
        medea_warn(
            result,
            "the factors cover only the first %s of the run, after which a location is cut off",
            medea_show_seconds((double)inquiry->landmarks.cut_ns / 1e9));
    if (factors->paused_seconds > 0)
        medea_warn(result, "the factors leave out %s in which recording was paused",
                   medea_show_seconds(factors->paused_seconds));
    if (missing > 0)
        medea_warn(result, "the factors leave out %zu missing location%s", missing,
                   medea_plural(missing));
    if (blind_spot && has_mpi && factors->seconds > 0 && isnan(factors->whole.transfer))
        medea_warn(result, "serialisation and transfer are unknown: %s", blind_spot);
    else if (inquiry->blocks)
        medea_warn_of_gaps(inquiry->blocks, result);
    if (!has_mpi && run->process_count > 1 && !medea_has_streams(run))
        medea_warn(result, "the run shows no communication, so any waiting between its processes "
                           "counts as useful");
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
    for (const node *at = all->nodes; at < all->nodes + all->count; at++)
        for (int high = 0; is_range(at) && high <= 1; high++)
            medea_result_value(
                result, medea_pool_format(&result->pool, "%s_%s", at->key, high ? "high" : "low"),
                medea_real(high ? at->high : at->low), MEDEA_UNIT_SHARE);
    medea_result_value(result, "seconds", medea_real(factors->seconds), MEDEA_UNIT_SECONDS);
    medea_result_value(result, "ideal_seconds", medea_real(factors->ideal_seconds),
                       MEDEA_UNIT_SECONDS);
    medea_result_value(result, "useful_seconds", medea_real(factors->useful_seconds),
                       MEDEA_UNIT_SECONDS);
    medea_result_value(result, "unknown_seconds", medea_real(factors->unknown_seconds),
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
    medea_table *table = medea_result_table(
        result, "factors", "Efficiency factors", MEDEA_SHOW_DETAIL,
        "factor:text part_of:text efficiency:share low:share high:share lost_to:text");
    for (size_t i = 0; i < all->count; i++)
        MEDEA_ROW(table, medea_string(all->nodes[i].key),
                  medea_string(all->nodes[i].depth ? all->nodes[parent_of(all, i)].key : NULL),
                  medea_real(all->nodes[i].value), medea_real(all->nodes[i].low),
                  medea_real(all->nodes[i].high), medea_string(all->nodes[i].cause));
}

static void draw_tree(const tree *all, medea_result *result)
{
    const char *names[MOST_NODES];
    double values[2][MOST_NODES] = {0};
    for (size_t i = 0; i < all->count; i++) {
        const node *at = &all->nodes[i];
        names[i] = medea_pool_format(&result->pool, "%s: %s%.*s", at->title,
                                     show_factor(at, &result->pool), (int)strlen(" ·") * at->depth,
                                     " · · ·");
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

medea_status medea_efficiency(medea_inquiry *inquiry, medea_result *result, medea_error *err)
{
    medea_factors factors = {0};
    medea_device_loads loads = {0};
    medea_status status =
        medea_has_streams(inquiry->run) ? medea_device_loads_find(inquiry, &loads, err) : MEDEA_OK;
    if (status == MEDEA_OK)
        status = medea_factors_find(inquiry, &factors, err);
    medea_cores cores = {0};
    if (status == MEDEA_OK)
        status = medea_cores_judge(inquiry->store, inquiry->run, &cores, err);
    const bool lacks_cores = cores.verdict != MEDEA_CORES_ENOUGH;
    medea_cores_release(&cores);
    if (status == MEDEA_OK)
        status = medea_cores_tell(inquiry->store, inquiry->run, false, result, err);
    if (status != MEDEA_OK)
        return status;
    medea_error why;
    const medea_status saved = medea_factors_save(inquiry, &factors, &why);
    if (saved == MEDEA_ERR_INTERRUPTED)
        return medea_fail(err, saved, "%s", why.message);
    if (saved != MEDEA_OK)
        medea_warn(result, "the factors were not saved for SQL: %s", why.message);
    tree hosts = grow_tree(inquiry, &factors);
    if (lacks_cores)
        clear_the_network(&hosts);
    const bool uses_devices =
        loads.most_busy_ns > 0 || (inquiry->run->window && medea_has_streams(inquiry->run));
    tree all = uses_devices ? grow_device_tree(&loads, factors.seconds) : (tree){0};
    add_warnings(inquiry, &factors, result);
    if (factors.seconds == 0)
        medea_headline(result, "This part has no efficiency: %s.",
                       factors.paused_seconds > 0
                           ? "recording was paused for all of it"
                           : "the factors and the account leave out start-up and shutdown");
    else if (all.count > 0)
        add_device_findings(inquiry, &factors, &all, result);
    else
        add_findings(inquiry, &factors, &hosts, result);
    for (size_t i = 0; i < all.count; i++)
        medea_result_value(result, all.nodes[i].key, medea_real(all.nodes[i].value),
                           MEDEA_UNIT_SHARE);
    add_summary(&factors, &hosts, result);
    if (all.count == 0)
        medea_result_value(result, "device_load_balance", medea_null(), MEDEA_UNIT_SHARE);
    add_nodes(&all, hosts.nodes, factors.threads > 0 ? hosts.count : 0);
    add_table(&all, result);
    medea_account_present(inquiry, result);
    if (factors.seconds == 0)
        return MEDEA_OK;
    draw_tree(&all, result);
    status = medea_dispersion(inquiry, &factors, result, err);
    return status == MEDEA_OK ? medea_cores_tell(inquiry->store, inquiry->run, true, result, err)
                              : status;
}
