#include "record/probe/mpi_library.h"
#include "record/probe/interface.h"
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

/* Each kind of MPI is told by a symbol that its mpi.h refers to. The standard interface comes
 * first, since a library that offers it may be built on one of the others. */
static const struct {
    const char *name, *symbol;
} kinds[] = {
    {"abi", "PMPI_Abi_get_version"}, {"openmpi", "ompi_mpi_comm_world"}, {"mpich", "MPIR_Dup_fn"}};

static Dl_info own_library(void)
{
    Dl_info own = {0};
    dladdr(kinds, &own);
    return own;
}

static void *find_symbol(const char *name)
{
    return medea_symbol_find((medea_symbol){.name = name});
}

medea_mpi_target *medea_mpi_library_find(const char *name)
{
    void *address = find_symbol(name);
    medea_mpi_target *target;
    memcpy(&target, &address, sizeof target);
    return target;
}

static medea_mpi_handler *const *load_kind(const char *kind, const void *symbol)
{
    /* The handlers are linked to no MPI, so that they can never bring in a second one. */
    Dl_info mpi;
    if (dladdr(symbol, &mpi))
        dlopen(mpi.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
    const char *own_path = own_library().dli_fname;
    char path[PATH_MAX], warning[512];
    snprintf(path, sizeof path, "%.*s-%s.so", (int)(strlen(own_path) - strlen(".so")), own_path,
             kind);
    void *library = dlopen(path, RTLD_NOW);
    if (library)
        return dlsym(library, "medea_mpi_handlers");
    snprintf(warning, sizeof warning, "MPI was not recorded; build medea with this MPI (%s)",
             dlerror());
    medea_note_warning(warning);
    return NULL;
}

/* Every MPI 5 has the function, and answers -1 if it keeps to an interface of its own. */
static bool has_standard_interface(void)
{
    int (*get_version)(int *, int *) =
        (int (*)(int *, int *))(void (*)(void))medea_mpi_library_find(kinds[0].symbol);
    int major = -1, minor = -1;
    return get_version && get_version(&major, &minor) == 0 && major == 1;
}

medea_mpi_handler *const *medea_mpi_library_load_handlers(void)
{
    int saved_errno = errno;
    const size_t count = sizeof kinds / sizeof *kinds;
    const void *symbol = NULL;
    size_t kind = has_standard_interface() ? 0 : 1;
    while (kind < count && !(symbol = find_symbol(kinds[kind].symbol)))
        kind++;
    medea_mpi_handler *const *handlers = symbol ? load_kind(kinds[kind].name, symbol) : NULL;
    if (!symbol)
        medea_note_warning("MPI was not recorded: it is not Open MPI, of the MPICH family, or of "
                           "MPI 5's standard ABI");
    medea_mpi_library_hide_absent();
    errno = saved_errno;
    return handlers;
}
