/* Writing the journal of common/journal.h. Without one, nothing happens. */
#ifndef MEDEA_CC_JOURNAL_H
#define MEDEA_CC_JOURNAL_H
#include <stdbool.h>

bool medea_journal_is_kept(void);

/** Adds a line unless this process has done so before. `second` may be NULL. */
void medea_journal_add(const char *keyword, const char *first, const char *second);

#endif
