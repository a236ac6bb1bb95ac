/* The file behind -u @FILE. */
#ifndef ADIT_CLI_SETTINGS_LOGIN_FILE_H
#define ADIT_CLI_SETTINGS_LOGIN_FILE_H

#include "base/error.h"

/* The one login in it, to be freed; "-" is standard input. */
char *adit_login_file_read(const char *path, adit_error *err);

#endif
