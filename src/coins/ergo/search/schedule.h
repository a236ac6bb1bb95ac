/* How the table grows. Tests link a smaller schedule in place of this one, so that a CPU can build
 * whole tables for real jobs. */
#ifndef ADIT_COINS_ERGO_SEARCH_SCHEDULE_H
#define ADIT_COINS_ERGO_SEARCH_SCHEDULE_H

#include <stdint.h>

enum {
    ADIT_AUTOLYKOS_STEP = 51200, /* N changes only at heights that are multiples of this */
    ADIT_BLOCKS_A_DAY = 720
};

/* N at this height; always below 2^31. */
uint32_t adit_autolykos_rows(uint32_t height);

#endif
