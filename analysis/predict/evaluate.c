#include "analysis/predict/application.h"

/* Relative deviations that no run can measure, since they lie beyond the runs. */
#define COST_DRIFT 0.015    /* of an operation's cost, each time that the work grows by e */
#define TEMPLATE_DOUBT 0.25 /* of communication and of waiting */
#define STARTUP_DOUBT 0.1
#define OTHER_PROCESSOR_DOUBT 0.15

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

void medea_application_count(const medea_application *model, const double *at,
                             medea_scaling_estimate *counts)
{
    for (size_t i = 0; i < model->count_count; i++) {
        const medea_count *count = &model->counts[i];
        counts[i] = medea_scaling_predict(count->model, at);
        if (count->per != MEDEA_NONE)
            counts[i] = product(counts[i], counts[count->per]);
    }
}

double medea_application_speed(const medea_application *model, const medea_machine *machine)
{
    return machine ? medea_machine_speed(machine, model->compute_rate, model->is_calibrated) : 1;
}

/* A recording does not say whether the core or the memory bounds a loop: the interval covers both.
 */
static medea_scaling_estimate slowness(const medea_application *model, const medea_machine *machine)
{
    const double by_core = 1 / medea_application_speed(model, machine);
    const double by_memory = machine ? model->memory_rate / machine->memory_rate : NAN;
    medea_scaling_estimate out = doubted(by_core, by_core == 1 ? 0 : OTHER_PROCESSOR_DOUBT);
    out.low = fmin(out.low, by_memory);
    out.high = fmax(out.high, by_memory);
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

/* What the measured costs are multiplied by, for so much computation on that machine. */
static medea_scaling_estimate cost_factor(const medea_application *model,
                                          const medea_machine *machine, double seconds)
{
    const double growth =
        seconds > model->largest_computation ? log(seconds / model->largest_computation) : 0;
    const double tried = growth > 0 && model->held_out_ratio > 0 ? log(model->held_out_ratio) : 0;
    const double deviation = hypot(hypot(model->cost_error, tried), COST_DRIFT * growth);
    medea_scaling_estimate factor = doubted(1, deviation);
    factor.high = doubted(1, hypot(deviation, model->disturbance)).high;
    return product(factor, slowness(model, machine));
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

static medea_scaling_estimate communication(const medea_application *model,
                                            const medea_machine *machine, const double *at,
                                            const medea_scaling_estimate *counts)
{
    const medea_network network = medea_application_network(model, machine);
    medea_scaling_estimate sum = {0};
    for (const medea_template_step *step = model->steps; step < model->steps + model->step_count;
         step++)
        add_scaled(&sum, counts[step->calls], medea_step_seconds(model, step, &network, at));
    return product(sum, doubted(1, TEMPLATE_DOUBT));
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
    const medea_scaling_estimate factor = cost_factor(model, machine, work.value);
    out->parts[MEDEA_SHARE_COMPUTATION] = product(work, factor);
    out->parts[MEDEA_SHARE_COMMUNICATION] = communication(model, machine, at, out->counts);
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
