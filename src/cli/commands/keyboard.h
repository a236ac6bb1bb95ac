/* The keys of a miner on a terminal: p pauses, r resumes, and a digit does either to one device. */
#ifndef ADIT_CLI_COMMANDS_KEYBOARD_H
#define ADIT_CLI_COMMANDS_KEYBOARD_H

#include "engine/engine.h"

typedef struct adit_keyboard adit_keyboard;

/* Says which keys there are. NULL without a terminal. */
adit_keyboard *adit_keyboard_open(struct event_base *loop, adit_engine *engine, adit_log *log);

/* Accepts NULL. */
void adit_keyboard_close(adit_keyboard *keyboard);

#endif
