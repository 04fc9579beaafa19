#include "record/launcher/environment.h"
#include "record/common/raw.h"
#include "record/support/support.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SEPARATORS " :" /* of LD_PRELOAD, which has no way to quote them */

static char *linking_folder;
static pid_t linking_process;

static void remove_linking_folder(void)
{
    if (linking_folder && getpid() == linking_process)
        medea_remove_tree(linking_folder);
}

/* Other nodes see the recording's folder, so /tmp is only the second choice for the link. */
static char *link_to(const char *folder, const char *raw_folder)
{
    if (strpbrk(raw_folder, SEPARATORS)) {
        if (!linking_folder) {
            linking_folder = medea_text("/tmp/medea-XXXXXX");
            if (!mkdtemp(linking_folder))
                medea_die("cannot create %s: %s", linking_folder, strerror(errno));
            linking_process = getpid();
            atexit(remove_linking_folder);
        }
        raw_folder = linking_folder;
    }
    char *link = medea_text("%s/libraries", raw_folder);
    if (symlink(folder, link) != 0 && errno != EEXIST)
        medea_die("cannot create %s: %s", link, strerror(errno));
    return link;
}

static char *find_own_library(const char *name, const char *raw_folder)
{
    char *folder = realpath("/proc/self/exe", NULL);
    if (!folder)
        medea_die("cannot find its own program: %s", strerror(errno));
    *strrchr(folder, '/') = '\0';
    char *path = medea_text("%s/%s", folder, name);
    if (access(path, R_OK) != 0)
        medea_die("cannot read %s: %s", path, strerror(errno));
    if (strpbrk(path, SEPARATORS)) {
        char *link = link_to(folder, raw_folder);
        free(path);
        path = medea_text("%s/%s", link, name);
        free(link);
    }
    free(folder);
    return path;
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

char *medea_environment_preload(const char *library, const char *raw_folder)
{
    return joined(find_own_library(library, raw_folder), ":", getenv("LD_PRELOAD"));
}

static void prepend(const char *name, const char *separator, const char *value)
{
    char *all = joined(medea_text("%s", value), separator, getenv(name));
    setenv(name, all, 1);
    free(all);
}

void medea_environment_set_preload(const char *preload)
{
    setenv("LD_PRELOAD", preload, 1);
    /* ASan refuses to start unless it is the first library. */
    prepend("ASAN_OPTIONS", ":", "verify_asan_link_order=0");
}

void medea_environment_set(const char *preload, const char *raw_folder)
{
    medea_environment_set_preload(preload);
    setenv(MEDEA_RAW_VARIABLE, raw_folder, 1);
    /* MPICH's and Slurm's launchers hand the whole environment to other nodes, Open MPI's only what
     * is listed. Its public list makes mpirun refuse -x; this one, which --tune fills, does not. */
    prepend("OMPI_MCA_mca_base_env_list_internal", ";",
            "LD_PRELOAD;GCOV_PREFIX;" MEDEA_RAW_VARIABLE);
    /* Open MPI 5 hands on what PMIx is told to collect, by default OMPI_* and OPAL_*. */
    setenv("PMIX_MCA_pmdl_ompi_include_envars", "OMPI_*,OPAL_*", 0);
    prepend("PMIX_MCA_pmdl_ompi_include_envars", ",", "LD_PRELOAD,GCOV_PREFIX," MEDEA_RAW_VARIABLE);
}
