/* medea-calibrate FILE [LAUNCHER...]: writes a hardware file, through the MPI program that suits
 * the launcher. With none it tries two ranks on this host, and else measures the processor alone.
 */
#include "measure.h"
#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static bool find_program(const char *kind, char *path, size_t size)
{
    char self[PATH_MAX] = "";
    if (readlink("/proc/self/exe", self, sizeof self - 1) < 0)
        return false;
    snprintf(path, size, "%s-%s", self, kind);
    return access(path, R_OK) == 0;
}

/* Returns only if it fails. What the launcher prints must not mix with medea's results. */
static int launch(const char *const *launcher, size_t count, const char *file)
{
    bool is_simulated = false;
    for (size_t i = 0; i < count; i++)
        is_simulated |= strcmp(basename(launcher[i]), "smpirun") == 0;
    char program[PATH_MAX + 8];
    if (!find_program(is_simulated ? "smpi" : "mpi", program, sizeof program)) {
        fprintf(stderr, "medea: %s was not found when medea was built\n",
                is_simulated ? "SimGrid's smpicc" : "MPI");
        return EXIT_FAILURE;
    }
    const char **words = calloc(count + 3, sizeof *words);
    if (words) {
        memcpy(words, launcher, count * sizeof *words);
        words[count] = program;
        words[count + 1] = file;
        dup2(STDERR_FILENO, STDOUT_FILENO);
        execvp(words[0], (char *const *)words);
    }
    fprintf(stderr, "medea: cannot run %s: %s\n", launcher[0], strerror(errno));
    free(words);
    return EXIT_FAILURE;
}

/* False unless two ranks did the job. A signal that ended them ends this program too. */
static bool try_two_ranks(const char *file)
{
    cpu_set_t cores;
    if (!MEDEA_MPIEXEC[0] || sched_getaffinity(0, sizeof cores, &cores) != 0 ||
        CPU_COUNT(&cores) < 2)
        return false;
    const pid_t child = fork();
    if (child == 0)
        _exit(launch((const char *[]){MEDEA_MPIEXEC, "-n", "2"}, 3, file));
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        return false;
    if (WIFSIGNALED(status))
        exit(128 + WTERMSIG(status));
    return WEXITSTATUS(status) == 0;
}

int main(int count, char **words)
{
    if (count < 2 || words[1][0] == '-') {
        fputs("usage: medea-calibrate FILE [LAUNCHER...]\n", stderr);
        return 2;
    }
    if (getenv("OMPI_COMM_WORLD_SIZE") || getenv("PMI_SIZE")) {
        fputs("medea: put the launcher last, as in `medea calibrate -- mpirun -n 2`\n", stderr);
        return 2;
    }
    if (count > 2)
        return launch((const char *const *)words + 2, (size_t)count - 2, words[1]);
    if (try_two_ranks(words[1]))
        return EXIT_SUCCESS;
    FILE *file = medea_hardware_begin(words[1], medea_steady_seconds);
    return file && medea_hardware_end(file) ? EXIT_SUCCESS : EXIT_FAILURE;
}
