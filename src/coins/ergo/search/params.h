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
#define ADIT_MAX_FETCHED 6 /* rows that one nonce may take from host memory */
#define ADIT_MAX_HELD 8    /* nonces that one thread holds while they wait for those */
#define ADIT_HELD_BYTES 64 /* for each */
#define ADIT_ALLOWANCE_ONE 64
#define ADIT_READ_BACK_READS 8 /* a thread */

/* How the search asks for a row. Where a device lacks one of them, it uses the first. */
#define ADIT_LOAD_READ_ONLY 0 /* ld.global.nc */
#define ADIT_LOAD_STREAMING 1 /* ld.global.cs, or a non-temporal load */
#define ADIT_LOAD_PLAIN 2     /* ld.global */
#define ADIT_LOAD_TEXTURE 3   /* a kernel of its own */

/* build(params, part), and the kernels of copy.cl and read_back.cl */
typedef struct adit_build_params {
    uint32_t height;
    uint32_t first, count; /* rows */
    uint32_t place;        /* the first row's place in its part */
    uint32_t row_size;
    uint32_t sealed; /* build: the rows leave the card, so their last byte is a check on the rest */
    uint32_t stride; /* audit: `count` rows are looked at, this far apart */
} adit_build_params;

/* What the kernels of copy.cl have found. */
typedef struct adit_row_faults {
    uint32_t mended;    /* rows whose seal was broken, and which were computed instead */
    uint32_t wrong;     /* rows that failed the audit */
    uint32_t wrong_row; /* one of those */
} adit_row_faults;

/* search(params, claims, part...) and its relatives; fetch(params, claims, far, held, part...) */
typedef struct adit_autolykos_params {
    uint64_t msg[4];     /* as BLAKE2b reads it: little-endian words */
    uint64_t target[4];  /* most significant word first */
    uint64_t reciprocal; /* (2^64 - 1) / rows */
    uint64_t first_nonce;
    uint32_t count;
    uint32_t height;
    uint32_t rows;
    uint32_t origin;     /* the place of row 0 */
    uint32_t part_shift; /* a split table has 2^part_shift places a part */
    uint32_t load;       /* ADIT_LOAD_... */
    uint32_t alone;      /* each thread reads whole rows, without its neighbour */

    /* Rows from `resident` on are not on the card. A nonce is dropped if it needs more of those
     * than (allowance + nonce % ADIT_ALLOWANCE_ONE) / ADIT_ALLOWANCE_ONE, or any from `reach` on.
     */
    uint32_t resident, reach;
    uint32_t allowance;
    uint32_t last_resident, last_reached; /* floor(n * 2^32 / rows) - 1, for n those two */

    /* For fetch.cl. Its sweep goes once round the far rows in 2^32 steps. */
    uint32_t far_origin; /* the place of row `resident` */
    uint32_t steps_a_row, steps_a_nonce;
    uint32_t held; /* nonces a thread */
} adit_autolykos_params;

#endif
