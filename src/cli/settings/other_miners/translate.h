/* A command line that may be adit's or another miner's. */
#ifndef ADIT_CLI_SETTINGS_OTHER_MINERS_TRANSLATE_H
#define ADIT_CLI_SETTINGS_OTHER_MINERS_TRANSLATE_H

#include <stdio.h>

#include "cli/settings/arguments.h"

/* adit_arguments_parse(), except that a line with --as, or one that is not adit's, is translated
 * first. The equivalent command and its notes then go to `notices`, unless that is NULL. */
bool adit_arguments_translate(adit_arguments *arguments, int argc, char **argv, FILE *notices,
                              adit_error *err);

#endif
