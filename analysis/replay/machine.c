#include "analysis/replay/machine.h"
#include "base/text.h"
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <yajl/yajl_tree.h>

enum { MOST_BYTES = 1 << 20, MOST_BRACKETS = 1 << 15 };

static yajl_val member(yajl_val object, const char *key)
{
    return yajl_tree_get(object, (const char *[]){key, NULL}, yajl_t_any);
}

/* NaN unless it is a finite number, 0 or more. */
static double amount(yajl_val object, const char *key)
{
    yajl_val value = member(object, key);
    return YAJL_IS_DOUBLE(value) && isfinite(value->u.number.d) && value->u.number.d >= 0
               ? value->u.number.d
               : NAN;
}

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
        points[i] = (medea_cost){amount(list->u.array.values[i], "bytes"),
                                 amount(list->u.array.values[i], "seconds")};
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
    yajl_val operation = member(item, "operation");
    const char *word = YAJL_IS_STRING(operation) ? operation->u.string : "";
    const double processes = amount(item, "processes");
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
    return read_curve(member(item, "costs"), medea_pool_format(pool, "the \"costs\" of %s", word),
                      pool, out, err);
}

static medea_status read_network(yajl_val root, medea_machine *out, medea_error *err)
{
    yajl_val list = member(root, "collectives");
    if (!list && !member(root, "messages"))
        return MEDEA_OK;
    if (list && !YAJL_IS_ARRAY(list))
        return medea_fail(err, MEDEA_ERR_DATA, "\"collectives\" must be a list");
    const size_t count = list ? list->u.array.len : 0;
    medea_cost_curve *curves = medea_pool_take(&out->pool, count, sizeof *curves);
    medea_status status = curves ? read_curve(member(root, "messages"), "\"messages\"", &out->pool,
                                              &out->network.messages, err)
                                 : medea_fail_memory(err);
    for (size_t i = 0; status == MEDEA_OK && i < count; i++)
        status = read_collective(list->u.array.values[i], &out->pool, &curves[i], err);
    out->network.collectives = curves;
    out->network.collective_count = count;
    return status;
}

static medea_status read_tree(yajl_val root, medea_machine *out, medea_error *err)
{
    const double version = amount(root, "medea_machine");
    if (isnan(version))
        return medea_fail(err, MEDEA_ERR_DATA,
                          "it is no hardware file, which has \"medea_machine\": %d",
                          MEDEA_MACHINE_VERSION);
    if (version != MEDEA_MACHINE_VERSION)
        return medea_fail(err, MEDEA_ERR_DATA, "it has version %g, and this medea reads version %d",
                          version, MEDEA_MACHINE_VERSION);
    out->compute_rate = amount(root, "compute_rate");
    if (member(root, "compute_rate") && !(out->compute_rate > 0))
        return medea_fail(err, MEDEA_ERR_DATA, "\"compute_rate\" must be a number above 0");
    return read_network(root, out, err);
}

/* yajl frees a tree by recursion, so its depth needs a bound. */
static medea_status parse(const char *text, medea_machine *out, medea_error *err)
{
    size_t brackets = 0;
    for (const char *at = text; (at = strpbrk(at, "[{")) != NULL; at++)
        brackets++;
    if (brackets > MOST_BRACKETS)
        return medea_fail(err, MEDEA_ERR_DATA, "it has more than %d lists and objects",
                          MOST_BRACKETS);
    char why[256] = "";
    yajl_val root =
        yajl_tree_parse(text + (medea_starts_with(text, "\xEF\xBB\xBF") ? 3 : 0), why, sizeof why);
    const medea_status status = root ? read_tree(root, out, err)
                                     : medea_fail(err, MEDEA_ERR_DATA, "it is not JSON: %.*s",
                                                  (int)strcspn(why, "\n"), why);
    yajl_tree_free(root);
    return status;
}

medea_status medea_machine_read(const char *path, medea_machine *out, medea_error *err)
{
    *out = (medea_machine){.compute_rate = NAN};
    char *text = medea_pool_take(&out->pool, MOST_BYTES + 2, 1);
    if (!text)
        return medea_fail_memory(err);
    FILE *file = fopen(path, "rb");
    const size_t length = file ? fread(text, 1, MOST_BYTES + 1, file) : 0;
    medea_status status = MEDEA_OK;
    if (!file || ferror(file))
        status = medea_fail(err, MEDEA_ERR_IO, "%s", strerror(errno));
    else if (length > MOST_BYTES)
        status = medea_fail(err, MEDEA_ERR_DATA, "a hardware file has at most 1 MiB");
    else
        status = parse(text, out, err);
    if (file)
        fclose(file);
    if (status != MEDEA_OK)
        medea_error_prefix(err, "%s", path);
    return status;
}

void medea_machine_release(medea_machine *machine)
{
    medea_pool_release(&machine->pool);
}
