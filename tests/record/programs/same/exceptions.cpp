// Exceptions out of instrumented functions and, WITH_MPI, out of an error handler.
#include <cstdio>
#include <stdexcept>
#ifdef WITH_MPI
#include <csetjmp>
#include <mpi.h>
#endif

static int caught;

extern "C" __attribute__((noinline)) void afterwards()
{
    asm volatile("");
}

extern "C" __attribute__((noinline)) void descend(int depth)
{
    if (depth == 0)
        throw std::runtime_error("thrown");
    if (depth > 0)
        descend(depth - 1);
}

#ifdef WITH_MPI
static std::jmp_buf landing;

static void on_error(MPI_Comm *, int *, ...)
{
    if (caught % 2)
        std::longjmp(landing, 1);
    throw std::runtime_error("MPI");
}

struct meets_at_end {
    ~meets_at_end() { MPI_Barrier(MPI_COMM_SELF); }
};

static void fail()
{
    if (setjmp(landing) != 0)
        descend(0);
    if (caught % 2)
        MPI_Send(nullptr, 0, MPI_INT, 99, 0, MPI_COMM_WORLD);
    meets_at_end guard;
    MPI_Send(nullptr, 0, MPI_INT, 99, 0, MPI_COMM_WORLD);
}
#else
static void fail()
{
    descend(5);
}
#endif

int main()
{
#ifdef WITH_MPI
    MPI_Init(nullptr, nullptr);
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(on_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
#endif
    for (int i = 0; i < 10; i++) {
        try {
            fail();
        } catch (const std::runtime_error &) {
            caught++;
        }
        afterwards();
    }
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    std::printf("%d\n", caught);
}
