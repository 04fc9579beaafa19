/* A header's function, and macros that hide control flow, for shapes.c. */
#define LEAVE_IF(condition)                                                                        \
    do {                                                                                           \
        if (condition)                                                                             \
            return -1;                                                                             \
    } while (0)
#define EACH(count) for (int i = 0; i < (count); i++)
#define GETTER(name, value)                                                                        \
    static int name(void)                                                                          \
    {                                                                                              \
        return value;                                                                              \
    }

static inline int twice(int number)
{
    return 2 * number;
}
