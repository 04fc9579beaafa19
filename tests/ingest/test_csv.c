#include "base/text.h"
#include "ingest/csv/cell.h"
#include "memory_sink.h"

#include <omp.h>
#include <stdio.h>
#include <time.h>

static const memory_run *read_with(const char *text, medea_read_options options)
{
    return ingest_run(scratch_file("table.csv", text), &options);
}

static const memory_run *read_csv(const char *text)
{
    return read_with(text, (medea_read_options){0});
}

static const char *refusal(const char *text)
{
    return ingest_error(scratch_file("table.csv", text), NULL);
}

/* The table as "name,name;cell,cell;...", with 'text' in quotes. */
static const char *shown(const memory_run *kept)
{
    const medea_table *table = kept->table;
    const char *text = "";
    for (size_t i = 0; i < table->column_count; i++)
        text = test_format("%s%s%s", text, i ? "," : "", table->columns[i].name);
    for (size_t row = 0; row < table->row_count; row++)
        for (size_t i = 0; i < table->column_count; i++) {
            const char *quote = table->columns[i].type == MEDEA_TEXT ? "'" : "";
            text = test_format("%s%s%s%s%s", text, i ? "," : ";", quote,
                               cell_text(kept, table->columns[i].name, row), quote);
        }
    return text;
}

static const char *warnings(const memory_run *kept)
{
    const char *text = "";
    for (size_t i = 0; i < kept->run->repair_count; i++)
        text = test_format("%s%s\n", text, kept->run->repairs[i].message);
    return text;
}

#define assert_reads(text, table) assert_string_equal(shown(read_csv(text)), table)

static void every_way_of_saving_gives_the_same_table(void **state)
{
    (void)state;
    const char *const files[] = {"name,time\na,1.5\nb,2000\n",
                                 "name,time\r\na,1.5\r\nb,2000",
                                 "name,time\ra,1.5\rb,2000\r",
                                 "\xef\xbb\xbf\"name\",\"time\"\n\"a\",\"1.5\"\n\"b\",\"2,000\"\n",
                                 "name;time\na;1,5\nb;2.000\n",
                                 "name;time\na;1,5\nb;2\302\240000\n",
                                 "sep=:\nname:time\na:1.5\nb:2000\n",
                                 "name\ttime\na\t1.5\nb\t2e3\n",
                                 "name | time\na | 1.5\nb | 2000\n",
                                 "name   time\na       1.5\nb      2000\n",
                                 "Results, second try\n\nname,time\na,1.5\nb,2000\n",
                                 "Results,\nname,time\na,1.5\n,\n\nb,2000\n,\n",
                                 "Exported,2024-03-01\nBy,someone\n\nname,time\na,1.5\nb,2000\n",
                                 "# made by a script\nname,time\na,1.5\n# half way\nb,2000\n",
                                 "# name,time\na,1.5\nb,2000\n",
                                 "Details,\nname,time\na,1.5\nb,2000\n",
                                 "name,time\n,[s]\na,1.5\nb,2000\n",
                                 ",name,time,\n,a,1.5,\n,b,2000,\n",
                                 "name,time\na,1.5,\nb,2000,\n",
                                 "name,time\na,1.5\nb,2000\nTotal,2001.5\n",
                                 "name,time\na,1.5\nb,2000\n(2 rows)\n",
                                 "name,time\na,1.5\n\xef\xbb\xbfname,time\nb,2000\n",
                                 "```csv\nname,time\na,1.5\nb,2000\n```\n",
                                 "name,time\na,1500 ms\nb,2000s\n",
                                 "name,time\na,$1.50\nb,\"$2,000\"\n",
                                 "name,time\na,00:00:01.5\nb,0:33:20\n"};
    for (size_t i = 0; i < MEDEA_COUNT(files); i++)
        if (strcmp(shown(read_csv(files[i])), "name,time;'a',1.5;'b',2000") != 0)
            fail_now("%s\nwas read as %s", files[i], shown(read_csv(files[i])));
}

