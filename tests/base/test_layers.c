/* Each folder includes only from those that it may use, nothing includes in a circle, and no two
 * shared types have one name. */
#include "base/map.h"
#include "base/text.h"
#include "check.h"
#include <ftw.h>
#include <regex.h>

static const struct {
    const char *folder, *may_use;
} layers[] = {
    {"base", ""},
    {"ingest", "base"},
    {"store", "base"},
    {"stats", "base"},
    {"plots", "base"},
    {"trace", "base store"},
    {"analysis", "base store trace stats"},
    {"study", "base ingest store trace stats plots analysis"},
    {"cli", "base study"},
    {"record", ""},
};

/* Code that many files could write, and the one that may. The recorder has its own. */
static const struct {
    const char *mark, *file, *recorder_file;
} singles[] = {
    {"\\xef\\xbb\\xbf", "base/text.c", "record/launcher/filter_file.c"},
    {"\\\\u%04X", "base/json_writer.c", ""},
    {"yajl_gen", "", ""},
};

enum { MOST_NODES = 4096 };

/* Headers; folders, with all that is in them; and as FOLDER/, the files beside its subfolders. */
static medea_names nodes;
static bool includes[MOST_NODES][MOST_NODES];

/* The recorder is a program of its own, and shares no type with the rest. */
static medea_names types[2];
static regex_t definition;

static size_t layer, include_count;

static uint32_t node_of(const char *name, size_t length)
{
    const uint32_t node = medea_names_add(&nodes, name, length);
    assert_true(node < MOST_NODES);
    return node;
}

static void note_include(const char *path, const char *included)
{
    if (medea_ends_with(path, ".h"))
        includes[node_of(path, strlen(path))][node_of(included, strlen(included))] = true;
    size_t shared = 0;
    for (size_t i = 0; path[i] && path[i] == included[i]; i++)
        shared = path[i] == '/' ? i + 1 : shared;
    const char *own = strchr(path + shared, '/'), *other = strchr(included + shared, '/');
    if (own || other)
        includes[node_of(path, own ? (size_t)(own - path) : shared)]
                [node_of(included, other ? (size_t)(other - included) : shared)] = true;
}

static void note_types(const char *path, const char *text)
{
    medea_names *known = &types[medea_starts_with(path, "record/")];
    const size_t before = known->count;
    for (regmatch_t found[3]; regexec(&definition, text, 3, found, REG_NOTBOL) == 0;
         text += found[0].rm_eo) {
        const char *name =
            test_format("%.*s", (int)(found[2].rm_eo - found[2].rm_so), text + found[2].rm_so);
        const bool is_declared = text[found[0].rm_so] == 's' && text[found[2].rm_eo] == ';';
        if (!is_declared && medea_names_add(known, name, strlen(name)) < before)
            fail_now("%s defines %s, and so does another file", path, name);
    }
}

static int check_file(const char *path, const struct stat *info, int type, struct FTW *walk)
{
    (void)info, (void)walk;
    if (type != FTW_F || !(medea_ends_with(path, ".c") || medea_ends_with(path, ".h")))
        return 0;
    const char *at = read_file(path, NULL);
    path += strlen(project_path(""));
    note_types(path, at);
    for (size_t i = 0; i < MEDEA_COUNT(singles); i++)
        if (strstr(at, singles[i].mark) && strcmp(path, singles[i].file) != 0 &&
            strcmp(path, singles[i].recorder_file) != 0)
            fail_now("%s has %s, which is for one file to know", path, singles[i].mark);
    for (; (at = strstr(at, "#include \"")) != NULL; at++, include_count++) {
        const char *included = at + strlen("#include \"");
        assert_false(medea_starts_with(included, ".."));
        note_include(path, test_format("%.*s", (int)strcspn(included, "\""), included));
        for (size_t i = 0; i < MEDEA_COUNT(layers); i++)
            if (i != layer && medea_starts_with(included, test_format("%s/", layers[i].folder)) &&
                !strstr(layers[layer].may_use, layers[i].folder))
                fail_now("%s must not include from %s/", path, layers[i].folder);
    }
    return 0;
}

static void includes_follow_the_layers_and_types_have_their_own_names(void **state)
{
    (void)state;
    assert_int_equal(regcomp(&definition,
                             "^(\\}|struct|typedef [^;]*\\}) (medea_[a-z0-9_]+)(;$| \\{)",
                             REG_EXTENDED | REG_NEWLINE),
                     0);
    for (layer = 0; layer < MEDEA_COUNT(layers); layer++) {
        include_count = 0;
        assert_int_equal(nftw(project_path(layers[layer].folder), check_file, 16, FTW_PHYS), 0);
        assert_true(include_count > 0);
    }
    regfree(&definition);
    assert_int_not_equal(medea_names_find(&types[0], "medea_table", strlen("medea_table")),
                         MEDEA_NONE);
}

static void visit(uint32_t node, const char *way)
{
    static enum { NEW, ON_THE_WAY, DONE } marks[MOST_NODES];
    way = test_format("%s -> %s", way, nodes.strings[node]);
    if (marks[node] == ON_THE_WAY)
        fail_now("includes go in a circle:%s", way);
    if (marks[node] == DONE)
        return;
    marks[node] = ON_THE_WAY;
    for (uint32_t next = 0; next < nodes.count; next++)
        if (includes[node][next])
            visit(next, way);
    marks[node] = DONE;
}

static void nothing_includes_in_a_circle(void **state)
{
    (void)state;
    assert_true(nodes.count > MEDEA_COUNT(layers));
    for (uint32_t node = 0; node < nodes.count; node++)
        visit(node, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(includes_follow_the_layers_and_types_have_their_own_names),
        cmocka_unit_test(nothing_includes_in_a_circle)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
