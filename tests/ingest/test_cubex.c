#include "profile_checks.h"
#include <stdio.h>
#include <zlib.h>

/* main calls a and b; a calls c; c calls d; b calls e. Rank 1 is listed first. */
static const char anchor[] =
    "<cube><metrics><metric id='0' "
    "type='INCLUSIVE'><uniq_name>time</uniq_name><dtype>DOUBLE</dtype>"
    "<uom>sec</uom></metric><metric id='1' type='EXCLUSIVE'><uniq_name>visits</uniq_name>"
    "<dtype>UINT64</dtype></metric><metric id='2'><uniq_name>unused</uniq_name></metric></metrics>"
    "<program><region id='0'><name>main</name></region><region id='1'><name>a</name></region>"
    "<region id='2'><name>b</name></region><region id='3'><name>c</name></region>"
    "<region id='4'><name>d</name></region><region id='5'><name>e</name></region>"
    "<cnode calleeId='0'><cnode calleeId='1'><cnode calleeId='3'><cnode "
    "calleeId='4'/></cnode></cnode>"
    "<cnode calleeId='2'><cnode calleeId='5'/></cnode></cnode></program><system><systemtreenode>"
    "<name>node n1</name><locationgroup><rank>1</rank><location Id='0'/></locationgroup>"
    "<locationgroup><rank>0</rank><location "
    "Id='1'/></locationgroup></systemtreenode></system></cube>";

typedef struct {
    unsigned char bytes[1024];
    size_t length;
    bool big_endian;
} member;

static void put(member *to, uint64_t value, size_t width)
{
    for (size_t i = 0; i < width; i++)
        to->bytes[to->length++] =
            (unsigned char)(value >> 8 * (to->big_endian ? width - 1 - i : i));
}

static member begin(const char *magic, bool big_endian)
{
    member made = {.length = strlen(magic), .big_endian = big_endian};
    memcpy(made.bytes, magic, made.length);
    return made;
}

static void save(const char *name, const member *content)
{
    FILE *file = fopen(scratch_path(name), "wb");
    assert_non_null(file);
    fwrite(content->bytes, 1, content->length, file);
    fclose(file);
}

/* The second column holds twice the first. Without `places` the index is dense. */
static void save_metric(int id, const double *values, const uint32_t *places, size_t count,
                        bool big_endian, bool packed)
{
    member index = begin("CUBEX.INDEX", big_endian), rows = begin("", big_endian);
    member data = begin(packed ? "ZCUBEX.DATA" : "CUBEX.DATA", big_endian);
    put(&index, 1, 4);
    put(&index, places != NULL, 2);
    put(&index, places != NULL, 1);
    put(&index, count, places ? 4 : 0);
    put(&data, count, packed ? 8 : 0);
    for (size_t i = 0; i < count; i++) {
        member row = begin("", big_endian);
        put(&index, places ? places[i] : 0, places ? 4 : 0);
        for (int factor = 1; factor <= 2; factor++) {
            const union {
                double real;
                uint64_t bits;
            } value = {factor * values[i]};
            put(&row, id == 0 ? value.bits : (uint64_t)value.real, 8);
        }
        uLongf size = packed ? 100 : row.length;
        if (packed)
            compress(rows.bytes + rows.length, &size, row.bytes, row.length);
        else
            memcpy(rows.bytes + rows.length, row.bytes, size);
        put(&data, i * row.length, packed ? 8 : 0);
        put(&data, rows.length, packed ? 8 : 0);
        put(&data, size, packed ? 8 : 0);
        rows.length += size;
    }
    memcpy(data.bytes + data.length, rows.bytes, rows.length);
    data.length += rows.length;
    save(test_format("%d.index", id), &index);
    save(test_format("%d.data", id), &data);
}

static void save_members(bool big_endian, bool packed)
{
    scratch_file("anchor.xml", anchor);
    save_metric(0, (double[]){100, 50, 30, 20, 5, 7}, NULL, 6, big_endian,
                packed); /* main a b c d e */
    save_metric(1, (double[]){1, 4, 9}, (uint32_t[]){0, 3, 4}, 3, big_endian,
                packed); /* main d b */
    if (packed)
        shell_ok("gzip anchor.xml && mv anchor.xml.gz anchor.xml");
}