static void headers_are_found_or_made(void **state)
{
    (void)state;
    assert_reads("1,2\n3,4\n", "column1,column2;1,2;3,4");
    assert_reads("a,2\nb,4\n", "column1,column2;'a',2;'b',4");
    assert_contains(warnings(read_csv("1,2\n3,4\n")), "--header 1");
    assert_reads("size,1,2\n10,0.5,0.25\n", "size,1,2;10,0.5,0.25");
    assert_reads(",0,1\n0,5,6\n1,7,8\n", "column1,0,1;0,5,6;1,7,8");
    assert_reads("t,T,,t_2\n1,2,3,4\n", "t,T_3,column3,t_2;1,2,3,4");
    assert_reads("region,1,2,4\nmain,2.5,1.5,1\n", "region,1,2,4;'main',2.5,1.5,1");
    assert_reads("site,2020,2021\na,5,6\n", "site,2020,2021;'a',5,6");
    assert_reads("Name,Time\na,slow\nb,2\nc,3\n", "Name,Time;'a',;'b',2;'c',3");
    assert_reads("from,to\nx,y\ny,z\n", "from,to;'x','y';'y','z'");
    assert_reads("a,b\nNA,NA\n1,2\n", "a,b;,;1,2");
    assert_reads("x\n1,5\n2,25\n", "x;1.5;2.25");
    assert_string_equal(shown(read_with("1,2\n3,4\n", (medea_read_options){.header = "1"})),
                        "1,2;3,4");
    assert_string_equal(shown(read_with("a,b\nc,d\n", (medea_read_options){.header = "none"})),
                        "column1,column2;'a','b';'c','d'");
    assert_contains(refusal("a,b\n"), "a header but no rows");
}

static void missing_values_and_strays_leave_the_column_numeric(void **state)
{
    (void)state;
    assert_reads("x\n1\nNA\nnull\nNaN\n\"\"\n#N/A\n2\n", "x;1;;;;;;2");
    const memory_run *kept = read_csv("x,y\n1,inf\n2,3\noops,-Inf\n4,5\n");
    assert_string_equal(shown(kept), "x,y;1,;2,3;,;4,5");
    assert_contains(warnings(kept), "line 4: 'oops' in column 'x' is not a number");
    assert_int_equal(repair_count(kept, "not_finite:y"), 2);
    kept = read_csv("x\n1.50\n2\n3\n1-2\n4-7\n");
    assert_string_equal(shown(kept), "x;'1.50';'2';'3';'1-2';'4-7'");
    assert_contains(warnings(kept), "line 5: '1-2'");
    assert_contains(warnings(read_csv("x\n1\n\n2\n")), "line 3 is empty");
}

static void text_stays_as_written(void **state)
{
    (void)state;
    assert_reads("zip,n\n007,1\n12,2\n", "zip,n;'007',1;'12',2");
    assert_reads("key\n123456789012345678901\n5\n", "key;'123456789012345678901';'5'");
    assert_reads("ns\n1700000000000000001\n5\n", "ns;1700000000000000001;5");
    assert_reads("a,n\n\"x,\"\"y\"\"\nz\",1\n5\" disk,2\nNA,3\n",
                 "a,n;'x,\"y\"\nz',1;'5\" disk',2;'NA',3");
    assert_reads("'=a,n\n'=1+2,1\n'-5,2\n''@x,3\n'tis,4\n",
                 "=a,n;'=1+2',1;'-5',2;''@x',3;''tis',4");
    assert_reads("version\n1.2.10\n1.3.11\n", "version;'1.2.10';'1.3.11'");
    assert_reads("cpu,n\n0a,1\ntotal,2\n0b,3\ntotal,4\n",
                 "cpu,n;'0a',1;'total',2;'0b',3;'total',4");
    assert_reads("tag,n\n#a,1\n#b,2\nc,3\n", "tag,n;'#a',1;'#b',2;'c',3");
}

static void units_and_marks_are_understood(void **state)
{
    (void)state;
    const memory_run *kept = read_csv("busy,size,loss\n12.5%,4 KiB,(3)\n100 %,2 MB,\xe2\x88\x92"
                                      "4\n");
    assert_string_equal(shown(kept), "busy,size,loss;0.125,4096,-3;1,2000000,-4");
    assert_int_equal(kept->table->columns[0].unit, MEDEA_UNIT_SHARE);
    assert_int_equal(kept->table->columns[1].unit, MEDEA_UNIT_BYTES);
    assert_reads("a;b\n1.234;0,5\n", "a,b;1234,0.5");
    assert_near(cell_number(read_csv("a,b\n1.234,\"0,5\"\n"), "a", 0), 1.234, 0);
    assert_contains(refusal("a;b\n1,234;5\n2,500;6\n"),
                    "line 2: '1,234' in column 'a' may have a decimal comma");
    assert_contains(refusal("a;b\n1.5;5\n2,5;6\n"), "line 3");
    assert_string_equal(
        shown(read_with("a;b\n1,234;5\n", (medea_read_options){.decimal = "comma"})),
        "a,b;1.234,5");
}

