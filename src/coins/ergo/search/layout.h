/* Decides which rows a device keeps, and how the search deals with the rest. */
#ifndef ADIT_COINS_ERGO_SEARCH_LAYOUT_H
#define ADIT_COINS_ERGO_SEARCH_LAYOUT_H

#include <stdbool.h>
#include <stdint.h>

typedef enum adit_strategy {
    ADIT_STRATEGY_BARE,   /* no table: every row is computed */
    ADIT_STRATEGY_WHOLE,  /* every row is read */
    ADIT_STRATEGY_SIFT,   /* a nonce that needs an absent row is dropped */
    ADIT_STRATEGY_PACKED, /* 31 bytes a row; up to `max_missing` rows a nonce are computed */
} adit_strategy;

typedef struct adit_layout {
    adit_strategy strategy;
    uint32_t rows;
    uint32_t resident; /* rows [0, resident) are kept */
    uint32_t max_missing;
    uint32_t part_shift; /* 2^part_shift rows a buffer */
    double rate;         /* a rough forecast, as a fraction of the rate with the whole table */
} adit_layout;

typedef struct adit_table_room {
    uint64_t bytes;
    uint64_t largest_buffer;
    bool can_sift; /* the device has the kernels for part of a table */
} adit_table_room;

/* The fastest layout that fits. */
adit_layout adit_layout_plan(uint32_t rows, adit_table_room room);

/* Whether its search drops nonces. */
bool adit_layout_sifts(const adit_layout *layout);

uint32_t adit_layout_row_size(const adit_layout *layout);
uint32_t adit_layout_parts(const adit_layout *layout);
uint64_t adit_layout_part_bytes(const adit_layout *layout, uint32_t part);
uint64_t adit_layout_bytes(const adit_layout *layout);

#endif
