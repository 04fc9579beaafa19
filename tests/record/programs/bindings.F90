! The same traffic through `use mpi`, or with -DMODERN through `use mpi_f08`, on 2 ranks.
program bindings
#ifdef MODERN
    use mpi_f08
    implicit none
    type(MPI_Request) :: requests(2)
    type(MPI_Comm) :: copy
    type(MPI_Win) :: window
#else
    use mpi
    implicit none
    integer :: requests(2), copy, window
#endif
    integer :: rank, error, out(10), in(10), total(1)
    integer(MPI_ADDRESS_KIND), parameter :: window_bytes = 40, first = 0

    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    call MPI_Comm_dup(MPI_COMM_WORLD, copy, error)
    call MPI_Comm_set_name(copy, "a copy", error)
    out = rank + 1
    if (rank == 0) then
        call MPI_Send(out, 1, MPI_INTEGER, 1, 1, copy, error) ! sends
    else
        call MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, copy, MPI_STATUS_IGNORE, error)
        call MPI_Recv(in, 10, MPI_INTEGER, MPI_ANY_SOURCE, 1, copy, MPI_STATUS_IGNORE, error)
    end if
    call MPI_Irecv(in, 10, MPI_INTEGER, MPI_ANY_SOURCE, 2, copy, requests(1), error)
    call MPI_Isend(out, 2, MPI_INTEGER, 1 - rank, 2, copy, requests(2), error)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
    total = in(1)
    call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
    if (rank == 0) print '(i0)', total(1)
    call MPI_Win_create(in, window_bytes, 4, MPI_INFO_NULL, copy, window, error)
    call MPI_Win_fence(0, window, error)
    call MPI_Put(out, 3, MPI_INTEGER, 1 - rank, first, 3, MPI_INTEGER, window, error)
    call MPI_Win_fence(0, window, error)
    call MPI_Win_free(window, error)
    call MPI_Finalize(error)
end program