/* The reference is `date -u -d 2024-03-14T20:30:00 +%s`. */
static void dates_become_unix_seconds(void **state)
{
    (void)state;
    const char *const spellings[] = {"2024-03-14T20:30:00",
                                     "2024-03-14 20:30",
                                     "2024-03-14T21:30:00+01:00",
                                     "2024-03-14T20:30:00.000Z",
                                     "2024/03/14 20:30:00",
                                     "14.03.2024 20:30",
                                     "14/03/2024 20:30",
                                     "3/14/24 8:30 PM",
                                     "14-Mar-2024 20:30",
                                     "March 14th, 2024 at 8:30pm",
                                     "Thu Mar 14 21:30:00 CET 2024",
                                     "Thu, 14 Mar 2024 15:30:00 -0500",
                                     "20240314T203000"};
    for (size_t i = 0; i < MEDEA_COUNT(spellings); i++) {
        const memory_run *kept = read_csv(test_format("when,n\n\"%s\",1\n", spellings[i]));
        if (cell_number(kept, "when", 0) != 1710448200 ||
            kept->table->columns[0].unit != MEDEA_UNIT_INSTANT)
            fail_now("%s was read as %s", spellings[i], shown(kept));
    }
    assert_contains(refusal("d\n01/02/2024\n03/02/2024\n"), "--dates day-first");
    assert_contains(refusal("d\n13/02/2024\n02/13/2024\n"), "line 3");
    assert_reads("d\n01/02/1970\n13/01/1970\n", "d;2678400;1036800");
    assert_string_equal(
        shown(read_with("d\n01/02/1970\n", (medea_read_options){.dates = "month-first"})),
        "d;86400");
}

static void dates_agree_with_the_c_library(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (int i = 0; i < 5000; i++) {
        const time_t moment = (time_t)(test_uniform(&seed) * 8e9 - 3e9);
        struct tm parts;
        char text[64];
        medea_date date;
        strftime(text, sizeof text, "%a %b %d %I:%M:%S %p %Y", gmtime_r(&moment, &parts));
        assert_true(medea_parse_date(medea_field_of(text), &date));
        assert_near(date.day_first, (double)moment, 0);
    }
}

static void identifiers_are_marked(void **state)
{
    (void)state;
    const medea_column *columns =
        read_csv(",job_id,userId,valid,grid\n0,7,3,1,8\n1,9,4,0,16\n")->table->columns;
    for (size_t i = 0; i < 5; i++)
        assert_int_equal(columns[i].unit, i < 3 ? MEDEA_UNIT_IDENTIFIER : MEDEA_UNIT_NONE);
    assert_int_equal(read_csv("threads,t\n1,9\n2,5\n3,4\n")->table->columns[0].unit,
                     MEDEA_UNIT_NONE);
}

static void broken_rows_are_named(void **state)
{
    (void)state;
    assert_contains(refusal("a,b\n1,2\n3\n4,5\n"), "line 3: 1 field, but the header has 2");
    assert_contains(refusal("a,b\n\"x\ny\",2\n3,4,5\n6,7\n"), "line 4: 3 fields");
    assert_contains(refusal("a,b\n1,2,3\n4,5,6\n"), "line 2: 3 fields");
    assert_contains(refusal("a,b\nx,2\ny\nz,5\n"), "line 3: 1 field");
    assert_contains(refusal("a,b\nx,1\n\"y,2\nz,3\n"), "line 3: a quote opens");
    assert_contains(refusal("a,b\nx,1\n\"y,2\n\"z\",3\n"), "line 3: a quote opens");
    assert_contains(refusal("a,b\nx,1\ncaf\xe9,2\n"), "line 3: the byte 0xE9");
    const char *const cut[] = {"a,b,c\n1,2,3\n4,5", "a,b,c\n1,2,3\n4,5,\"6"};
    for (size_t i = 0; i < MEDEA_COUNT(cut); i++) {
        assert_reads(cut[i], "a,b,c;1,2,3");
        assert_int_equal(repair_count(read_csv(cut[i]), "cut_off"), 1);
    }
}

