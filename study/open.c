#include "study/open.h"
#include "trace/clocks/clocks.h"
#include "trace/spread/handover.h"
#include "trace/sql/tables.h"

medea_status medea_trace_store_open(const char *path, medea_store_mode mode, medea_store **out,
                                    medea_error *err)
{
    medea_store *store = NULL;
    medea_status status = medea_store_open(path, mode, &store, err);
    if (status == MEDEA_OK)
        status = medea_trace_tables_offer(store, err);
    if (status != MEDEA_OK) {
        medea_store_close(store);
        return status;
    }
    medea_store_on_new_trace(store, (medea_trace_hooks){medea_trace_unite, medea_clocks_correct});
    *out = store;
    return MEDEA_OK;
}
