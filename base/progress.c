#include "base/progress.h"
#include "base/fail.h"
#include <stdatomic.h>

static atomic_bool interrupted;
static atomic_flag listener_busy = ATOMIC_FLAG_INIT;
static medea_progress_listener *current_listener;

void medea_interrupt(bool wanted)
{
    atomic_store(&interrupted, wanted);
}

bool medea_interrupted(void)
{
    return atomic_load_explicit(&interrupted, memory_order_relaxed);
}

void medea_progress_listen(medea_progress_listener *listener)
{
    current_listener = listener;
}

medea_status medea_progress(const char *task, double share, medea_error *err)
{
    if (current_listener && !atomic_flag_test_and_set(&listener_busy)) {
        current_listener(task, share);
        atomic_flag_clear(&listener_busy);
    }
    return medea_interrupted() ? medea_fail(err, MEDEA_ERR_INTERRUPTED, "interrupted") : MEDEA_OK;
}
