#ifndef ADIT_BASE_TEXT_H
#define ADIT_BASE_TEXT_H

#include <stddef.h>

/* Copies `from` as one inert line of valid UTF-8: control characters, line separators, direction
 * overrides and malformed bytes each become '?'. Cuts it between characters to fit `size` >= 1.
 * `to` may be `from`. Returns `to`. */
char *adit_text_clean(char *to, size_t size, const char *from);

/* Removes, in place, the white space at both ends, with the no-break and zero-width kinds that
 * come along from a web page. */
void adit_trim(char *text);

/* `from` as one word of a shell's command, in quotes if it needs them. Returns `to`. */
char *adit_shell_word(char *to, size_t size, const char *from);

/* A short string returned by value, to be used within one expression: adit_si(x, "H/s").text */
typedef struct adit_label {
    char text[32];
} adit_label;

/* A number with a decimal prefix and a unit: "421.2 MH/s". */
adit_label adit_si(double value, const char *unit);

#endif
