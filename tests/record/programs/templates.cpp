// C++ functions, built with -finstrument-functions. An exception passes through two of them.
#include <medea/annotate.h>
#include <mpi.h>

namespace solver
{
template <typename Number> struct Grid {
    Number sum(Number own)
    {
        MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD); // sums
        return own;
    }
};

int small(int value)
{
    return value + 1;
}

void fail()
{
    throw small(0);
}

void attempt()
{
    fail();
}
} // namespace solver

int main(int count, char **words)
{
    MPI_Init(&count, &words);
    try {
        solver::attempt();
    } catch (int) {
        medea_counter("total", solver::Grid<double>().sum(1.5));
    }
    return MPI_Finalize();
}
