/* The one list of formats. Of two that match equally well, the first wins. */
#include "ingest/format.h"

extern const medea_format medea_google_benchmark_format, medea_hyperfine_format,
    medea_pytest_benchmark_format, medea_bursts_format, medea_chrome_format, medea_csv_format,
    medea_cubex_format, medea_extrap_format, medea_json_format, medea_otf2_format,
    medea_paje_format, medea_paraver_format, medea_picl_format, medea_folded_format,
    medea_perf_script_format, medea_sacct_format, medea_dstat_format, medea_nvidia_smi_format,
    medea_perf_stat_format, medea_sadf_format, medea_sar_format, medea_mpstat_format,
    medea_pidstat_format, medea_iostat_format, medea_vmstat_format, medea_swf_format,
    medea_tau_format, medea_nsight_format, medea_rocprof_format;

static const medea_format *const formats[] = {
    &medea_pytest_benchmark_format,
    &medea_google_benchmark_format,
    &medea_hyperfine_format,
    &medea_bursts_format,
    &medea_chrome_format,
    &medea_csv_format,
    &medea_cubex_format,
    &medea_extrap_format,
    &medea_json_format,
    &medea_otf2_format,
    &medea_paje_format,
    &medea_paraver_format,
    &medea_picl_format,
    &medea_folded_format,
    &medea_perf_script_format,
    &medea_sacct_format,
    &medea_dstat_format,
    &medea_nvidia_smi_format,
    &medea_perf_stat_format,
    &medea_sadf_format,
    &medea_sar_format,
    &medea_mpstat_format,
    &medea_pidstat_format,
    &medea_iostat_format,
    &medea_vmstat_format,
    &medea_swf_format,
    &medea_tau_format,
    &medea_nsight_format,
    &medea_rocprof_format,
};

const medea_format *medea_format_at(size_t index)
{
    return index < MEDEA_COUNT(formats) ? formats[index] : NULL;
}
