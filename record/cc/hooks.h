/* C++ and Fortran, whose functions the compiler instruments. */
#ifndef MEDEA_CC_HOOKS_H
#define MEDEA_CC_HOOKS_H
#include "record/cc/arguments.h"
#include "record/common/rules.h"

/** Returns the compiler's options for hooks in the functions that the rules keep. gcc can leave
 * out most of the others, and `leaves_some` if it cannot be told of all by their names. clang
 * leaves out none; the recorder's filter drops them. */
medea_words medea_hooks_options(const medea_arguments *arguments, medea_rules rules,
                                bool *leaves_some);

#endif
