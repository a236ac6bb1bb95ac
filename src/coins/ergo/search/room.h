/* The memory that a device's tables lie in: how much there is, and what it is best used for. */
#ifndef ADIT_COINS_ERGO_SEARCH_ROOM_H
#define ADIT_COINS_ERGO_SEARCH_ROOM_H

#include "coins/ergo/search/host_copy.h"
#include "coins/ergo/search/notices.h"
#include "coins/ergo/search/paging.h"
#include "coins/ergo/search/tuning.h"

/* Start with the members up to `time_regions` set and the rest zero. */
typedef struct adit_room {
    adit_device *dev;
    adit_builder *builder;
    adit_host_user *host;
    adit_notices *notices;
    adit_search_options options;
    uint64_t limit;       /* bytes on the device; 0 for what is free */
    bool builds_ahead;    /* so that places beyond one table are of use */
    bool separate_memory; /* so that the host's adds to the device's */
    adit_region_timer *time_regions;

    adit_layout layout; /* that the shelves are for */
    adit_shelf shelves[ADIT_SITES];
    adit_buffer *held; /* for fetch.cl */
    uint64_t held_bytes;
    adit_layouts layouts;   /* that the tuner chooses among */
    uint64_t planned_bytes; /* the room that those were worked out for */
    adit_tuner tuner;

    bool spares_display;    /* it drives one, and the owner has set no limit */
    uint64_t ceiling;       /* above which the driver pages or refuses; 0 if it has done neither */
    double ceiling_until;   /* when more may be tried again */
    bool slow_anyway;       /* less memory did not read faster */
    double rows_per_second; /* that the device computes; 0 until it matters */
    double next_timing;     /* before which that is not measured again */
    double link;            /* as adit_link_measure() gives it; 0 until it matters */
} adit_room;

void adit_room_close(adit_room *room);

/* What the tables may take on the device, with what they hold now. */
adit_table_room adit_room_on_device(adit_room *room);

/* Whether the tuner has settled on a strategy for which the shelves are not laid out. */
bool adit_room_is_outdated(const adit_room *room);

/* The share of a block that is left once a strategy's far rows have crossed a slow link. */
double adit_room_time_left(const adit_room *room, adit_strategy strategy);

/* Makes `layout` and the shelves suit a height; nothing may be using them. They are kept if they
 * do already, and otherwise `renewed` is set. With `doubted`, they are first tested for paging. */
bool adit_room_provide(adit_room *room, bool *renewed, uint32_t height, uint32_t rows, bool doubted,
                       adit_error *err);

/* For a whole table that was built ahead on the shelves, in case N has changed. */
void adit_room_follow(adit_room *room, uint32_t height, uint32_t rows);

#endif
