/* What the files for Windows share. The program's manifest makes UTF-8 the code page of the calls
 * that end in A, of the arguments and of the environment, so no path needs converting. */
#ifndef ADIT_OS_WINDOWS_H
#define ADIT_OS_WINDOWS_H

#include <stdbool.h>
#include <windows.h>

/* Sets errno from GetLastError(), and returns false. */
bool adit_windows_fail(void);

/* Opens a file that only this user and the system may use, and that others may rename or delete
 * meanwhile. Returns a descriptor, or -1 with errno set. */
int adit_windows_open_private(const char *path, DWORD access, DWORD disposition);

/* Puts the console back as it was found. */
void adit_windows_restore_console(void);

#endif