static void every_encoding_gives_the_same_profile(void **state)
{
    (void)state;
    for (int form = 0; form < 4; form++) {
        save_members(form & 1, form & 2);
        shell_ok("tar cf a.cubex 0.data 0.index 1.data 1.index anchor.xml");
        assert_string_equal(import_anew("a.cubex"), "");
        assert_string_equal(
            sql_text(
                "SELECT group_concat(x, ' ') FROM (SELECT printf('%s=%g/%g', callpath, inclusive, "
                "exclusive) x FROM profile WHERE location = 1 ORDER BY metric, callpath)"),
            "main=100/20 main/a=50/30 main/a/c=20/15 main/a/c/d=5/5 main/b=30/23 main/b/e=7/7 "
            "main=14/1 main/a=4/0 main/a/c=4/0 main/a/c/d=4/4 main/b=9/9");
    }
    assert_string_equal(sql_text("SELECT name || host FROM locations WHERE location = 1"),
                        "rank 1n1");
}

/* A task runs in a barrier for 30 s and in a taskwait for 10, and spends 3/4 of that in work. */
static void tasks_count_once(void **state)
{
    (void)state;
    const char *metrics_end = strstr(anchor, "<program>");
    scratch_file(
        "anchor.xml",
        test_format("%.*s<program><region id='0'><name>main</name></region><region id='1'><name>"
                    "barrier</name></region><region id='2'><name>taskwait</name></region><region "
                    "id='3'><name>task</name></region><region id='4'><name>work</name></region>"
                    "<region id='5'><name>TASKS</name></region><cnode calleeId='0'><cnode "
                    "calleeId='1'><cnode calleeId='3'/></cnode><cnode calleeId='2'><cnode "
                    "calleeId='3'/></cnode></cnode><cnode calleeId='5'><cnode calleeId='3'><cnode "
                    "calleeId='4'/></cnode></cnode></program>%s",
                    (int)(metrics_end - anchor), anchor, strstr(anchor, "<system>")));
    save_metric(0, (double[]){100, 35, 12, 30, 10, 40, 40, 30}, NULL, 8, false, false);
    save_metric(1, (double[]){1, 1, 6, 1, 3, 0, 6, 12}, NULL, 8, false, false);
    shell_ok("tar cf tasks.cubex 0.data 0.index 1.data 1.index anchor.xml");
    import_anew("tasks.cubex");
    assert_string_equal(
        sql_text("SELECT group_concat(x, ' ') FROM (SELECT printf('%s=%g', callpath, exclusive) x "
                 "FROM profile WHERE location = 1 ORDER BY metric, callpath)"),
        "main=53 main/barrier=5 main/barrier/task=7.5 main/barrier/task/work=22.5 main/taskwait=2 "
        "main/taskwait/task=2.5 main/taskwait/task/work=7.5 "
        "main=1 main/barrier=1 main/barrier/task=4 main/barrier/task/work=8 main/taskwait=1 "
        "main/taskwait/task=2 main/taskwait/task/work=4");
}

static void damage_is_named(void **state)
{
    (void)state;
    save_members(false, false);
    shell_ok("tar cf - 0.data 0.index anchor.xml | head -c 3000 > lost.cubex");
    assert_refused(1, "cut off", "import lost.cubex");
    shell_ok("tar cf - anchor.xml 0.data 0.index 1.index 1.data | head -c 5130 > cut.cubex");
    assert_contains(import_anew("cut.cubex"), "cut off");
    assert_string_equal(sql_text("SELECT group_concat(metric) FROM metrics"), "time");
    shell_ok("truncate -s 60 0.data && tar cf short.cubex 0.data 0.index anchor.xml");
    assert_refused(1, "short.cubex: metric time: row 4 of 6", "import short.cubex");
}

