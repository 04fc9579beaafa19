#include "record/launcher/filter_file.h"
#include "record/support/support.h"
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define BLANKS " \t"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static const struct {
    const char *word;
    medea_rule_kind kind;
} keywords[] = {{"exclude", MEDEA_RULE_EXCLUDE},
                {"include", MEDEA_RULE_INCLUDE},
                {"phase", MEDEA_RULE_PHASE},
                {"call", MEDEA_RULE_CALL}};

static char *trim(char *line)
{
    if (strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        line += strlen(BYTE_ORDER_MARK);
    size_t length = strcspn(line, "#");
    while (length > 0 && isspace((unsigned char)line[length - 1]))
        length--;
    line[length] = '\0';
    return line + strspn(line, BLANKS);
}

/* Returns false if the line is no rule. */
static bool add_rule(FILE *rules, char *line)
{
    size_t length = strcspn(line, BLANKS);
    const char *pattern = line + length + strspn(line + length, BLANKS);
    if (!pattern[0])
        return false;
    line[length] = '\0';
    for (size_t i = 0; i < sizeof keywords / sizeof *keywords; i++)
        if (strcasecmp(line, keywords[i].word) == 0)
            return fprintf(rules, "%c%s%c", keywords[i].kind, pattern, '\0') > 0;
    return false;
}

medea_rules medea_filter_file_read(const char *path)
{
    medea_rules all = {0};
    if (!path)
        return all;
    char *line = NULL;
    FILE *rules = open_memstream(&all.bytes, &all.size), *file = fopen(path, "re");
    size_t capacity = 0;
    for (size_t number = 1; rules && file && getline(&line, &capacity, file) >= 0; number++) {
        char *text = trim(line);
        if (text[0] && !add_rule(rules, text))
            medea_die("%s:%zu: expected \"exclude PATTERN\" or \"include PATTERN\", or the same "
                      "with \"phase\" or \"call\"",
                      path, number);
    }
    if (!rules || !file || ferror(file) || fclose(rules) != 0)
        medea_die("cannot read the filter %s: %s", path, strerror(errno));
    fclose(file);
    free(line);
    return all;
}