static void plain_numbers_equal_strtod(void **state)
{
    (void)state;
    uint64_t seed = 5;
    for (int i = 0; i < 20000; i++) {
        char text[64];
        double value;
        bool whole;
        snprintf(text, sizeof text, "%.*f", i % 19, test_normal(&seed) * pow(10, i % 13));
        assert_true(medea_cell_plain(medea_field_of(text), '.', &value, &whole));
        assert_near(value, strtod(text, NULL), 0);
    }
}

/* Pieces are cut at line ends, many of which lie inside quotes here, and stray quotes mislead the
 * cutting. */
static void a_long_file_is_the_same_on_any_number_of_threads(void **state)
{
    (void)state;
    enum { ROWS = 25000, STRAY = 3000 };
    medea_text text = {0};
    medea_text_add(&text, "n,note,x\r\n");
    for (int row = 0; row < ROWS; row++)
        if (row > STRAY && row % 5000 == 400)
            medea_text_format(&text, "%d,5\" disk,0.25\r\n", 2 * row);
        else
            medea_text_format(&text, "%d,\"%*d\r\n7,7,7\",%s\r\n", 2 * row, 170, row % 9,
                              row == STRAY ? "fast" : "0.25");
    const char *path = scratch_file("long.csv", medea_text_string(&text));
    medea_text_release(&text);
    for (int threads = 1; threads <= 3; threads += 2) {
        omp_set_num_threads(threads);
        const memory_run *kept = ingest_run(path, NULL);
        assert_int_equal(kept->table->row_count, ROWS);
        assert_int_equal(kept->table->columns[1].words.count, 10);
        for (size_t row = 0; row < ROWS; row++)
            assert_int_equal(kept->table->columns[0].integers[row], 2 * row);
        assert_contains(warnings(kept), test_format("line %d: 'fast'", 2 + 2 * STRAY));
    }
}

static void real_tables_load_without_warnings(void **state)
{
    (void)state;
    const memory_run *kept = ingest_run(shared_path("public/csv/batsim-jobs.csv"), NULL);
    assert_int_equal(kept->table->row_count, 801);
    assert_string_equal(cell_text(kept, "allocated_resources", 1), "1-2");
    kept = ingest_run(shared_path("public/csv/nsys-cloverleaf-gpu-trace.csv"), NULL);
    assert_int_equal(kept->table->row_count, 3182);
    assert_string_equal(warnings(kept), "");
    kept = ingest_run(shared_path("public/csv/nvidia-smi-v100.csv"),
                      &(medea_read_options){.format = "csv"});
    assert_near(cell_number(kept, "memory.total [MiB]", 0), 0x1p35, 0);
    kept =
        ingest_run(shared_path("public/csv/dstat-pkb.csv"), &(medea_read_options){.format = "csv"});
    assert_near(cell_number(kept, "usr", 0), 6.4, 0);
    kept = ingest_run(shared_path("public/sar/hperf-sadf-comma/sar_u"),
                      &(medea_read_options){.format = "csv"});
    assert_near(cell_number(kept, "%idle", 0), 99.81, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_of_saving_gives_the_same_table),
        cmocka_unit_test(headers_are_found_or_made),
        cmocka_unit_test(missing_values_and_strays_leave_the_column_numeric),
        cmocka_unit_test(text_stays_as_written),
        cmocka_unit_test(units_and_marks_are_understood),
        cmocka_unit_test(dates_become_unix_seconds),
        cmocka_unit_test(dates_agree_with_the_c_library),
        cmocka_unit_test(identifiers_are_marked),
        cmocka_unit_test(broken_rows_are_named),
        cmocka_unit_test(plain_numbers_equal_strtod),
        cmocka_unit_test(a_long_file_is_the_same_on_any_number_of_threads),
        cmocka_unit_test(real_tables_load_without_warnings)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
