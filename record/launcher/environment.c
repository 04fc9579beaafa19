#include "record/launcher/environment.h"
#include "record/archive/support.h"
#include "record/common/raw.h"
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char *find_own_library(const char *name)
{
    char *self = realpath("/proc/self/exe", NULL);
    if (!self)
        medea_die("cannot find its own program: %s", strerror(errno));
    char *path = medea_text("%.*s%s", (int)(basename(self) - self), self, name);
    free(self);
    if (access(path, R_OK) != 0)
        medea_die("cannot read %s: %s", path, strerror(errno));
    if (strpbrk(path, " :"))
        medea_die("%s cannot be preloaded, because its path holds a space or a colon", path);
    return path;
}

/* libomp also serves gcc's programs, whose libgomp has no interface for tools. Its bare name comes
 * first, so that a program which brings a libomp of its own keeps that one. */
static const char *find_openmp(void)
{
#ifdef MEDEA_LIBOMP
    if (dlopen("libomp.so.5", RTLD_LAZY))
        return "libomp.so.5";
    if (access(MEDEA_LIBOMP, R_OK) == 0 && !strpbrk(MEDEA_LIBOMP, " :"))
        return MEDEA_LIBOMP;
#endif
    return NULL;
}

/* Takes `first`. */
static char *joined(char *first, const char *separator, const char *second)
{
    if (!second || !second[0])
        return first;
    char *both = medea_text("%s%s%s", first, separator, second);
    free(first);
    return both;
}

char *medea_environment_preload(bool with_openmp)
{
    char *preload = joined(find_own_library("libmedea-record.so"), ":", getenv("LD_PRELOAD"));
    const char *libomp = with_openmp ? find_openmp() : NULL;
    if (!libomp)
        return preload;
    char *both = joined(find_own_library(MEDEA_GOMP_LIBRARY), ":", libomp);
    preload = joined(preload, ":", both);
    free(both);
    return preload;
}

static void prepend(const char *name, const char *separator, const char *value)
{
    char *all = joined(medea_text("%s", value), separator, getenv(name));
    setenv(name, all, 1);
    free(all);
}

void medea_environment_set(const char *preload, const char *raw_folder)
{
    setenv("LD_PRELOAD", preload, 1);
    setenv(MEDEA_RAW_VARIABLE, raw_folder, 1);
    /* MPICH's and Slurm's launchers hand the whole environment to other nodes, Open MPI's only what
     * is listed. Its public list makes mpirun refuse -x; this one, which --tune fills, does not. */
    prepend("OMPI_MCA_mca_base_env_list_internal", ";",
            "LD_PRELOAD;GCOV_PREFIX;" MEDEA_RAW_VARIABLE);
    /* ASan refuses to start unless it is the first library. */
    prepend("ASAN_OPTIONS", ":", "verify_asan_link_order=0");
}
