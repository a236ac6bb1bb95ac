#include "os/keys.h"

#include <stdlib.h>

#include "os/windows.h"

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
