#include "cli/commands/keyboard.h"

#include <ctype.h>
#include <stdlib.h>

#include <event2/event.h>

#include "os/keys.h"

#define HELP "p pauses the rig, r resumes it, and 0 to 9 pause or resume that device"

enum {
    MOST_AT_A_TIME = 4096
};

struct adit_keyboard {
    adit_engine *engine;
    adit_log *log;
    adit_keys *keys;
    struct event *timer;
    adit_snapshot snapshot;
};

static void toggle(adit_keyboard *keyboard, unsigned index)
{
    const adit_snapshot *snapshot = &keyboard->snapshot;
    adit_engine_snapshot(keyboard->engine, &keyboard->snapshot);
    for (size_t i = 0; i < snapshot->device_count; i++) {
        if (snapshot->devices[i].info.index == index) {
            adit_engine_pause(keyboard->engine, i, !snapshot->devices[i].paused_by_owner, "a key");
            return;
        }
    }
    adit_log_line(keyboard->log, ADIT_LOG_INFO, "no device %u is mining here", index);
}

static void obey(adit_keyboard *keyboard, int key)
{
    if (key == 'p' || key == 'r')
        adit_engine_pause(keyboard->engine, ADIT_WHOLE_RIG, key == 'p', "a key");
    else if (isdigit(key))
        toggle(keyboard, (unsigned)(key - '0'));
    else if (key == 'h' || key == '?')
        adit_log_line(keyboard->log, ADIT_LOG_INFO, "keys: " HELP);
}

/* Several bytes at once are pasted text, or a key such as Page Up: "\e[5~". */
static void on_timer(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    adit_keyboard *keyboard = context;
    const char key = adit_keys_read(keyboard->keys);
    size_t more = 0;
    while (key && more < MOST_AT_A_TIME && adit_keys_read(keyboard->keys))
        more++;
    if (key && more == 0)
        obey(keyboard, tolower((unsigned char)key));
}

adit_keyboard *adit_keyboard_open(struct event_base *loop, adit_engine *engine, adit_log *log)
{
    static const struct timeval period = {.tv_usec = 50000};
    adit_keyboard *keyboard = calloc(1, sizeof *keyboard);
    if (!keyboard)
        return NULL;
    keyboard->engine = engine;
    keyboard->log = log;
    keyboard->keys = adit_keys_open();
    keyboard->timer = event_new(loop, -1, EV_PERSIST, on_timer, keyboard);
    if (!keyboard->keys || !keyboard->timer || event_add(keyboard->timer, &period) != 0) {
        adit_keyboard_close(keyboard);
        return NULL;
    }
    adit_log_line(log, ADIT_LOG_PLAIN, "  keys       " HELP);
    return keyboard;
}

void adit_keyboard_close(adit_keyboard *keyboard)
{
    if (!keyboard)
        return;
    if (keyboard->timer)
        event_free(keyboard->timer);
    adit_keys_close(keyboard->keys);
    free(keyboard);
}
