/* libFuzzer's entry points. MEDEA_FUZZ_TARGET names the target; without it they are listed. */
#include "targets.h"
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerInitialize(const int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static const char *target;

int LLVMFuzzerInitialize(const int *count, char ***arguments)
{
    (void)count, (void)arguments;
    if ((target = getenv("MEDEA_FUZZ_TARGET")))
        return 0;
    for (size_t i = 0; fuzz_target_name(i); i++)
        puts(fuzz_target_name(i));
    exit(0);
}

/* Making a store costs as much as many parses, so only some lengths get one. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    fuzz_target_feed(target, (const char *)bytes, length, length % 32 == 0);
    return 0;
}
