#include "record/probe/openmp_runtime.h"
#include "record/probe/code.h"
#include "record/probe/openmp_imports.h"
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define UNSERVED_VARIABLE "MEDEA_RECORD_UNSERVED"

static medea_segment runtime;
static bool is_gnu;
static _Thread_local const char *announced_body __attribute__((tls_model("initial-exec")));

static int is_libgomp(struct dl_phdr_info *object, size_t size, void *path)
{
    (void)size;
    *(const char **)path = object->dlpi_name;
    return strncmp(basename(object->dlpi_name), "libgomp", strlen("libgomp")) == 0;
}

static const char *find_libgomp(void)
{
    const char *path = NULL;
    return dl_iterate_phdr(is_libgomp, (void *)&path) ? path : NULL;
}

/* Under OMP_PROC_BIND or OMP_PLACES, libgomp binds the main thread to the first place as it loads.
 * libomp would take that for all there is, and crowd every thread onto it. */
static void undo_binding(void *libgomp)
{
    int (*count_places)(void), (*count_processors)(int);
    void (*list_processors)(int, int *);
    *(void **)&count_places = dlsym(libgomp, "omp_get_num_places");
    *(void **)&count_processors = dlsym(libgomp, "omp_get_place_num_procs");
    *(void **)&list_processors = dlsym(libgomp, "omp_get_place_proc_ids");
    int places = count_places && count_processors && list_processors ? count_places() : 0;
    cpu_set_t allowed = {0};
    for (int place = 0; place < places; place++) {
        int processors[CPU_SETSIZE], count = count_processors(place);
        if (count > CPU_SETSIZE)
            return;
        list_processors(place, processors);
        for (int i = 0; i < count; i++)
            CPU_SET(processors[i], &allowed);
    }
    if (places > 0)
        sched_setaffinity(0, sizeof allowed, &allowed);
}

void medea_openmp_inspect(uint64_t runtime_function)
{
    runtime = medea_code_segment(runtime_function);
    is_gnu = find_libgomp() != NULL;
}

/* Returns LD_PRELOAD without the library for gcc's programs and the libomp after it, or NULL. */
static char *preload_without_libomp(void)
{
    const char *all = getenv("LD_PRELOAD"),
               *ours = all ? strstr(all, MEDEA_GOMP_LIBRARY ":") : NULL;
    const char *before = ours ? memrchr(all, ':', (size_t)(ours - all)) : NULL;
    char *shorter;
    if (!before || asprintf(&shorter, "%.*s%s", (int)(before - all), all,
                            strchrnul(ours + strlen(MEDEA_GOMP_LIBRARY ":"), ':')) < 0)
        return NULL;
    return shorter;
}

/* This happens before main, so the program has done nothing yet. */
static void restart_on_libgomp(const char *function, char **words)
{
    char program[PATH_MAX], *preload = preload_without_libomp();
    if (preload && realpath("/proc/self/exe", program) &&
        setenv(UNSERVED_VARIABLE, function, 1) == 0 && setenv("LD_PRELOAD", preload, 1) == 0)
        execv(program, words);
    free(preload);
}

static void warn_of_restart(void)
{
    const char *function = getenv(UNSERVED_VARIABLE);
    if (!function || !medea_thread_claim())
        return;
    char text[256];
    snprintf(text, sizeof text,
             "OpenMP was not recorded: the program needs %.100s, which only "
             "gcc's runtime has; build it with clang",
             function);
    medea_note_warning(text);
    medea_thread_release();
}

static void replace_libgomp(void *libgomp, char **words)
{
    undo_binding(libgomp);
    const char *unserved = medea_openmp_import_from(libgomp);
    if (unserved)
        restart_on_libgomp(unserved, words);
    void (*silence)(void); /* libomp has remarks on things that libgomp accepts without a word */
    *(void **)&silence = dlsym(RTLD_DEFAULT, "kmp_set_warnings_off");
    if (silence)
        silence();
}

/* libgomp's constructor has run by now: libraries start in the reverse of their order. */
__attribute__((constructor)) static void prepare_for_libomp(int count, char **words)
{
    (void)count;
    int saved_errno = errno;
    const char *path = medea_process_raw_folder() ? find_libgomp() : NULL;
    void *libgomp = path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (libgomp) {
        if (dlsym(RTLD_DEFAULT, "GOMP_barrier") != dlsym(libgomp, "GOMP_barrier"))
            replace_libgomp(libgomp, words);
        else
            warn_of_restart();
        dlclose(libgomp);
    }
    errno = saved_errno;
}

bool medea_openmp_is_gnu(void)
{
    return is_gnu;
}

bool medea_openmp_is_runtime(uint64_t address)
{
    return address >= runtime.start && address < runtime.end;
}

void medea_openmp_announce_body(const void *body)
{
    announced_body = body;
}

const void *medea_openmp_take_body(void)
{
    const char *body = announced_body;
    announced_body = NULL;
    return body ? body + 1 : NULL; /* a call site is the address after its instruction */
}

void medea_openmp_note_limits(void)
{
    if (is_gnu)
        medea_note("remark gcc's OpenMP code shows no static loops, single or master, and the "
                   "barriers that end them count as explicit");
}
