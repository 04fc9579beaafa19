/* Names of files, runs, locations, regions and columns that would be code to the shell, gnuplot,
 * a browser, a spreadsheet, a terminal or SQL, from the input to every kind of output. */
#include "base/text.h"
#include "shell.h"
#include <expat.h>
#include <glob.h>

static const struct {
    const char *plain, *json, *csv;
} names[] = {{"`touch made`$(touch made)@x_{a}\\", "`touch made`$(touch made)@x_{a}\\\\",
              "`touch made`$(touch made)@x_{a}\\"},
             {"\";system('touch made')\n!touch made", "\\\";system('touch made')\\n!touch made",
              "\"\"\";system('touch made')\n!touch made\""},
             {"</script><script>evil()</script>&", "</script><script>evil()</script>&",
              "</script><script>evil()</script>&"},
             {"=evil()\x1b[2J%s%n", "=evil()\\u001b[2J%s%n", "=evil()\x1b[2J%s%n"},
             {"x');DROP TABLE medea_runs;--", "x');DROP TABLE medea_runs;--",
              "x');DROP TABLE medea_runs;--"}};

enum { NAMES = MEDEA_COUNT(names) };

static void write_trace(uint64_t *seed)
{
    medea_text text = {0};
    medea_text_add(&text, "[");
    for (int process = 0; process < NAMES; process++) {
        medea_text_format(&text,
                          "{\"ph\": \"M\", \"name\": \"process_name\", \"pid\": %d, \"args\": "
                          "{\"name\": \"%s\"}},\n",
                          process, names[process].json);
        for (int visit = 0; visit < 4 * NAMES; visit++)
            medea_text_format(&text,
                              "{\"ph\": \"X\", \"name\": \"%s\", \"pid\": %d, \"tid\": 1, \"ts\": "
                              "%d, \"dur\": %.0f},\n",
                              names[visit % NAMES].json, process, 1000 * visit,
                              1 + 150 * (1 + process) * test_uniform(seed));
    }
    medea_text_add(&text, "{}]");
    scratch_file("trace.json", text.data);
    medea_text_release(&text);
}

static void write_table(uint64_t *seed)
{
    medea_text text = {0};
    for (int row = 0; row <= 40; row++)
        for (int i = 0; i < NAMES; i++)
            medea_text_format(&text, "%s%c",
                              row == 0 ? names[i].csv
                              : i == 0 ? names[row % NAMES].csv
                                       : test_format("%.3f", 5 + test_normal(seed)),
                              i + 1 < NAMES ? ',' : '\n');
    scratch_file("table.csv", text.data);
    medea_text_release(&text);
}

static int write_inputs(void **state)
{
    (void)state;
    uint64_t seed = 1;
    write_trace(&seed);
    write_table(&seed);
    setenv("ODD", "./-`touch made`\"'<script>evil()$(touch made) %n\x1b[2J", 1);
    shell_ok("cp trace.json \"$ODD.json\" && cp table.csv \"$ODD.csv\"");
    return 0;
}

static void assert_harmless(const char *command)
{
    const char *output = shell_ok("medea %s 2>&1", command);
    assert_null(strchr(output, '\x1b'));
    assert_string_equal(shell_ok("find . -name 'made*'"), "");
}

static void assert_is_xml_without_scripts(const char *path)
{
    size_t length = 0;
    const char *text = read_file(path, &length);
    XML_Parser parser = XML_ParserCreate(NULL);
    if (XML_Parse(parser, text, (int)length, true) != XML_STATUS_OK || strstr(text, "<script>evil"))
        fail_now("%s is no sound SVG", path);
    XML_ParserFree(parser);
}

static void reports_and_terminals_show_them_as_text(void **state)
{
    (void)state;
    assert_harmless("analyze \"$ODD.json\" -o \"$ODD-trace\"");
    assert_harmless("analyze \"$ODD.csv\" -o \"$ODD-table\"");
    assert_harmless("compare \"$ODD.json\" trace.json --plot");
    assert_harmless("describe \"$ODD.csv\" --plot");
    glob_t found = {0};
    assert_int_equal(glob(scratch_path("*/index.html"), 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        assert_contains(read_file(found.gl_pathv[i], NULL), "&lt;script&gt;evil");
        assert_null(strstr(read_file(found.gl_pathv[i], NULL), "<script>evil"));
    }
    globfree(&found);
    assert_int_equal(glob(scratch_path("*/figures/*.svg"), 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        assert_is_xml_without_scripts(found.gl_pathv[i]);
    globfree(&found);
}

static void they_come_back_unchanged(void **state)
{
    (void)state;
    assert_harmless("import \"$ODD.json\" --run trace");
    assert_harmless("export trace -o again.json");
    assert_harmless("model \"$ODD.csv\" -o model.json");
    assert_harmless("synth model.json --rows 20 -o drawn.csv");
    yajl_val profile = medea_json("profile again.json"), columns = medea_json("describe drawn.csv");
    for (size_t i = 0; i < NAMES; i++)
        assert_near(json_number(json_row(profile, "regions", "region", names[i].plain), "visits"),
                    4 * NAMES, 0);
    for (size_t i = 2; i < NAMES; i++) /* a header's line ends become blanks */
        assert_near(json_number(json_row(columns, "columns", "name", names[i].plain), "n"), 20, 0);
    const char *csv = shell_ok("medea sql 'SELECT region FROM regions' --csv");
    assert_contains(csv, "'=evil");
    assert_null(strstr(csv, "\n=evil"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(reports_and_terminals_show_them_as_text),
                                       cmocka_unit_test(they_come_back_unchanged)};
    return cmocka_run_group_tests(tests, write_inputs, NULL);
}
