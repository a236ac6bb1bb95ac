#ifndef ADIT_OS_RANDOM_H
#define ADIT_OS_RANDOM_H

#include <stdint.h>

/* 64 bits that differ from process to process. Not for secrets. */
uint64_t adit_random(void);

/* Scrambles a number, one to one (the SplitMix64 finaliser). */
static inline uint64_t adit_mix(uint64_t x)
{
    x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
    return x ^ x >> 31;
}

#endif
