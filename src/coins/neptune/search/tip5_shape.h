/* The numbers that define Tip5, but for its round constants. Host code and kernels share them. */
#ifndef ADIT_COINS_NEPTUNE_SEARCH_TIP5_SHAPE_H
#define ADIT_COINS_NEPTUNE_SEARCH_TIP5_SHAPE_H

#define TIP5_LANES 16
#define TIP5_RATE 10        /* the other lanes are the capacity */
#define TIP5_LOOKUP_LANES 4 /* the other lanes are raised to the seventh power */
#define TIP5_ROUNDS 5
#define TIP5_DIGEST 5 /* lanes */

/* What the lookup makes of a byte. It keeps 0 and 255, so words below p stay below p. */
#define TIP5_LOOKUP(b) ((((b) + 1) * ((b) + 1) * ((b) + 1) - 1) % 257)

/* The first column of the circulant MDS matrix: SHA-256 of "Tip5". The entries sum to less than
 * 2^19.01, so a row over 32-bit numbers stays below 2^52. */
#define TIP5_MDS_COLUMN                                                                            \
    61402, 1108, 28750, 33823, 7454, 43244, 53865, 12034, 56951, 27521, 41351, 40901, 12021,       \
        59689, 26798, 17845

#endif
