/* A result as one HTML page: a first screen that answers, then sections that unfold. */
#ifndef MEDEA_PLOTS_PAGE_PAGE_H
#define MEDEA_PLOTS_PAGE_PAGE_H
#include "base/text.h"
#include "plots/gallery.h"

/** Near the start of every page: it tells a report from a user's own index.html. */
#define MEDEA_PAGE_MARK "<meta name=\"generator\" content=\"medea"

/** Adds the page to `out`. `pictures` has an entry for each item up to the last figure. */
MEDEA_MUST_USE medea_status medea_page_compose(medea_result *result, const medea_picture *pictures,
                                               medea_text *out, medea_error *err);

#endif
