/* The parsers that are fuzzed: every format, and the other files that users write. */
#ifndef MEDEA_TESTS_FUZZ_TARGETS_H
#define MEDEA_TESTS_FUZZ_TARGETS_H
#include <stdbool.h>
#include <stddef.h>

/** NULL past the last. */
const char *fuzz_target_name(size_t index);

/** Writes `bytes` to files in the working folder and has the target read them. It may refuse them,
 * but must come back. With `thorough`, what a format reads is also stored and analysed. */
void fuzz_target_feed(const char *name, const char *bytes, size_t length, bool thorough);

#endif
