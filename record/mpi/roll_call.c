/* Each rank signs with a file, and rank 0 looks for all of them. The verdict is a symbolic link,
 * which only one process can create, on NFS too: rank 0, or the first to lose patience. */
#include "record/mpi/roll_call.h"
#include "record/common/clock.h"
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

enum { PATIENCE_MS = 3000, PATIENCE_MS_PER_RANK = 5, LONGEST_NAP_US = 50000, VERDICT = -1 };

typedef struct {
    const char *folder;
    int size, round;
    char path[PATH_MAX + 64];
} roll;

static const char *path_of(roll *list, int rank)
{
    snprintf(list->path, sizeof list->path, "%s/roll-%d-%d.%d", list->folder, list->size,
             list->round, rank);
    return list->path;
}

/* Returns the first letter of the link's target, or 0 if there is no link yet. */
static char read_entry(roll *list, int rank)
{
    char letter;
    if (readlink(path_of(list, rank), &letter, 1) != 1)
        return '\0';
    return letter;
}

static void nap(const char *folder, useconds_t *length_us)
{
    usleep(*length_us);
    if (*length_us < LONGEST_NAP_US)
        *length_us += *length_us / 2;
    DIR *listing = opendir(folder); /* makes NFS forget which names were missing */
    if (listing)
        closedir(listing);
}

bool medea_roll_call(const char *folder, int rank, int size, int *round)
{
    roll list = {.folder = folder, .size = size};
    for (; symlink("here", path_of(&list, rank)) != 0; list.round++)
        if (errno != EEXIST)
            return false;
    *round = list.round;

    uint64_t patience_ms = PATIENCE_MS + PATIENCE_MS_PER_RANK * (uint64_t)size;
    uint64_t deadline_ns = medea_clock_steady_ns() + patience_ms * 1000000;
    useconds_t nap_us = 50;
    int present = 0;
    while (!read_entry(&list, VERDICT)) {
        while (rank == 0 && present < size && read_entry(&list, present))
            present++;
        if (present == size || medea_clock_steady_ns() > deadline_ns) {
            if (symlink(present == size ? "all" : "some", path_of(&list, VERDICT)) == 0)
                return present == size;
            break;
        }
        nap(folder, &nap_us);
    }
    return read_entry(&list, VERDICT) == 'a';
}
