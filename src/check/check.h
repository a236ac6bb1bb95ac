/* `adit check`: holds each device to answers that the host works out for itself. */
#ifndef ADIT_CHECK_CHECK_H
#define ADIT_CHECK_CHECK_H

#include "check/settings.h"

/* Checks each device in turn and prints the report on standard output. Succeeds only on the
 * verdict "pass". Otherwise `err` holds ADIT_E_WRONG if any answer was wrong, ADIT_E_INPUT for
 * bad settings (nothing was printed), or why the checks could not run. A device that hangs
 * leaves its thread behind, so end the process soon after. */
bool adit_check(const adit_check_settings *settings, const adit_device_list *devices,
                adit_error *err);

#endif
