#include "cli/settings/login_file.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "coins/endpoint.h"
#include "os/textfile.h"

enum {
    MAX_LOGIN_FILE = 64 << 10
};

/* Editors and mail programs break a long address over lines, and its checksum shows whether the
 * pieces belong together. In any other login, white space means that the file holds more. */
static bool join_lines(char *text)
{
    if (!adit_is_long_address(text))
        return !strpbrk(text, " \t\n");
    char *to = text;
    for (const char *from = text; *from; from++)
        if (!strchr(" \t\n", *from))
            *to++ = *from;
    *to = '\0';
    return true;
}

char *adit_login_file_read(const char *path, adit_error *err)
{
    if (strlen(path) > 1000) {
        adit_error_set(err, ADIT_E_INPUT,
                       "what follows the @ of the login is no file's name; give an address without "
                       "the @");
        return NULL;
    }
    char *text = adit_textfile_read(path, MAX_LOGIN_FILE, err);
    if (!text)
        return NULL;
    adit_trim(text);
    if (*text && join_lines(text) && strlen(text) <= ADIT_MAX_VALUE)
        return text;
    adit_error_set(err, ADIT_E_INPUT, "%s must hold one address or login, and nothing else",
                   adit_textfile_name(path));
    free(text);
    return NULL;
}
