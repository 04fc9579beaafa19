#include "record/logs/short_names.h"
#include "record/support/support.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_ARGUMENTS = 32 };

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* The length of the brackets that open at `text`, with what is in them. */
static size_t group_length(const char *text)
{
    size_t length = 0, depth = 0;
    do {
        depth += strchr("(<[{", text[length]) != NULL;
        depth -= strchr(")>]}", text[length]) != NULL;
    } while (text[++length] && depth > 0);
    return length;
}

/* An operator's name may hold any bracket, or a blank as in "operator new". */
static size_t operator_length(const char *text)
{
    const size_t word = strlen("operator");
    if (starts_with(text + word, "()") || starts_with(text + word, "[]"))
        return word + 2;
    return word +
           (text[word] == ' ' ? strcspn(text + word, "(") : strspn(text + word, "<>=!+-*/%&|^~,"));
}

const char *medea_short_name(const char *name)
{
    char *text = medea_zeroed(strlen(name) + 1, 1), *end = text;
    const char *whole = name;
    bool has_parameters = false;
    for (size_t length; *name; name += length) {
        length = starts_with(name, "operator") ? operator_length(name)
                 : strchr("(<[{", *name)       ? group_length(name)
                                               : 1;
        if (starts_with(name, "(anonymous namespace)::")) {
            length += strlen("::");
        } else if (*name == '(' || *name == '[') {
            has_parameters |= *name == '(';
        } else if (*name == ' ') { /* after the result, or before "const" */
            if (has_parameters)
                length += strspn(name + 1, "constvlaie&");
            else if (name[1] != '<')
                end = text;
        } else if (*name == '<' && length > LONGEST_ARGUMENTS) {
            end = stpcpy(end, "<...>");
        } else if (starts_with(name, "{lambda")) {
            end = stpcpy(end, "lambda");
        } else {
            end = mempcpy(end, name, length);
        }
    }
    *end = '\0';
    /* A comparison among a template's arguments upsets the count of brackets. */
    const char *kept =
        medea_lasting(isalpha((unsigned char)text[0]) || text[0] == '_' ? text : whole);
    free(text);
    return kept;
}
