/*
 * gcc drops the hooks of every function whose name holds one that it is given, so it cannot drop
 * Domain::x and keep Domain::xd. It also drops those of functions in certain folders. So in a
 * preprocessed copy, line markers move just the name of each dropped function into such a folder.
 */
#ifndef MEDEA_CC_UNHOOK_H
#define MEDEA_CC_UNHOOK_H
#include "record/cc/arguments.h"
#include "record/common/rules.h"

#define MEDEA_UNHOOKED_FOLDER "/medea-unhooked/"

/** Writes that copy of a C++ source to `path`. Returns false if nothing is to be dropped, or if gcc
 * is older than version 10 and does not say where its functions are. */
bool medea_unhook(const medea_arguments *arguments, const medea_word *source, medea_rules rules,
                  const char *path);

#endif
