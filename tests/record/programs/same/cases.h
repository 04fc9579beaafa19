/* A program of cases: without an argument it lists them, and else it runs the one that is named. */
#ifndef CASES_H
#define CASES_H
#include <stdio.h>
#include <string.h>

typedef struct {
    const char *name;
    void (*run)(void);
} named_case;

#define CASE(function)                                                                             \
    {                                                                                              \
#function, function                                                                        \
    }

#define RUN_CASES(...)                                                                             \
    int main(int count, char **words)                                                              \
    {                                                                                              \
        static const named_case cases[] = {__VA_ARGS__};                                           \
        for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)                                  \
            if (count < 2)                                                                         \
                puts(cases[i].name);                                                               \
            else if (strcmp(words[1], cases[i].name) == 0 || strcmp(words[1], "all") == 0)         \
                cases[i].run();                                                                    \
        return 0;                                                                                  \
    }

#endif
