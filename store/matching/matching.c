#include "store/matching/matching.h"

medea_status medea_matching_prepare(medea_store *store, medea_run *run, medea_error *err)
{
    (void)store, (void)run, (void)err;
    return MEDEA_OK;
}
