/* The kernels' arguments. Host code and kernels share this file.
 *
 * In a table, a row is its number stored little-endian: in 32 bytes, of which the last is zero,
 * or packed into 31. */
#ifndef ADIT_COINS_ERGO_SEARCH_PARAMS_H
#define ADIT_COINS_ERGO_SEARCH_PARAMS_H

#include "device/kernel/types.h"

#define ADIT_TABLE_PARTS 8        /* the most buffers that one table is split over */
#define ADIT_PACKED_PADDING 8     /* bytes after a packed part, which a read may touch */
#define ADIT_SEARCH_GROUP 128     /* threads */
#define ADIT_SEARCH_MAX_GROUP 256 /* any multiple of 32 up to this, but not in compact.cu */
#define ADIT_SIFT_GROUP 128

/* build(params, part) */
typedef struct adit_build_params {
    uint32_t height;
    uint32_t first, count; /* rows */
    uint32_t place;        /* the first row's place in its part */
    uint32_t row_size;
} adit_build_params;

/* search(params, claims, part...) and its relatives */
typedef struct adit_autolykos_params {
    uint64_t msg[4];     /* as BLAKE2b reads it: little-endian words */
    uint64_t target[4];  /* most significant word first */
    uint64_t reciprocal; /* (2^64 - 1) / rows */
    uint64_t first_nonce;
    uint32_t count;
    uint32_t height;
    uint32_t rows;
    uint32_t resident;    /* rows from this one on are not in the table */
    uint32_t max_missing; /* a nonce that needs more of those is dropped */
    uint32_t part_shift;  /* a split table has 2^part_shift rows a part */
} adit_autolykos_params;

#endif
