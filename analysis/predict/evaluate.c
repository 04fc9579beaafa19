#include "analysis/predict/application.h"

/* Relative deviations that no run can measure, since they lie beyond the runs. */
#define COST_DRIFT 0.015    /* of an operation's cost, each time that the work grows by e */
#define TEMPLATE_DOUBT 0.25 /* of communication and of waiting */
#define STARTUP_DOUBT 0.1
#define OTHER_PROCESSOR_DOUBT 0.15
#define UNSEEN_MEMORY_SHARE                                                                        \
    0.3 /* of the time, that may wait for memory besides the passes over it */

#define USUAL_CACHE_BYTES 12e6
/* A random access takes 15% longer in 4 times the memory, and about two thirds of a time go so. */
#define CREEP_EXPONENT 0.07
#define LEAST_SEEN_BYTES 2e6 /* of data, for its growth to stand out from the libraries' memory */

static medea_scaling_estimate product(medea_scaling_estimate a, medea_scaling_estimate b)
{
    const double value = a.value * b.value;
    return (medea_scaling_estimate){
        value, fmax(value - hypot((a.value - a.low) * b.value, (b.value - b.low) * a.value), 0),
        value + hypot((a.high - a.value) * b.value, (b.high - b.value) * a.value)};
}

static medea_scaling_estimate doubted(double value, double deviation)
{
    const double ratio = exp(MEDEA_SCALING_Z * deviation);
    return (medea_scaling_estimate){value, value / ratio, value * ratio};
}

/* Counts of one program err together, so their intervals add up. */
static void add_scaled(medea_scaling_estimate *sum, medea_scaling_estimate part, double factor)
{
    sum->value += factor * part.value;
    sum->low += factor * part.low;
    sum->high += factor * part.high;
}

/* Even beyond the caches an access gets dearer with the data, as more of the page tables miss. The
 * runs show that only up to their own size. */
static double creep(const medea_application *model, double data)
{
    if (model->largest_data < LEAST_SEEN_BYTES)
        return 1;
    return pow(fmax(data / fmax(model->largest_data, USUAL_CACHE_BYTES), 1), CREEP_EXPONENT);
}

void medea_application_count(const medea_application *model, const double *at,
                             medea_scaling_estimate *counts)
{
    const double data = medea_application_data_bytes(model, at);
    for (size_t i = 0; i < model->count_count; i++) {
        const medea_count *count = &model->counts[i];
        counts[i] = (medea_scaling_estimate){0};
        add_scaled(&counts[i], medea_scaling_predict(count->model, at),
                   medea_cache_slowdown(count->cache, data) *
                       (medea_count_is_time(model, count) ? creep(model, data) : 1));
        if (count->per != MEDEA_NONE)
            counts[i] = product(counts[i], counts[count->per]);
    }
}

double medea_application_speed(const medea_application *model, const medea_machine *machine)
{
    return machine ? medea_machine_speed(machine, model->compute_rate, model->is_calibrated) : 1;
}

double medea_application_data_bytes(const medea_application *model, const double *at)
{
    if (!model->memory)
        return 0;
    const double libraries = model->memory->regimes[0].formulas[0].terms[0].coefficient;
    return fmax(medea_scaling_value(model->memory, at) - fmax(libraries, 0), 0);
}

/* Between two sizes, a byte's time goes with the logarithm of the size. NaN without rates. */
static double byte_seconds(const medea_memory_rate *rates, size_t count, double bytes)
{
    size_t high = 0;
    while (high + 1 < count && rates[high].bytes < bytes)
        high++;
    if (high == 0 || bytes >= rates[high].bytes)
        return count > 0 ? 1 / rates[high].rate : NAN;
    const double share =
        log(bytes / rates[high - 1].bytes) / log(rates[high].bytes / rates[high - 1].bytes);
    return (1 - share) / rates[high - 1].rate + share / rates[high].rate;
}

/* On the measured machine. Without its hardware file, it is taken to be a usual one. */
static double own_byte_seconds(const medea_application *model, double bytes)
{
    static const medea_memory_rate usual[] = {{USUAL_CACHE_BYTES, 40e9},
                                              {4 * USUAL_CACHE_BYTES, 15e9}};
    return model->memory_rate_count > 0
               ? byte_seconds(model->memory_rates, model->memory_rate_count, bytes)
               : byte_seconds(usual, MEDEA_COUNT(usual), bytes);
}

