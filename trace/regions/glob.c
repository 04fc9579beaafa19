/* fnmatch takes microseconds for a glob with groups, and a trace can have 100,000 regions. Most
 * names lack a word that the glob needs, which is quick to see. */
#include "trace/regions/glob.h"
#include <ctype.h>
#include <fnmatch.h>
#include <string.h>
#include <strings.h>

static bool is_plain(char letter)
{
    return letter != '\0' && (unsigned char)letter < 128 && !strchr("*?+@!()[]|\\", letter);
}

static size_t plain_length(const char *glob)
{
    size_t length = 0;
    while (is_plain(glob[length]))
        length++;
    return length;
}

static bool holds(const char *text, const char *word, size_t length)
{
    const int first = tolower((unsigned char)*word);
    for (; length > 0 && *text; text++)
        if (tolower((unsigned char)*text) == first && strncasecmp(text, word, length) == 0)
            return true;
    return length == 0;
}

/* Looks at the glob's first word, or its first @(...) of plain words. True if it has neither. */
static bool may_match(const char *glob, const char *text)
{
    while (*glob == '*' || *glob == '?') {
        const bool is_group = glob[1] == '(';
        for (glob += 1 + is_group; is_group && (is_plain(*glob) || *glob == '|');)
            glob++;
        if (is_group && *glob++ != ')')
            return true;
    }
    if (strncmp(glob, "@(", 2) != 0)
        return holds(text, glob, plain_length(glob));
    for (glob++; *glob == '(' || *glob == '|'; glob += plain_length(glob)) {
        glob++;
        if (holds(text, glob, plain_length(glob)))
            return true;
    }
    return *glob != ')';
}

bool medea_glob_matches(const char *glob, const char *text)
{
    return may_match(glob, text) && fnmatch(glob, text, FNM_CASEFOLD | FNM_EXTMATCH) == 0;
}
