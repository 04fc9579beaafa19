/* Stands in for the annotations when datasets/climate/shallow.c is built for SimGrid with
 * smpi/simulate-computation:no. Each region then takes a fixed time for a cell, so that equal runs
 * take equally long and a replay's error is its own. */
#include <mpi.h>
#include <string.h>

static inline void simulate_region(const char *name, double cells)
{
    if (strcmp(name, "halo") != 0)
        smpi_execute((strcmp(name, "transpose") == 0 ? 0.5e-9 : 1.5e-9) * cells);
}

#define medea_region_begin(name) simulate_region(name, (double)self->rows * self->size)
#define medea_region_end(name) ((void)0)
#define medea_iteration_begin(name, number) ((void)0)
#define medea_iteration_end(name) ((void)0)
