/* A component per execution of a kernel. */
#include "analysis/components/internal.h"
#include "analysis/devices/usage.h"
#include "trace/regions/kernel_names.h"

static void add_kernels(const medea_run *run, const medea_device_process *process,
                        const char *const *names, medea_table *table)
{
    for (size_t i = 0; i < process->activity_count; i++) {
        const medea_device_activity *kernel = &process->activities[i];
        if (kernel->use == MEDEA_DEVICE_MEMORY || !medea_activity_counts(run, kernel))
            continue;
        const double queued_ns =
            kernel->launch == MEDEA_NONE
                ? NAN
                : (double)MEDEA_MAX(kernel->start_ns - process->calls[kernel->launch].enter_ns, 0);
        MEDEA_ROW(table, medea_string(run->name),
                  medea_string(run->locations[kernel->location].name),
                  medea_string(names[run->callpaths[kernel->callpath].region]),
                  medea_real((double)kernel->start_ns / 1e9),
                  medea_real((double)(kernel->end_ns - kernel->start_ns) / 1e9),
                  medea_real(queued_ns / 1e9));
    }
}

static medea_status make_rows(medea_device_usage *usage, medea_rows **out, medea_error *err)
{
    const medea_run *run = usage->run;
    const char **names = medea_pool_take(&usage->pool, run->region_count, sizeof *names);
    for (size_t i = 0; names && i < run->region_count; i++)
        names[i] = medea_region_label(&run->regions[i], &usage->pool);
    medea_table *table = medea_table_create(
        "components",
        "run:text location:text kernel:text start:instant execution:seconds queued:seconds");
    for (size_t i = 0; table && names && !usage->pool.failed && i < usage->work->process_count; i++)
        add_kernels(run, &usage->work->processes[i], names, table);
    if (!table || table->failed || usage->pool.failed) {
        medea_table_destroy(table);
        return medea_fail_memory(err);
    }
    *out = medea_rows_adopt(table);
    return *out ? MEDEA_OK : medea_fail_memory(err);
}

medea_status medea_open_kernels(const medea_component_source *source, medea_rows **out,
                                medea_error *err)
{
    medea_inquiry inquiry = {.store = source->store, .run = source->run};
    medea_device_usage usage;
    medea_status status = medea_device_usage_find(&inquiry, &usage, err);
    if (status == MEDEA_OK)
        status = make_rows(&usage, out, err);
    medea_device_usage_release(&usage);
    medea_inquiry_release(&inquiry);
    return status;
}