/* How many times as long a pass over the target's data takes for each byte; NaN if unknown. */
static double memory_slowness(const medea_application *model, const medea_machine *moved,
                              const double *at)
{
    if (!(model->largest_data > 0))
        return moved ? model->memory_rate / moved->memory_rate : NAN;
    const double data = fmax(medea_application_data_bytes(model, at), model->largest_data);
    const double old = own_byte_seconds(model, model->largest_data);
    return moved ? byte_seconds(moved->memory, moved->memory_count, data) / old
                 : fmax(own_byte_seconds(model, data) / old, 1);
}

/* The share of the time that the passes over the data take goes with the memory's rate at the
 * data's size, and the rest with the core's. The interval allows for none of the first, and for
 * more. Unless both machines' memories are known, they differ as their cores do. */
static medea_scaling_estimate slowness(const medea_application *model, const medea_machine *machine,
                                       const double *at)
{
    const double by_core = 1 / medea_application_speed(model, machine);
    const bool is_moved = machine && machine->memory_count > 0 && !isnan(model->memory_rate);
    const double by_memory =
        is_moved ? memory_slowness(model, machine, at) : by_core * memory_slowness(model, NULL, at);
    if (isnan(by_memory))
        return doubted(by_core, by_core == 1 ? 0 : OTHER_PROCESSOR_DOUBT);
    const double share =
        fmin(model->streaming_rate * own_byte_seconds(model, model->largest_data), 1);
    const double most = is_moved ? 1 : fmin(2 * share + UNSEEN_MEMORY_SHARE, 1);
    const double bound = by_core + most * (by_memory - by_core);
    medea_scaling_estimate out =
        doubted(by_core + share * (by_memory - by_core), by_core == 1 ? 0 : OTHER_PROCESSOR_DOUBT);
    out.low = fmin(out.low, fmin(by_core, bound));
    out.high = fmax(out.high, fmax(by_core, bound));
    return out;
}

double medea_application_fixed_seconds(const medea_application *model)
{
    double seconds = 0;
    for (size_t i = 0; i < model->subtask_count; i++)
        seconds += model->subtasks[i].fixed_seconds;
    return seconds;
}

medea_scaling_estimate medea_application_counted_seconds(const medea_application *model,
                                                         const medea_scaling_estimate *counts)
{
    medea_scaling_estimate sum = {0};
    for (size_t i = 0; i < model->count_count; i++)
        if (model->counts[i].seconds > 0)
            add_scaled(&sum, counts[i], model->counts[i].seconds);
    return sum;
}

static double uncounted_seconds(const medea_application *model,
                                const medea_scaling_estimate *counts)
{
    double seconds = 0;
    for (size_t i = 0; i < model->count_count; i++)
        if (medea_count_is_time(model, &model->counts[i]))
            seconds += model->counts[i].seconds * counts[i].value;
    return seconds;
}

/* How sure the measured costs are, for so much computation. The formula of a time has the doubt
 * about its growth in its own interval. */
static medea_scaling_estimate cost_factor(const medea_application *model,
                                          const medea_scaling_estimate *counts, double seconds)
{
    const double growth =
        seconds > model->largest_computation ? log(seconds / model->largest_computation) : 0;
    const double tried =
        growth > 0 && model->held_out_ratio > 0
            ? log(model->held_out_ratio) * (1 - uncounted_seconds(model, counts) / seconds)
            : 0;
    const double deviation = hypot(hypot(model->cost_error, tried), COST_DRIFT * growth);
    medea_scaling_estimate factor = doubted(1, deviation);
    factor.high = doubted(1, hypot(deviation, model->disturbance)).high;
    return factor;
}

medea_network medea_application_network(const medea_application *model,
                                        const medea_machine *machine)
{
    return machine && machine->network.messages.count > 0
               ? machine->network
               : (medea_network){model->latency_seconds, .byte_seconds = model->byte_seconds};
}

