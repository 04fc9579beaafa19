#include "analysis/whatif/machine.h"
#include "analysis/json.h"
#include <math.h>
#include <strings.h>

#define QUICK_RATE_ERROR 0.15

static medea_status read_curve(yajl_val list, const char *name, medea_pool *pool,
                               medea_cost_curve *out, medea_error *err)
{
    if (!YAJL_IS_ARRAY(list) || list->u.array.len == 0)
        return medea_fail(err, MEDEA_ERR_DATA,
                          "%s must be a list of {\"bytes\": ..., \"seconds\": ...}", name);
    medea_cost *points = medea_pool_take(pool, list->u.array.len, sizeof *points);
    if (!points)
        return medea_fail_memory(err);
    for (size_t i = 0; i < list->u.array.len; i++) {
        points[i] = (medea_cost){medea_json_amount(list->u.array.values[i], "bytes"),
                                 medea_json_amount(list->u.array.values[i], "seconds")};
        if (isnan(points[i].bytes + points[i].seconds))
            return medea_fail(
                err, MEDEA_ERR_DATA,
                "item %zu of %s needs \"bytes\" and \"seconds\", both numbers from 0 up", i + 1,
                name);
        if (i > 0 && points[i].bytes <= points[i - 1].bytes)
            return medea_fail(err, MEDEA_ERR_DATA,
                              "the sizes of %s must rise, but item %zu's does not", name, i + 1);
    }
    out->points = points;
    out->count = list->u.array.len;
    return MEDEA_OK;
}

static medea_status read_collective(yajl_val item, medea_pool *pool, medea_cost_curve *out,
                                    medea_error *err)
{
    yajl_val operation = medea_json_member(item, "operation");
    const char *word = YAJL_IS_STRING(operation) ? operation->u.string : "";
    const double processes = medea_json_amount(item, "processes");
    for (medea_operation known = MEDEA_OPERATION_BARRIER; known < MEDEA_OPERATION_CREATE; known++)
        if (strcasecmp(word, medea_operation_word(known)) == 0)
            out->operation = known;
    if (out->operation == MEDEA_OPERATION_OTHER)
        return medea_fail(
            err, MEDEA_ERR_DATA,
            "a collective needs an \"operation\" such as \"allreduce\", not \"%.40s\"", word);
    if (!(processes >= 2 && processes <= INT32_MAX))
        return medea_fail(err, MEDEA_ERR_DATA,
                          "%s needs the number of \"processes\" that it was measured on, 2 or more",
                          word);
    out->processes = (uint32_t)processes;
    return read_curve(medea_json_member(item, "costs"),
                      medea_pool_format(pool, "the \"costs\" of %s", word), pool, out, err);
}

static medea_status read_network(yajl_val root, medea_machine *out, medea_error *err)
{
    yajl_val list = medea_json_member(root, "collectives");
    if (!list && !medea_json_member(root, "messages"))
        return MEDEA_OK;
    if (list && !YAJL_IS_ARRAY(list))
        return medea_fail(err, MEDEA_ERR_DATA, "\"collectives\" must be a list");
    const size_t count = list ? list->u.array.len : 0;
    medea_cost_curve *curves = medea_pool_take(&out->pool, count, sizeof *curves);
    medea_status status = curves ? read_curve(medea_json_member(root, "messages"), "\"messages\"",
                                              &out->pool, &out->network.messages, err)
                                 : medea_fail_memory(err);
    yajl_val gaps = medea_json_member(root, "gaps");
    if (status == MEDEA_OK && gaps)
        status = read_curve(gaps, "\"gaps\"", &out->pool, &out->network.gaps, err);
    yajl_val overheads = medea_json_member(root, "overheads");
    if (status == MEDEA_OK && overheads)
        status = read_curve(overheads, "\"overheads\"", &out->pool, &out->network.overheads, err);
    for (size_t i = 0; status == MEDEA_OK && i < count; i++)
        status = read_collective(list->u.array.values[i], &out->pool, &curves[i], err);
    out->network.collectives = curves;
    out->network.collective_count = count;
    return status;
}

medea_status medea_memory_rates_read(yajl_val list, medea_pool *pool, medea_memory_rate **out,
                                     size_t *count, medea_error *err)
{
    if (list && !YAJL_IS_ARRAY(list))
        return medea_fail(err, MEDEA_ERR_DATA, "\"memory\" must be a list");
    const size_t length = list ? list->u.array.len : 0;
    medea_memory_rate *rates = medea_pool_take(pool, length, sizeof *rates);
    if (!rates)
        return medea_fail_memory(err);
    for (size_t i = 0; i < length; i++) {
        yajl_val item = list->u.array.values[i];
        rates[i] =
            (medea_memory_rate){medea_json_amount(item, "bytes"), medea_json_amount(item, "rate")};
        if (!(rates[i].rate > 0 && rates[i].bytes > (i ? rates[i - 1].bytes : 0)))
            return medea_fail(err, MEDEA_ERR_DATA,
                              "item %zu of \"memory\" needs a \"rate\" above 0, and more \"bytes\" "
                              "than the one before",
                              i + 1);
    }
    *out = rates;
    *count = length;
    return MEDEA_OK;
}

static medea_status read_tree(yajl_val root, medea_machine *out, medea_error *err)
{
    const double version = medea_json_amount(root, "medea_machine");
    if (isnan(version))
        return medea_fail(err, MEDEA_ERR_DATA,
                          "it is no hardware file, which has \"medea_machine\": %d",
                          MEDEA_MACHINE_VERSION);
    if (version != MEDEA_MACHINE_VERSION)
        return medea_fail(err, MEDEA_ERR_DATA, "it has version %g, and this medea reads version %d",
                          version, MEDEA_MACHINE_VERSION);
    out->compute_rate = medea_json_amount(root, "compute_rate");
    if (medea_json_member(root, "compute_rate") && !(out->compute_rate > 0))
        return medea_fail(err, MEDEA_ERR_DATA, "\"compute_rate\" must be a number above 0");
    const medea_status status = medea_memory_rates_read(
        medea_json_member(root, "memory"), &out->pool, &out->memory, &out->memory_count, err);
    if (out->memory_count > 0)
        out->memory_rate = out->memory[out->memory_count - 1].rate;
    return status == MEDEA_OK ? read_network(root, out, err) : status;
}

medea_status medea_machine_read(const char *path, medea_machine *out, medea_error *err)
{
    *out = MEDEA_NO_MACHINE;
    yajl_val root = NULL;
    medea_status status = medea_json_load(path, 1, &root, err);
    if (status == MEDEA_OK)
        status = read_tree(root, out, err);
    if (status == MEDEA_OK && isnan(out->compute_rate) && out->network.messages.count == 0)
        status =
            medea_fail(err, MEDEA_ERR_DATA, "it has neither a \"compute_rate\" nor \"messages\"");
    yajl_tree_free(root);
    if (status != MEDEA_OK)
        medea_error_prefix(err, "%s", path);
    return status;
}

void medea_machine_release(medea_machine *machine)
{
    medea_pool_release(&machine->pool);
}

double medea_machine_speed(const medea_machine *machine, double compute_rate, bool exact)
{
    const double speed = machine->compute_rate / compute_rate;
    return speed > 0 && isfinite(speed) && (exact || fabs(log(speed)) > QUICK_RATE_ERROR) ? speed
                                                                                          : 1;
}
