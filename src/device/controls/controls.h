/* A card's clocks, power limit and fan. This folder is all of adit that changes a card. It changes
 * only what the owner asks for, and only once a file says how to put that back. */
#ifndef ADIT_DEVICE_CONTROLS_CONTROLS_H
#define ADIT_DEVICE_CONTROLS_CONTROLS_H

#include "device/controls/control.h"
#include "device/device.h"
#include "log/log.h"

typedef struct adit_wish {
    bool given;
    int value;
    bool percent; /* a power limit that is a share of the card's default */
} adit_wish;

/* All zero asks for nothing. */
typedef struct adit_wishes {
    adit_wish of[ADIT_CONTROLS];
    adit_wish build_mem_offset;
} adit_wishes;

/* Any thread may use it. */
typedef struct adit_controls adit_controls;

/* Starts to undo what a run that died has left on the card, and then to grant the wishes. A card
 * that will not take one is told of in the log. NULL if there is nothing to do; every function
 * accepts that. */
adit_controls *adit_controls_start(const adit_device_info *info, const adit_wishes *wishes,
                                   adit_log *log);

/* Starts to put everything back. Nothing is changed after that. */
void adit_controls_stop(adit_controls *controls);

/* Waits for the start or the stop, until a time on adit_now()'s clock: a dying card can hold a call
 * for ever. While this is false after a stop, neither the controls nor the log may be freed. */
bool adit_controls_await(adit_controls *controls, double deadline);

/* Only after a stop has been awaited. */
void adit_controls_free(adit_controls *controls);

/* Moves between the memory offsets for building and for mining, and waits for the card. */
void adit_controls_building(adit_controls *controls, bool building);

/* The power limit that the card would not take, and that is left to the caller; 0 for none. */
double adit_controls_watts_to_hold(const adit_controls *controls);

#endif