double medea_step_seconds(const medea_application *model, const medea_template_step *step,
                          const medea_network *network, const double *at)
{
    const double processes =
        model->process_parameter == MEDEA_NONE ? model->processes : at[model->process_parameter];
    const double bytes = medea_scaling_value(step->bytes, at);
    if (processes < 2)
        return 0;
    return step->operation == MEDEA_OPERATION_OTHER
               ? medea_message_seconds(network, bytes)
               : medea_collective_seconds(network, step->operation,
                                          (uint32_t)fmin(processes, INT32_MAX), bytes);
}

/* The measured network's costs were fitted to the time that was not hidden. On another, computation
 * hides what the started transfers take beyond the process's own overhead. Not every MPI moves data
 * meanwhile, so the interval reaches up to hiding nothing. */
static void add_communication(const medea_application *model, const medea_machine *machine,
                              const double *at, medea_forecast *out)
{
    const medea_network network = medea_application_network(model, machine);
    medea_scaling_estimate sum = {0};
    double started = 0;
    for (const medea_template_step *step = model->steps; step < model->steps + model->step_count;
         step++) {
        const double seconds = medea_step_seconds(model, step, &network, at);
        add_scaled(&sum, out->counts[step->calls], seconds);
        if (step->only_starts && network.messages.count > 0)
            started += out->counts[step->calls].value *
                       fmax(seconds - 2 * medea_overhead_seconds(
                                              &network, medea_scaling_value(step->bytes, at)),
                            0);
    }
    sum = product(sum, doubted(1, TEMPLATE_DOUBT));
    out->hidden_seconds = fmin(started, model->overlap * out->parts[MEDEA_SHARE_COMPUTATION].value);
    out->parts[MEDEA_SHARE_COMMUNICATION] = (medea_scaling_estimate){
        fmax(sum.value - out->hidden_seconds, 0), fmax(sum.low - out->hidden_seconds, 0), sum.high};
}

static medea_scaling_estimate waiting_share(const medea_application *model, const double *at)
{
    if (model->thread_parameter != MEDEA_NONE && at[model->thread_parameter] <= 1)
        return (medea_scaling_estimate){0};
    const medea_scaling_estimate stretch = medea_scaling_predict(model->stretch, at);
    const medea_scaling_estimate share = {fmax(stretch.value - 1, 0), fmax(stretch.low - 1, 0),
                                          fmax(stretch.high - 1, 0)};
    return product(share, doubted(1, TEMPLATE_DOUBT));
}

void medea_application_evaluate(const medea_application *model, const medea_machine *machine,
                                const double *at, medea_forecast *out)
{
    medea_application_count(model, at, out->counts);
    const medea_scaling_estimate counted = medea_application_counted_seconds(model, out->counts),
                                 share = waiting_share(model, at);
    medea_scaling_estimate work = counted,
                           stretched = product(counted, (medea_scaling_estimate){1 + share.value,
                                                                                 1 + share.low,
                                                                                 1 + share.high});
    add_scaled(&work, doubted(1, 0), medea_application_fixed_seconds(model));
    add_scaled(&stretched, doubted(1, 0), medea_application_fixed_seconds(model));
    const medea_scaling_estimate slow = slowness(model, machine, at),
                                 factor =
                                     product(cost_factor(model, out->counts, work.value), slow);
    out->slowness = slow.value;
    out->parts[MEDEA_SHARE_COMPUTATION] = product(work, factor);
    add_communication(model, machine, at, out);
    out->parts[MEDEA_SHARE_WAITING] = product(product(counted, share), factor);
    out->parts[MEDEA_SHARE_STARTUP] = doubted(model->startup_seconds, STARTUP_DOUBT);
    const medea_scaling_estimate independent[] = {product(stretched, factor),
                                                  out->parts[MEDEA_SHARE_COMMUNICATION],
                                                  out->parts[MEDEA_SHARE_STARTUP]};
    double value = 0, below = 0, above = 0;
    for (size_t i = 0; i < MEDEA_COUNT(independent); i++) {
        value += independent[i].value;
        below = hypot(below, independent[i].value - independent[i].low);
        above = hypot(above, independent[i].high - independent[i].value);
    }
    out->whole = (medea_scaling_estimate){value, value - below, value + above};
}
