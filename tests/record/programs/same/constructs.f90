! OpenMP as gfortran writes it: its own lock routines, workshare, and arrays with descriptors.
program constructs
    use omp_lib
    implicit none
    integer(omp_lock_kind) :: lock
    integer(omp_nest_lock_kind) :: nest
    integer, allocatable :: field(:)
    integer :: i, total, depth, hash

    allocate (field(100))
    total = 0
    depth = 0
    hash = 0
    call omp_init_lock(lock)
    call omp_init_nest_lock(nest)
    !$omp parallel
    !$omp workshare
    field = 2
    !$omp end workshare
    !$omp do schedule(dynamic, 3)
    do i = 100, 1, -1
        if (.not. omp_test_lock(lock)) call omp_set_lock(lock)
        total = total + i*field(i)
        call omp_unset_lock(lock)
        call omp_set_nest_lock(nest)
        depth = depth + omp_test_nest_lock(nest)
        call omp_unset_nest_lock(nest)
        call omp_unset_nest_lock(nest)
    end do
    !$omp do ordered schedule(runtime)
    do i = 1, 30
        !$omp ordered
        hash = mod(hash*31 + i, 10007)
        !$omp end ordered
    end do
    !$omp do ordered(1)
    do i = 2, 100
        !$omp ordered depend(sink: i - 1)
        field(i) = field(i) + field(i - 1)
        !$omp ordered depend(source)
    end do
    !$omp single
    !$omp task firstprivate(field) shared(total) depend(out: total)
    total = total + sum(field)
    !$omp end task
    !$omp taskwait depend(in: total)
    !$omp taskloop reduction(+: hash) grainsize(7)
    do i = 100, 1, -3
        hash = hash + field(i)
    end do
    !$omp end single
    !$omp end parallel
    print *, total, depth, hash
end program constructs
