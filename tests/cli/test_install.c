/* What `cmake --install` leaves works by itself, from wherever it is moved. */
#include "shell.h"

static int install(void **state)
{
    (void)state;
    shell_ok("cmake --install %s --prefix \"$PWD/first\" && mv first moved", build_path(""));
    return 0;
}

static void the_program_records_and_reports(void **state)
{
    (void)state;
    assert_contains(shell_ok("moved/bin/medea --version"), "medea " MEDEA_VERSION);
    scratch_file("work.c", "static void work(void) {}\nint main(void) { work(); return 0; }\n");
    shell_ok(
        "cc -g -finstrument-functions work.c -o work && moved/bin/medea record -o run -- ./work");
    assert_contains(shell_ok("moved/bin/medea profile run"), "work");
    shell_ok("moved/bin/medea analyze %s -o report && ls report/figures/*.svg",
             project_path("datasets/heat-hybrid"));
}

static void the_example_builds_with_pkg_config(void **state)
{
    (void)state;
#ifdef __SANITIZE_ADDRESS__
    const char *flags = "-fsanitize=address,undefined";
#else
    const char *flags = "";
#endif
    const char *trace = project_path("datasets/lammps-half-unbalanced");
    const char *output = shell_ok(
        "export PKG_CONFIG_PATH=$(dirname $(find $PWD/moved -name medea.pc)) && "
        "cc -std=c11 -Wall -Werror %s %s $(pkg-config --cflags --libs medea) -o example && "
        "LD_LIBRARY_PATH=$PKG_CONFIG_PATH/.. ./example %s",
        flags, project_path("docs/example.c"), trace);
    assert_contains(output, json_string(medea_json("profile %s", trace), "regions/0/region"));
    assert_contains(output,
                    test_format("load balance %.2f", json_number(medea_json("efficiency %s", trace),
                                                                 "summary/load_balance")));
}

static void the_library_exports_only_its_header(void **state)
{
    (void)state;
    /* A build with the sanitizers also exports their hook of known_leaks.c. */
    assert_string_equal(
        shell_ok("nm -D --defined-only $(find moved -name libmedea.so) | awk '$2 "
                 "== \"T\" && $3 != \"__lsan_default_suppressions\" { print $3 }' | sort"),
        shell_ok("grep -v '^ *[/*]' moved/include/medea/medea.h | grep -o "
                 "'medea_[a-z_]*(' | tr -d '(' | sort"));
}

static const char *complete(const char *words, const char *previous, const char *current)
{
    return shell_ok("bash -c '. moved/share/bash-completion/completions/medea; COMP_WORDS=(medea "
                    "%s); _medea medea \"%s\" %s; echo ${COMPREPLY[*]}'",
                    words, current, previous);
}

static void bash_completes_commands_options_and_choices(void **state)
{
    (void)state;
    assert_string_equal(complete("clu", "medea", "clu"), "cluster\n");
    assert_string_equal(complete("cluster data.csv --max", "data.csv", "--max"), "--max-k\n");
    assert_string_equal(complete("cluster data.csv --scale m", "--scale", "m"), "minmax\n");
    assert_string_equal(complete("cluster da", "cluster", "da"), "\n");
}

static void the_man_page_has_every_command(void **state)
{
    (void)state;
    shell_ok("medea help | awk '/^  [a-z]/ && $1 != \"medea\" { print $1 }' > names && test $(wc "
             "-l < names) -gt 20 && "
             "sed 's/\\\\//g' moved/share/man/man1/medea.1 > page && while read name; do grep -q "
             "\"^.SS medea &$name \" page || exit 1; done < names");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_program_records_and_reports),
        cmocka_unit_test(the_example_builds_with_pkg_config),
        cmocka_unit_test(the_library_exports_only_its_header),
        cmocka_unit_test(bash_completes_commands_options_and_choices),
        cmocka_unit_test(the_man_page_has_every_command)};
    return cmocka_run_group_tests(tests, install, NULL);
}
