#include "base/text.h"
#include "ingest/ingest.h"
#include "ingest/naming.h"
#include "memory_sink.h"
#include "shell.h"
#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <unistd.h>

enum { ROWS = 60000 };

static const char *write_packed(const char *name, int filter)
{
    medea_text text = {0};
    medea_text_add(&text, "n,square\n");
    for (long row = 0; row < ROWS; row++)
        medea_text_format(&text, "%ld,%ld\n", row, row * row);
    struct archive *archive = archive_write_new();
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_write_add_filter(archive, filter);
    archive_write_set_options(archive, "compression-level=1");
    archive_write_set_format_raw(archive);
    assert_int_equal(archive_write_open_filename(archive, scratch_path(name)), ARCHIVE_OK);
    archive_write_header(archive, entry);
    archive_write_data(archive, text.data, text.length);
    archive_entry_free(entry);
    archive_write_free(archive);
    medea_text_release(&text);
    return scratch_path(name);
}

static void compressed_files_give_all_that_is_whole(void **state)
{
    (void)state;
    const char *const names[] = {"a.csv.gz", "a.csv.zst", "a.csv.xz", "a.csv.bz2"};
    const int filters[] = {ARCHIVE_FILTER_GZIP, ARCHIVE_FILTER_ZSTD, ARCHIVE_FILTER_XZ,
                           ARCHIVE_FILTER_BZIP2};
    for (size_t i = 0; i < MEDEA_COUNT(names); i++) {
        const char *path = write_packed(names[i], filters[i]);
        const memory_run *kept = ingest_run(path, NULL);
        assert_string_equal(kept->run->name, "a");
        assert_int_equal(kept->table->row_count, ROWS);
        assert_int_equal(kept->run->repair_count, 0);
        size_t length;
        read_file(path, &length);
        assert_int_equal(truncate(path, (off_t)(length * 2 / 3)), 0);
        kept = ingest_run(path, NULL);
        const size_t last = kept->table->row_count - 1;
        assert_in_range(last, ROWS / 3, ROWS - 2);
        assert_near(cell_number(kept, "square", last), (double)(last * last), 0);
        assert_int_equal(repair_count(kept, "cut_off"), 1);
    }
}

static void gzip_members_join_and_checksums_count(void **state)
{
    (void)state;
    shell_ok("printf 'x\\n1\\n' | gzip > two.gz && printf '2\\n' | gzip >> two.gz");
    assert_int_equal(ingest_run(scratch_path("two.gz"), NULL)->table->row_count, 2);
    shell_ok("head -c -8 two.gz > bad.gz && printf 'abcdefgh' >> bad.gz");
    assert_contains(ingest_error(scratch_path("bad.gz"), NULL),
                    "bad.gz: the compressed data is damaged");
}

static void standard_input_is_called_stdin(void **state)
{
    (void)state;
    const int file = open(scratch_file("piped", "x,y\n1,2\n"), O_RDONLY);
    assert_int_equal(dup2(file, STDIN_FILENO), STDIN_FILENO);
    close(file);
    const memory_run *kept = ingest_run("-", NULL);
    assert_string_equal(kept->run->name, "stdin");
    assert_near(cell_number(kept, "y", 0), 2, 0);
}

static void encodings_are_named_not_guessed(void **state)
{
    (void)state;
    const char *path = scratch_file("old.sacct", "JobID|JobName\n1|tea\n2|caf\xe9\n");
    assert_contains(ingest_error(path, NULL), "line 3: the byte 0xE9 is not UTF-8");
    const memory_run *kept = ingest_run(path, &(medea_read_options){.encoding = "latin1"});
    assert_string_equal(cell_text(kept, "application", 1), "caf\xc3\xa9");
    assert_contains(ingest_error(path, &(medea_read_options){.encoding = "ascii"}), "line 3");
    assert_contains(ingest_error(path, &(medea_read_options){.encoding = "nonesuch"}),
                    "unknown --encoding");
    shell_ok("printf '\\377\\376x\\0\\n\\0007\\0\\n\\0' > wide.csv");
    assert_contains(ingest_error(scratch_path("wide.csv"), NULL), "--encoding utf-16");
    kept = ingest_run(scratch_path("wide.csv"), &(medea_read_options){.encoding = "utf-16"});
    assert_near(cell_number(kept, "x", 0), 7, 0);
}

