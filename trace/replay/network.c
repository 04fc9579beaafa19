#include "trace/replay/network.h"
#include "base/sort.h"
#include <gsl/gsl_fit.h>
#include <math.h>
#include <stdlib.h>

static double curve_seconds(const medea_cost_curve *curve, double bytes)
{
    const medea_cost *high = curve->points, *last = curve->points + curve->count - 1;
    while (high < last && high->bytes < bytes)
        high++;
    if (high == curve->points)
        return high->seconds;
    const medea_cost *low = high - 1;
    const double slope = (high->seconds - low->seconds) / (high->bytes - low->bytes);
    return high->seconds + (bytes - high->bytes) * (bytes > high->bytes ? fmax(slope, 0) : slope);
}

double medea_message_seconds(const medea_network *network, double bytes)
{
    return network->messages.count > 0 ? curve_seconds(&network->messages, bytes)
                                       : network->latency_seconds + bytes * network->byte_seconds;
}

double medea_gap_seconds(const medea_network *network, double bytes)
{
    return network->gaps.count > 0
               ? curve_seconds(&network->gaps, bytes)
               : fmax(medea_message_seconds(network, bytes) - medea_message_seconds(network, 0), 0);
}

double medea_overhead_seconds(const medea_network *network, double bytes)
{
    const medea_cost_curve *curve = &network->overheads;
    return curve->count > 0 && bytes <= curve->points[curve->count - 1].bytes
               ? curve_seconds(curve, bytes)
               : 0;
}

/* The least size at which the curve rises through `seconds`. It may also fall, where MPI turns to
 * another algorithm. A time below all points is that of the cheapest. */
static double curve_bytes(const medea_cost_curve *curve, double seconds)
{
    const medea_cost *cheapest = curve->points, *last = curve->points + curve->count - 1;
    for (const medea_cost *low = curve->points; low < last; low++) {
        const medea_cost *high = low + 1;
        if (low->seconds <= seconds && low->seconds < high->seconds &&
            (seconds <= high->seconds || high == last))
            return low->bytes + (seconds - low->seconds) * (high->bytes - low->bytes) /
                                    (high->seconds - low->seconds);
        cheapest = high->seconds < cheapest->seconds ? high : cheapest;
    }
    return seconds > last->seconds ? last->bytes : cheapest->bytes;
}

/* The depth of a binary tree over `members`. */
static double rounds(uint32_t members)
{
    return members > 2 ? 32 - __builtin_clz(members - 1) : 1;
}

/* Whether a member ends up with a block from each giver, not with one block in all. */
static bool collects_blocks(medea_operation operation)
{
    return operation == MEDEA_OPERATION_GATHER || operation == MEDEA_OPERATION_ALLGATHER ||
           operation == MEDEA_OPERATION_ALLTOALL || operation == MEDEA_OPERATION_REDUCE_SCATTER;
}

/* The operation's curve for the nearest number of processes, or NULL. */
static const medea_cost_curve *curve_for(const medea_network *network, medea_operation operation,
                                         int64_t members)
{
    const medea_cost_curve *best = NULL;
    for (size_t i = 0; i < network->collective_count; i++) {
        const medea_cost_curve *curve = &network->collectives[i];
        if (curve->operation == operation &&
            (!best || llabs(curve->processes - members) < llabs(best->processes - members)))
            best = curve;
    }
    return best;
}

static double growth(const medea_cost_curve *curve, uint32_t members)
{
    return collects_blocks(curve->operation) ? (double)members / curve->processes
                                             : rounds(members) / rounds(curve->processes);
}

double medea_collective_seconds(const medea_network *network, medea_operation operation,
                                uint32_t members, double bytes)
{
    const medea_cost_curve *curve = curve_for(network, operation, members);
    const double depth = rounds(members);
    if (curve)
        return growth(curve, members) * curve_seconds(curve, bytes);
    return depth * medea_message_seconds(
                       network, collects_blocks(operation) ? bytes * members / depth : bytes);
}

/* OTF2 counts the bytes received from every giver, even where they are reduced to one block. */
static double block_bytes(const medea_need *need)
{
    return (double)need->bytes / need->giver_count;
}

static bool is_transfer(const medea_graph *graph, const medea_need *need)
{
    return need->kind <= MEDEA_NEED_BUFFER ||
           (need->kind <= MEDEA_NEED_MPI_BARRIER &&
            graph->gatherings[need->gathering].operation < MEDEA_OPERATION_CREATE);
}

