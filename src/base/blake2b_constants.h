/* BLAKE2b's constants (RFC 7693), as initialisers that host code and kernels can both use. */
#ifndef ADIT_BASE_BLAKE2B_CONSTANTS_H
#define ADIT_BASE_BLAKE2B_CONSTANTS_H

/* Xored into the first state word: a 32-byte digest, no key, one pass. */
#define BLAKE2B_256_PARAMETERS 0x01010020u

/* clang-format off */
#define BLAKE2B_IV {                                                                        \
    0x6a09e667f3bcc908ul, 0xbb67ae8584caa73bul, 0x3c6ef372fe94f82bul, 0xa54ff53a5f1d36f1ul, \
    0x510e527fade682d1ul, 0x9b05688c2b3e6c1ful, 0x1f83d9abfb41bd6bul, 0x5be0cd19137e2179ul}

/* The order in which each of the twelve rounds takes the message words. */
#define BLAKE2B_SIGMA BLAKE2B_SIGMA_BY(BLAKE2B_ROW)
#define BLAKE2B_ROW(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p) \
    {a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p}
#define BLAKE2B_SIGMA_BY(ROW) {                                          \
    ROW( 0,  1,  2,  3,  4,  5,  6,  7,  8,  9, 10, 11, 12, 13, 14, 15), \
    ROW(14, 10,  4,  8,  9, 15, 13,  6,  1, 12,  0,  2, 11,  7,  5,  3), \
    ROW(11,  8, 12,  0,  5,  2, 15, 13, 10, 14,  3,  6,  7,  1,  9,  4), \
    ROW( 7,  9,  3,  1, 13, 12, 11, 14,  2,  6,  5, 10,  4,  0, 15,  8), \
    ROW( 9,  0,  5,  7,  2,  4, 10, 15, 14,  1, 11, 12,  6,  8,  3, 13), \
    ROW( 2, 12,  6, 10,  0, 11,  8,  3,  4, 13,  7,  5, 15, 14,  1,  9), \
    ROW(12,  5,  1, 15, 14, 13,  4, 10,  0,  7,  6,  3,  9,  2,  8, 11), \
    ROW(13, 11,  7, 14, 12,  1,  3,  9,  5,  0, 15,  4,  8,  6,  2, 10), \
    ROW( 6, 15, 14,  9, 11,  3,  0,  8, 12,  2, 13,  7,  1,  4, 10,  5), \
    ROW(10,  2,  8,  4,  7,  6,  1,  5, 15, 11,  9, 14,  3, 12, 13,  0), \
    ROW( 0,  1,  2,  3,  4,  5,  6,  7,  8,  9, 10, 11, 12, 13, 14, 15), \
    ROW(14, 10,  4,  8,  9, 15, 13,  6,  1, 12,  0,  2, 11,  7,  5,  3)}
/* clang-format on */

#endif
