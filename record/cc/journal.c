#include "record/cc/journal.h"
#include "record/common/journal.h"
#include "record/support/support.h"
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool medea_journal_is_kept(void)
{
    return getenv(MEDEA_JOURNAL_VARIABLE);
}

/* One write for each line, since compilers run side by side. */
void medea_journal_add(const char *keyword, const char *first, const char *second)
{
    static medea_map written;
    static int file = -1;
    const char *path = getenv(MEDEA_JOURNAL_VARIABLE);
    if (!path)
        return;
    if (file < 0)
        file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    char *line =
        medea_text("%s\t%s%s%s\n", keyword, first, second ? "\t" : "", second ? second : "");
    if (medea_entry(&written, medea_hash_text(line))->number++ == 0 &&
        (file < 0 || write(file, line, strlen(line)) < 0))
        medea_die("cannot write %s: %s", path, strerror(errno));
    free(line);
}
