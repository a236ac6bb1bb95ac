#include "os/keys.h"

#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <termios.h>
#include <unistd.h>

struct adit_keys {
    bool taken;
    struct termios before;
};

/* From the background, to read the terminal or to set it would stop the process. */
static bool in_foreground(void)
{
    return tcgetpgrp(STDIN_FILENO) == getpgrp();
}

/* Again and again, since a shell puts its own modes back after Ctrl+Z. */
static bool take(adit_keys *keys)
{
    struct termios modes;
    if (!in_foreground() || tcgetattr(STDIN_FILENO, &modes) != 0)
        return false;
    if (!(modes.c_lflag & ICANON))
        return keys->taken;
    keys->before = modes;
    modes.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    modes.c_cc[VMIN] = modes.c_cc[VTIME] = 0;
    keys->taken = tcsetattr(STDIN_FILENO, TCSANOW, &modes) == 0;
    tcflush(STDIN_FILENO, TCIFLUSH); /* what was typed ahead was not meant as keys */
    return keys->taken;
}

/* With output piped, the keys may be meant for a pager. */
adit_keys *adit_keys_open(void)
{
    adit_keys *keys =
        isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) ? calloc(1, sizeof *keys) : NULL;
    if (keys)
        take(keys);
    return keys;
}

char adit_keys_read(adit_keys *keys)
{
    char key = 0;
    if (take(keys) && poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0) > 0 &&
        read(STDIN_FILENO, &key, 1) == 1)
        return key;
    return 0;
}

void adit_keys_close(adit_keys *keys)
{
    if (keys && keys->taken && in_foreground())
        tcsetattr(STDIN_FILENO, TCSANOW, &keys->before);
    free(keys);
}

bool adit_keys_read_line(char *line, size_t size)
{
    return fgets(line, (int)size, stdin) != NULL;
}