/* A measured cost on the new network replaces the whole time, unless the old one's was measured
 * alike: a tree of messages would be too rough a guess to compare it with. An unknown size is taken
 * to be that which explains the time. */
static medea_transfer collective_transfer(const medea_network *measured,
                                          const medea_network *network,
                                          const medea_gathering *gathering, const medea_need *need,
                                          double since_ns)
{
    const medea_operation operation = gathering->operation;
    const uint32_t members = gathering->member_count;
    const medea_cost_curve *old = curve_for(measured, operation, members);
    const double bytes = old && need->lacks_size
                             ? curve_bytes(old, since_ns / 1e9 / growth(old, members))
                             : block_bytes(need);
    const bool replaces = !old && curve_for(network, operation, members);
    if (replaces && need->lacks_size)
        return (medea_transfer){0, 0};
    return (medea_transfer){
        replaces ? since_ns : 1e9 * medea_collective_seconds(measured, operation, members, bytes),
        1e9 * medea_collective_seconds(network, operation, members, bytes)};
}

static medea_transfer message_transfer(const medea_network *measured, const medea_network *network,
                                       double bytes)
{
    return (medea_transfer){1e9 * medea_message_seconds(measured, bytes),
                            1e9 * medea_message_seconds(network, bytes)};
}

/* A trace does not tell how many partners a member of MPI_Alltoallv has. With few, its data costs
 * about what one message does, so that holds if it explains the time better than all of them do. */
static medea_transfer sparse_transfer(const medea_network *measured, const medea_network *network,
                                      const medea_gathering *gathering, const medea_need *need,
                                      double since_ns)
{
    if (need->lacks_size && measured->messages.count > 0)
        return message_transfer(measured, network,
                                curve_bytes(&measured->messages, since_ns / 1e9));
    const medea_transfer few = message_transfer(measured, network, need->bytes);
    const double all_ns =
        1e9 * medea_collective_seconds(measured, gathering->operation, gathering->member_count,
                                       block_bytes(need));
    return !need->lacks_size && fabs(since_ns - few.old_ns) < fabs(since_ns - all_ns)
               ? few
               : collective_transfer(measured, network, gathering, need, since_ns);
}

medea_transfer medea_transfer_of(const medea_network *measured, const medea_network *network,
                                 const medea_graph *graph, const medea_need *need, double since_ns)
{
    if (!is_transfer(graph, need))
        return (medea_transfer){0, 0};
    if (!medea_need_gathers(need))
        return message_transfer(measured, network, need->bytes);
    const medea_gathering *gathering = &graph->gatherings[need->gathering];
    return gathering->is_sparse ? sparse_transfer(measured, network, gathering, need, since_ns)
                                : collective_transfer(measured, network, gathering, need, since_ns);
}

bool medea_network_lacks_sizes(const medea_graph *graph)
{
    for (const medea_row *row = graph->rows; row < graph->rows + graph->row_count; row++)
        for (size_t i = 0; row->count > 0 && i < row->steps[row->count].first_need; i++)
            if (row->needs[i].lacks_size && is_transfer(graph, &row->needs[i]))
                return true;
    return false;
}

/* From best to worst: only while its receiver waits does a message's whole time show. */
enum { AWAITED, COLLECTIVE, EARLY, SAMPLE_KINDS };
enum { SIZE_CLASSES = 48, MOST_SAMPLES = 1024 };

/* Keeps every `stride`th sample, and doubles the stride when it is full. */
typedef struct {
    double bytes[MOST_SAMPLES], seconds[MOST_SAMPLES];
    size_t count;
    uint64_t seen;
    unsigned stride_bits;
} size_class;

static void keep(size_class *classes, double bytes, double seconds)
{
    size_class *class = &classes[MEDEA_MIN(ilogb(bytes + 1), SIZE_CLASSES - 1)];
    if (class->seen++ % (UINT64_C(1) << class->stride_bits) != 0)
        return;
    if (class->count == MOST_SAMPLES) {
        for (class->count = 0; class->count < MOST_SAMPLES / 2; class->count++) {
            class->bytes[class->count] = class->bytes[2 * class->count];
            class->seconds[class->count] = class->seconds[2 * class->count];
        }
        class->stride_bits++;
    }
    class->bytes[class->count] = bytes;
    class->seconds[class->count++] = seconds;
}

