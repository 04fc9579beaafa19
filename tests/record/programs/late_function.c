/* In each of 20 steps rank 1 works for 10 ms in `assemble`, and rank 0 waits for it in `advance`.
 * With an argument, both ranks first move to one core. */
#include <mpi.h>
#include <sched.h>
#include <time.h>

#define FUNCTION __attribute__((noinline)) static

static volatile double sink;

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

FUNCTION void assemble(double seconds)
{
    for (const double end = cpu_seconds() + seconds; cpu_seconds() < end;)
        for (int i = 0; i < 100000; i++)
            sink = sink / 2 + 1;
}

/* One call site, which two stacks of the same depth lead to. */
FUNCTION int total(int own)
{
    int sum = 0;
    MPI_Allreduce(&own, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    return sum;
}

FUNCTION int advance(int rank)
{
    return total(rank) + 1;
}

FUNCTION int check(int rank)
{
    return total(rank) + 2;
}

int main(int count, char **words)
{
    int rank;
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (count > 1) {
        cpu_set_t cores;
        CPU_ZERO(&cores);
        int core = sched_getcpu();
        MPI_Bcast(&core, 1, MPI_INT, 0, MPI_COMM_WORLD);
        CPU_SET((size_t)core, &cores);
        sched_setaffinity(0, sizeof cores, &cores);
    }
    for (int step = 0; step < 20; step++) {
        assemble(rank == 1 || count > 1 ? 0.01 : 0);
        sink = advance(rank);
        sink = check(rank);
    }
    return MPI_Finalize();
}