/* Cube prints six digits, and a row for every call node and thread. */
static void assert_equal_to_table(const char *folder, const char *table, const char *column)
{
    shell_ok("sed '1s/Cnode ID, *Thread ID/node,thread/' '%s/%s.csv' | tr -d '\\r' > %s.csv && "
             "medea import %s.csv",
             folder, table, table, table);
    const yajl_val metrics = medea_json("sql 'SELECT metric FROM metrics'");
    const char *query = "0";
    for (size_t i = 0; i < json_length(metrics, "rows"); i++) {
        const char *metric = json_string(metrics, test_format("rows/%zu/metric", i));
        query = test_format("%s + (SELECT total(abs(coalesce(p.v, 0) - t.%s) > 1e-5 * abs(t.%s) + "
                            "1e-9) FROM %s t LEFT JOIN "
                            "(SELECT callpath_id, location, sum(%s) v FROM profile WHERE metric = "
                            "'%s' GROUP BY 1, 2) p "
                            "ON p.callpath_id = t.node AND p.location = t.thread)",
                            query, metric, metric, table, column, metric);
    }
    assert_near(sql_number(query), 0, 0);
}

static void values_equal_those_of_cube(void **state)
{
    (void)state;
    const char *const names[] = {"blast.p64.r1", "call_tree_test"};
    for (size_t i = 0; i < 2; i++) {
        const char *folder = shared_path(test_format("public/cube/%s", names[i]));
        import_anew(folder);
        assert_equal_to_table(folder, "incl", "inclusive");
        assert_equal_to_table(folder, "excl", "exclusive");
    }
}

static void wrong_checksums_do_not_matter(void **state)
{
    (void)state;
    assert_string_equal(import_anew(shared_path("public/cube/bt-mz_sum.p2.r1")), "");
    assert_near(sql_number("SELECT count(*) FROM locations"), 8, 0);
    assert_true(sql_number("SELECT min(exclusive) FROM profile") >= 0);
}

/* The trace of the same run is an outside reference. It lacks the program's root, and its clock
 * rate was measured anew. */
static void a_profile_agrees_with_its_trace(void **state)
{
    (void)state;
    const char *folder = shared_path("public/otf2/motiv-mpi-pthread");
    import_anew(test_format("%s/profile.cubex", folder));
    shell_ok("medea import '%s/traces.otf2' --run trace", folder);
    assert_near(
        sql_number(
            "SELECT max(abs(d)) FROM (SELECT sum(iif(run = 'trace', -exclusive, exclusive)) d "
            "FROM profile WHERE metric IN ('time', 'visits') AND callpath != "
            "'mpi_pthread_hello_world' GROUP BY region, metric)"),
        0, 1e-4);
}

static void folder_names_give_parameters(void **state)
{
    (void)state;
    save_members(false, false);
    const char *const series[][2] = {{"app.p8.n1.5.r1 app.p16.n2.5.r2", "8 1.5 16 2.5"},
                                     {"mm.p8n1,5.r1 mm.p16,n2,5.r1", "8 1.5 16 2.5"},
                                     {"p=8/n=1e3 p=16/n=2e3", "8 1000 16 2000"},
                                     {"p8_n3 p16_n4", "8 3 16 4"}};
    for (size_t i = 0; i < 4; i++) {
        shell_ok("rm -rf s; for d in %s; do mkdir -p s/$d; tar cf s/$d/profile.cubex 0.* "
                 "anchor.xml; done",
                 series[i][0]);
        import_anew("s");
        assert_string_equal(
            sql_text("SELECT group_concat(printf('%g', number), ' ') FROM run_parameters "
                     "WHERE name IN ('p', 'n')"),
            series[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_encoding_gives_the_same_profile),
                                       cmocka_unit_test(damage_is_named),
                                       cmocka_unit_test(tasks_count_once),
                                       cmocka_unit_test(values_equal_those_of_cube),
                                       cmocka_unit_test(wrong_checksums_do_not_matter),
                                       cmocka_unit_test(a_profile_agrees_with_its_trace),
                                       cmocka_unit_test(folder_names_give_parameters)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