static void sample_step(const medea_graph *graph, const medea_row *row, const medea_step *step,
                        bool shares_link, size_class (*classes)[SIZE_CLASSES])
{
    double received = 0;
    const medea_need *last = NULL;
    int64_t met_ns = MEDEA_NEVER;
    for (const medea_need *need = row->needs + step->first_need;
         need < row->needs + step[1].first_need; need++) {
        const medea_need *later =
            row->needs + MEDEA_MIN((size_t)(need - row->needs) + 2 * MEDEA_LOOKAHEAD,
                                   row->steps[row->count].first_need - 1);
        if (later->kind == MEDEA_NEED_MESSAGE)
            __builtin_prefetch(&graph->rows[later->source.location].steps[later->source.index]);
        received += need->kind == MEDEA_NEED_MESSAGE ? need->bytes : 0;
        if (medea_need_met_ns(graph, need) > met_ns) {
            met_ns = medea_need_met_ns(graph, need);
            last = need;
        }
    }
    if (!last || !is_transfer(graph, last))
        return;
    const double seconds = (double)(step->to_ns - MEDEA_MAX(met_ns, step->from_ns)) / 1e9;
    if (medea_need_gathers(last)) {
        const medea_gathering *gathering = &graph->gatherings[last->gathering];
        const double depth = rounds(gathering->member_count);
        keep(classes[COLLECTIVE],
             collects_blocks(gathering->operation) ? last->bytes / depth : block_bytes(last),
             seconds / depth);
    } else {
        keep(
            classes[met_ns >= step->from_ns && last->kind != MEDEA_NEED_DELIVERY ? AWAITED : EARLY],
            shares_link ? fmax(received, last->bytes) : last->bytes, seconds);
    }
}

static double median(double *values, size_t count)
{
    medea_sort(values, count);
    return medea_quantile(values, count, 0.5);
}

/* Least squares of the relative errors, so that small messages decide the latency. */
static void fit_line(size_class *classes, medea_network_fit *fit)
{
    double bytes[SIZE_CLASSES], seconds[SIZE_CLASSES], weights[SIZE_CLASSES], unused;
    size_t count = 0;
    for (size_class *class = classes; class < classes + SIZE_CLASSES; class ++) {
        if (class->count == 0)
            continue;
        fit->sample_count += class->seen;
        bytes[count] = median(class->bytes, class->count);
        seconds[count] = median(class->seconds, class->count);
        weights[count] = (double)class->count / pow(seconds[count] + 1e-9, 2);
        count++;
    }
    if (count == 0)
        return;
    medea_network *line = &fit->network;
    fit->is_separable = bytes[count - 1] >= 2 * bytes[0] + 1024;
    if (fit->is_separable)
        gsl_fit_wlinear(bytes, 1, weights, 1, seconds, 1, count, &line->latency_seconds,
                        &line->byte_seconds, &unused, &unused, &unused, &unused);
    if (line->latency_seconds >= 0 && line->byte_seconds > 0)
        return;
    /* One term has to explain it all: bandwidth for large messages, else latency. */
    const bool by_size = line->latency_seconds < 0 || (!fit->is_separable && bytes[0] > 65536);
    *line = (medea_network){0};
    for (size_t i = 0; !by_size && i < count; i++)
        bytes[i] = 1;
    gsl_fit_wmul(bytes, 1, weights, 1, seconds, 1, count,
                 by_size ? &line->byte_seconds : &line->latency_seconds, &unused, &unused);
}

bool medea_network_estimate(const medea_graph *graph, bool shares_link, medea_network_fit *out)
{
    size_class(*classes)[SIZE_CLASSES] = calloc(SAMPLE_KINDS, sizeof *classes);
    if (!classes)
        return false;
    *out = (medea_network_fit){0};
    for (const medea_row *row = graph->rows; row < graph->rows + graph->row_count; row++)
        for (size_t i = 0; i < row->count; i++)
            sample_step(graph, row, &row->steps[i], shares_link, classes);
    for (size_t kind = 0; kind < SAMPLE_KINDS && out->sample_count == 0; kind++)
        fit_line(classes[kind], out);
    free(classes);
    return true;
}
