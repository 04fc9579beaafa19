/* The C library's own versions of the functions that the sampler stands in front of. */
#ifndef MEDEA_RECORD_NEXT_H
#define MEDEA_RECORD_NEXT_H

typedef struct {
    const char *name;
    void *_Atomic target;
} medea_next;

/** Looks up all of them. It is done when the library is loaded, or at a call before that: later,
 * dlsym could hang in a signal handler, or free the text that dlerror has just given the program.
 */
void medea_next_find_all(void);

#define MEDEA_NEXT(function)                                                                       \
    __extension__({                                                                                \
        static medea_next next_                                                                    \
            __attribute__((section("medea_next"), used)) = {.name = #function};                    \
        if (!next_.target)                                                                         \
            medea_next_find_all();                                                                 \
        (__typeof__(&(function)))next_.target;                                                     \
    })

/* `arguments` come in their own parentheses. */
#define MEDEA_CALL_NEXT(function, arguments) MEDEA_NEXT(function)(MEDEA_UNWRAPPED arguments)
#define MEDEA_UNWRAPPED(...) __VA_ARGS__

#endif
