#include "record/probe/openmp_runtime.h"
#include "record/probe/code.h"
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <sched.h>
#include <string.h>

static medea_segment runtime;
static bool is_gnu;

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

/* libgomp's constructor has run by now: libraries start in the reverse of their order. */
__attribute__((constructor)) static void prepare_for_libomp(void)
{
    int saved_errno = errno;
    const char *path = medea_process_raw_folder() ? find_libgomp() : NULL;
    void *libgomp = path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (libgomp) {
        if (dlsym(RTLD_DEFAULT, "GOMP_parallel") != dlsym(libgomp, "GOMP_parallel"))
            undo_binding(libgomp);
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

void medea_openmp_note_limits(void)
{
    if (is_gnu)
        medea_note_warning("OpenMP code from gcc ran on LLVM's libomp: static loops, single and "
                           "master are not seen, and a barrier after them counts as explicit");
}
