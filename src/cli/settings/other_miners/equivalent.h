/* What adit says of a line that it has translated. */
#ifndef ADIT_CLI_SETTINGS_OTHER_MINERS_EQUIVALENT_H
#define ADIT_CLI_SETTINGS_OTHER_MINERS_EQUIVALENT_H

#include <stdio.h>

#include "cli/settings/other_miners/reading.h"

/* Prints the notes and adit's own command, for a shell. In place of a secret, the command asks for
 * it. `miners` names those whose line it is. */
void adit_equivalent_print(FILE *to, const adit_reading *reading, const char *miners,
                           const char *program);

#endif
