#include "analysis/workload.h"

void medea_workload_characterize(medea_dataset *data, const char *kind, uint64_t seed,
                                 medea_outline *outline)
{
    (void)seed;
    (void)MEDEA_STEP(outline, "parameters", "Parameters",
                     medea_workload_choose(data, kind, outline->result, &outline->error));
}
