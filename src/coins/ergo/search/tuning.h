/* The knobs of the Autolykos kernels, and which of their values a device is to try. */
#ifndef ADIT_COINS_ERGO_SEARCH_TUNING_H
#define ADIT_COINS_ERGO_SEARCH_TUNING_H

#include "coins/ergo/search/layout.h"
#include "search/tuner.h"

/* In the order in which they are turned. */
enum {
    ADIT_KNOB_THREADS,  /* on each unit, for part of a table */
    ADIT_KNOB_FETCHED,  /* far rows for each 1,000 nonces that are tried */
    ADIT_KNOB_STRATEGY, /* an adit_strategy */
    ADIT_KNOB_COMPUTED, /* rows that a nonce may have computed */
    ADIT_KNOB_LOAD,     /* ADIT_LOAD_... */
    ADIT_KNOB_READS,
    ADIT_KNOB_BLAKE2B,
    ADIT_KNOB_MULTIPLIER,
    ADIT_KNOB_GROUP,
    ADIT_KNOB_L2,
    ADIT_KNOB_BUILD_MULTIPLIER
};

/* Values of the knobs that have two. */
enum {
    ADIT_ON = 0,
    ADIT_OFF = 1,
    ADIT_READS_SINGLE = 1,
    ADIT_BLAKE2B_COMPACT = 1
};

/* What becomes of the rows that do not fit. */
typedef enum adit_strategy {
    ADIT_STRATEGY_WHOLE,      /* there are none */
    ADIT_STRATEGY_DROP,       /* a nonce that needs one is dropped */
    ADIT_STRATEGY_PACK,       /* the same, with the others packed so that more fit */
    ADIT_STRATEGY_COMPUTE,    /* packed; a few a nonce are computed */
    ADIT_STRATEGY_FETCH,      /* a few a nonce are read from host memory */
    ADIT_STRATEGY_PACK_FETCH, /* the same, packed */
    ADIT_STRATEGIES
} adit_strategy;

extern const adit_knob adit_autolykos_knobs[];

uint32_t adit_strategy_row_size(adit_strategy strategy);
bool adit_strategy_fetches(adit_strategy strategy);

/* The value of a knob that is a number. */
uint32_t adit_choice_number(const adit_choice *choice, size_t knob);

/* Each strategy's layout within one room. One that cannot be used there is bare. */
typedef struct adit_layouts {
    adit_layout of[ADIT_STRATEGIES];
} adit_layouts;

/* `timed` is false for made-up tables. */
adit_tuning adit_search_tuning(adit_device *dev, const adit_layouts *layouts, bool leave_room,
                               bool timed);
adit_tuning adit_build_tuning(adit_device *dev, bool timed);

#endif
