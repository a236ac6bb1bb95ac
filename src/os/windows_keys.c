#include "os/keys.h"

#include <stdio.h>
#include <stdlib.h>

#include "os/windows.h"

#define CTRL_Z 0x1a /* the end of the input */

struct adit_keys {
    HANDLE console;
};

adit_keys *adit_keys_open(void)
{
    HANDLE console = GetStdHandle(STD_INPUT_HANDLE);
    DWORD mode;
    const bool ours =
        GetConsoleMode(console, &mode) && GetConsoleMode(GetStdHandle(STD_OUTPUT_HANDLE), &mode);
    adit_keys *keys = ours ? malloc(sizeof *keys) : NULL;
    if (keys) {
        keys->console = console;
        FlushConsoleInputBuffer(console); /* what was typed ahead was not meant as keys */
    }
    return keys;
}

char adit_keys_read(adit_keys *keys)
{
    INPUT_RECORD input;
    DWORD count;
    while (GetNumberOfConsoleInputEvents(keys->console, &count) && count > 0 &&
           ReadConsoleInputA(keys->console, &input, 1, &count))
        if (input.EventType == KEY_EVENT && input.Event.KeyEvent.bKeyDown &&
            input.Event.KeyEvent.uChar.AsciiChar)
            return input.Event.KeyEvent.uChar.AsciiChar;
    return 0;
}

void adit_keys_close(adit_keys *keys)
{
    free(keys);
}

/* Read as bytes, a console gives its old code page, or zeros for all but ASCII. */
bool adit_keys_read_line(char *line, size_t size)
{
    HANDLE console = GetStdHandle(STD_INPUT_HANDLE);
    if (!GetConsoleMode(console, &(DWORD){0}))
        return fgets(line, (int)size, stdin) != NULL;
    WCHAR *typed = calloc(size, sizeof *typed);
    char *text = calloc(size, 3); /* the most that a unit of UTF-16 takes */
    DWORD count = 0;
    const bool ok =
        typed && text && ReadConsoleW(console, typed, (DWORD)size - 1, &count, NULL) && count > 0 &&
        typed[0] != CTRL_Z &&
        WideCharToMultiByte(CP_UTF8, 0, typed, (int)count, text, (int)size * 3, NULL, NULL);
    if (ok)
        snprintf(line, size, "%s", text);
    free(typed);
    free(text);
    return ok;
}