static void what_cannot_be_read_is_named(void **state)
{
    (void)state;
    assert_contains(ingest_error(scratch_path("absent"), NULL), "absent: No such file");
    assert_contains(ingest_error(scratch_file("empty.csv", "\n"), NULL), "is empty");
    const char *prose =
        scratch_file("letter", "Dear all,\n\nthe machine is down, sorry.\nIt will be back.\n");
    assert_contains(ingest_error(prose, NULL), "not recognised; the known formats");
    assert_contains(ingest_error(prose, &(medea_read_options){.format = "excel"}), "swf");
    shell_ok(
        "printf 'SQLite format 3\\0abc' > study.db; printf '\\177ELF\\0\\0' > program; mkdir none");
    assert_contains(ingest_error(scratch_path("study.db"), NULL), "SQLite database");
    assert_contains(ingest_error(scratch_path("program"), NULL), "binary data");
    assert_contains(ingest_error(scratch_path("none"), NULL), "the folder is empty");
    const char *const parts[] = {scratch_file("a.csv", "x\n1\n"), scratch_file("b.csv", "x\n2\n")};
    assert_fails(medea_ingest(parts, 2, NULL, &memory_sink_create()->sink, &test_error),
                 "cannot form one run");
}

static const char *facts_of(const char *name)
{
    medea_pool pool = {0};
    medea_name_facts facts;
    medea_name_facts_read(&pool, name, &facts);
    const char *text = "";
    for (size_t i = 0; i < facts.count; i++)
        text = test_format("%s%s=%s ", text, facts.items[i].name, facts.items[i].value);
    text = test_format("%s#%s", text, facts.repetition ? facts.repetition : "");
    medea_pool_release(&pool);
    return text;
}

static void names_give_parameters(void **state)
{
    (void)state;
    assert_string_equal(facts_of("lulesh.p27.s25.r1"), "p=27 s=25 #1");
    assert_string_equal(facts_of("mm.x1000y1z0.5.rep02"), "x=1000 y=1 z=0.5 #2");
    assert_string_equal(facts_of("epoch_16proc"), "proc=16 #");
    assert_string_equal(facts_of("solver_ranks_008"), "ranks=8 #");
    assert_string_equal(facts_of("ranks=8,policy=block"), "ranks=8 policy=block #");
    assert_string_equal(facts_of("ranks=8/policy=round_robin/r3"), "ranks=8 policy=round_robin #3");
    assert_string_equal(facts_of("app.num_ranks=8_time_step=0.5.r2"),
                        "num_ranks=8 time_step=0.5 #2");
}

static const char *parameter(const memory_run *kept, const char *name)
{
    const char *value = medea_facts_find(&kept->run->parameters, name);
    return value ? value : "none";
}

static void a_folder_is_a_series_of_runs(void **state)
{
    (void)state;
    shell_ok(
        "mkdir -p study/size=9 && cd study/size=9 && for run in app2.p16.r1 app2.p4.r1 app2.p4.r2; "
        "do "
        "mkdir $run; printf 'x\\n1\\n' > $run/times.csv; done; echo Notes > README; ln -s .. loop");
    const memory_sink *sink = ingest_all(scratch_path("study/size=9"), NULL);
    assert_int_equal(sink->run_count, 3);
    assert_string_equal(sink->runs[1].run->name, "app2.p4.r2");
    assert_string_equal(sink->runs[1].label, "app2.p4.r2");
    assert_string_equal(parameter(&sink->runs[2], "p"), "16");
    assert_string_equal(parameter(&sink->runs[2], "size"), "9");
    assert_string_equal(parameter(&sink->runs[2], "app"), "none");
    assert_string_equal(medea_facts_find(&sink->runs[1].run->metadata, "repetition"), "2");
    assert_contains(repair_of(sink->runs, "skipped_file")->message, "README");

    const memory_run *kept = ingest_run(scratch_path("study/size=9/app2.p4.r1/"), NULL);
    assert_string_equal(kept->run->name, "app2.p4.r1");
    assert_null(kept->label);
    assert_string_equal(parameter(kept, "p"), "4");
    assert_string_equal(parameter(ingest_text("step=0.5.csv", "x\n1\n"), "step"), "0.5");
    assert_int_equal(ingest_text("omp4.csv", "x\n1\n")->run->parameters.count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(compressed_files_give_all_that_is_whole),
                                       cmocka_unit_test(gzip_members_join_and_checksums_count),
                                       cmocka_unit_test(standard_input_is_called_stdin),
                                       cmocka_unit_test(encodings_are_named_not_guessed),
                                       cmocka_unit_test(what_cannot_be_read_is_named),
                                       cmocka_unit_test(names_give_parameters),
                                       cmocka_unit_test(a_folder_is_a_series_of_runs)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
