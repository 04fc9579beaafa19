#include "analysis/predict/hardware.h"
#include "trace/match/blocks.h"

static void describe_processor(const medea_machine *machine, medea_result *result)
{
    if (isnan(machine->compute_rate))
        medea_warn(result, "the simulator gives computation no time, so only the network was "
                           "measured; smpirun needs --cfg=smpi/host-speed for that");
    else
        medea_headline(result, "A core does %.3g billion operations a second.",
                       machine->compute_rate / 1e9);
    if (machine->memory_count > 0)
        medea_finding(result, "It streams %s/s through %s of data, and %s/s through %s.",
                      medea_show_bytes(machine->memory->rate),
                      medea_show_bytes(machine->memory->bytes),
                      medea_show_bytes(machine->memory_rate),
                      medea_show_bytes(machine->memory[machine->memory_count - 1].bytes));
    medea_result_value(result, "compute_rate", medea_real(machine->compute_rate), MEDEA_UNIT_NONE);
    medea_result_value(result, "memory_rate", medea_real(machine->memory_rate), MEDEA_UNIT_BYTES);
}

static void describe_network(const medea_cost_curve *messages, medea_result *result)
{
    double latency = NAN, bandwidth = NAN;
    if (messages->count > 0) {
        const medea_cost *last = &messages->points[messages->count - 1];
        latency = messages->points->seconds;
        bandwidth = last->bytes / last->seconds;
        medea_headline(result, "An empty message takes %s, and one of %s moves at %s/s.",
                       medea_show_seconds(latency), medea_show_bytes(last->bytes),
                       medea_show_bytes(bandwidth));
    } else {
        medea_warn(result,
                   "messages were not measured, since two MPI ranks could not be started; name a "
                   "launcher, as in `calibrate -- mpirun -n 2`");
    }
    medea_result_value(result, "latency", medea_real(latency), MEDEA_UNIT_SECONDS);
    medea_result_value(result, "bandwidth", medea_real(bandwidth), MEDEA_UNIT_BYTES);
}

static void add_tables(const medea_machine *machine, medea_result *result)
{
    const medea_network *network = &machine->network;
    medea_table *table = medea_result_table(result, "messages", "A message's time, one way",
                                            MEDEA_SHOW_DETAIL, "bytes:size seconds:seconds");
    for (size_t i = 0; i < network->messages.count; i++)
        MEDEA_ROW(table, medea_real(network->messages.points[i].bytes),
                  medea_real(network->messages.points[i].seconds));
    table = medea_result_table(
        result, "collectives", "A collective's time, by the size of each member's part",
        MEDEA_SHOW_DETAIL, "operation:text processes:int bytes:size seconds:seconds");
    for (size_t i = 0; i < network->collective_count; i++) {
        const medea_cost_curve *curve = &network->collectives[i];
        for (const medea_cost *point = curve->points; point < curve->points + curve->count; point++)
            MEDEA_ROW(table, medea_string(medea_operation_word(curve->operation)),
                      medea_integer(curve->processes), medea_real(point->bytes),
                      medea_real(point->seconds));
    }
    table = medea_result_table(result, "memory", "Bytes a second, by the size of the data",
                               MEDEA_SHOW_DETAIL, "bytes:size rate:size");
    for (size_t i = 0; i < machine->memory_count; i++)
        MEDEA_ROW(table, medea_real(machine->memory[i].bytes), medea_real(machine->memory[i].rate));
}

static void draw_curve(medea_figure *figure, const medea_cost_curve *curve, const char *label,
                       int colour, medea_pool *pool)
{
    double *x = medea_pool_take(pool, curve->count, sizeof *x),
           *y = medea_pool_take(pool, curve->count, sizeof *y);
    size_t count = 0;
    for (size_t i = 0; x && y && i < curve->count; i++) {
        x[count] = curve->points[i].bytes;
        y[count] = curve->points[i].seconds;
        count += x[count] > 0 && y[count] > 0;
    }
    if (count > 0)
        medea_figure_add(figure, &(medea_layer){MEDEA_MARK_LINE_POINTS, label, colour,
                                                .count = count, .x = x, .y = y});
}

static void draw_network(const medea_network *network, medea_result *result)
{
    uint32_t most = 2;
    for (size_t i = 0; i < network->collective_count; i++)
        most = MEDEA_MAX(most, network->collectives[i].processes);
    medea_figure *figure = medea_result_figure(
        result,
        &(medea_figure){.name = "network",
                        .title = medea_pool_format(
                            &result->pool, "Messages, and collectives of %u processes", most),
                        .x = {"size", MEDEA_UNIT_BYTES, .log = true},
                        .y = {"time", MEDEA_UNIT_SECONDS, .log = true}});
    int colour = 0;
    for (size_t i = 0; figure && i < network->collective_count; i++)
        if (network->collectives[i].processes == most && network->collectives[i].count > 1)
            draw_curve(figure, &network->collectives[i],
                       medea_operation_word(network->collectives[i].operation), colour++,
                       &result->pool);
    draw_curve(figure, &network->messages, "message", MEDEA_COLOUR_BLACK, &result->pool);
}

void medea_hardware_describe(const medea_machine *machine, medea_result *result)
{
    describe_processor(machine, result);
    describe_network(&machine->network.messages, result);
    add_tables(machine, result);
    if (machine->network.messages.count > 0)
        draw_network(&machine->network, result);
}
