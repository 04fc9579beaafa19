/* The one list of matchers. */
#include "trace/match/matcher.h"

extern const medea_matcher medea_message_matcher, medea_collective_matcher, medea_neighbour_matcher,
    medea_probe_matcher, medea_epoch_matcher, medea_window_lock_matcher, medea_progress_matcher,
    medea_poll_matcher, medea_thread_matcher, medea_task_matcher, medea_ordered_matcher,
    medea_device_matcher, medea_presumed_matcher;

/* Progress and polls build on the edges of the matchers before them. The last one looks at the
 * calls that the others have left blind. */
const medea_matcher *const medea_matchers[] = {
    &medea_message_matcher,  &medea_collective_matcher, &medea_neighbour_matcher,
    &medea_probe_matcher,    &medea_epoch_matcher,      &medea_window_lock_matcher,
    &medea_progress_matcher, &medea_poll_matcher,       &medea_thread_matcher,
    &medea_task_matcher,     &medea_ordered_matcher,    &medea_device_matcher,
    &medea_presumed_matcher,
};

const size_t medea_matcher_count = MEDEA_COUNT(medea_matchers);
