#include "check.h"
#include "base/map.h"
#include "base/text.h"
#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

medea_error test_error;
static medea_pool strings;
static char scratch_folder[] = "/tmp/medea-test-XXXXXX";
static pid_t scratch_owner;

const char *test_format(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    assert_true(length >= 0);
    const char *copy = medea_pool_text(&strings, text);
    free(text);
    return copy;
}

const char *project_path(const char *relative)
{
    return test_format("%s/%s", PROJECT_ROOT, relative);
}

const char *build_path(const char *relative)
{
    return test_format("%s/%s", BUILD_ROOT, relative);
}

const char *shared_path(const char *relative)
{
    if (access(PROJECT_ROOT "/../shared/data", R_OK) != 0)
        skip();
    return test_format("%s/../shared/data/%s", PROJECT_ROOT, relative);
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk)
{
    (void)info, (void)type, (void)walk;
    return remove(path);
}

static void remove_scratch(void)
{
    if (getpid() == scratch_owner) /* not a forked child */
        nftw(scratch_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name)
{
    if (!scratch_owner) {
        assert_non_null(mkdtemp(scratch_folder));
        scratch_owner = getpid();
        atexit(remove_scratch);
    }
    return test_format("%s/%s", scratch_folder, name);
}

const char *scratch_file(const char *name, const char *text)
{
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
    return path;
}

const char *read_file(const char *path, size_t *length)
{
    FILE *file = fopen(path, "r");
    if (!file)
        fail_now("cannot open %s", path);
    medea_text text = {0};
    char block[8192];
    for (size_t count; (count = fread(block, 1, sizeof block, file)) > 0;)
        medea_text_add_bytes(&text, block, count);
    fclose(file);
    const char *copy = medea_pool_copy(&strings, medea_text_string(&text), text.length + 1, 1);
    if (length)
        *length = text.length;
    medea_text_release(&text);
    return copy;
}

double test_uniform(uint64_t *seed)
{
    *seed += UINT64_C(0x9e3779b97f4a7c15);
    return (double)(medea_mix(*seed) >> 11) * 0x1p-53;
}

double test_normal(uint64_t *seed)
{
    const double radius = sqrt(-2 * log(1 - test_uniform(seed)));
    return radius * cos(2 * M_PI * test_uniform(seed));
}
