/* The work of one thread in the two memory checks, for kernels and for the host alike. Memory is
 * taken in rows of 32 bytes, as a search reads its table. Every count of rows is a power of two. */
#ifndef ADIT_CHECK_MEMORY_ROWS_H
#define ADIT_CHECK_MEMORY_ROWS_H

#include "device/kernel/types.h"

#ifndef ADIT_DEVICE_KERNEL_DIALECT_H
#define DEVICE static inline
#define GLOBAL
#define atomic_add_u32(counter, n) __atomic_fetch_add(counter, n, __ATOMIC_RELAXED)
#endif

enum {
    ADIT_ROW_WORDS = 4,
    ADIT_ROWS_A_TALLY = 4096, /* a scan counts one row in this many, to show that it ran */
    ADIT_FAULTS_KEPT = 16,
    ADIT_ROWS_A_SUM = 16,
};

typedef struct __attribute__((aligned(16))) adit_row {
    uint64_t word[ADIT_ROW_WORDS];
} adit_row;

typedef struct adit_fault {
    uint64_t word; /* its number in the whole test */
    uint64_t actual;
} adit_fault;

/* What a scan of one buffer found. It starts zeroed. */
typedef struct adit_scan {
    uint32_t tally;
    uint32_t wrong;
    adit_fault faults[ADIT_FAULTS_KEPT];
} adit_scan;

/* No two words of a pattern are equal, so a write that lands at another address shows. `flip` is
 * all zeros or all ones. */
DEVICE uint64_t adit_pattern(uint64_t word, uint64_t key, uint64_t flip)
{
    uint64_t x = (word + key) * 0x9e3779b97f4a7c15UL;
    x = (x ^ x >> 32) * 0xd6e8feb86659fd93UL;
    return x ^ x >> 32 ^ flip;
}

/* A permutation of the rows up to `mask`: each step is one to one on the masked bits. */
DEVICE uint32_t adit_shuffle(uint32_t i, uint32_t mask)
{
    i = i * 0x9e3779b1U & mask;
    i = (i ^ i >> 11) * 0x85ebca6bU & mask;
    return i ^ i >> 9;
}

/* `first` is the number of the buffer's first word. */
DEVICE void adit_row_fill(GLOBAL adit_row *rows, uint32_t row, uint64_t first, uint64_t key,
                          uint64_t flip)
{
    adit_row fresh;
    for (uint32_t i = 0; i < ADIT_ROW_WORDS; i++)
        fresh.word[i] = adit_pattern(first + (uint64_t)row * ADIT_ROW_WORDS + i, key, flip);
    rows[row] = fresh;
}

/* With a `mask` of 0 the rows are read in order. */
DEVICE void adit_row_scan(GLOBAL adit_scan *scan, GLOBAL const adit_row *rows, uint32_t thread,
                          uint32_t mask, uint64_t first, uint64_t key, uint64_t flip)
{
    const uint32_t row = mask ? adit_shuffle(thread, mask) : thread;
    const adit_row found = rows[row];
    for (uint32_t i = 0; i < ADIT_ROW_WORDS; i++) {
        const uint64_t word = first + (uint64_t)row * ADIT_ROW_WORDS + i;
        if (found.word[i] != adit_pattern(word, key, flip)) {
            const uint32_t slot = atomic_add_u32(&scan->wrong, 1U);
            if (slot < ADIT_FAULTS_KEPT) {
                scan->faults[slot].word = word;
                scan->faults[slot].actual = found.word[i];
            }
        }
    }
    if (row % ADIT_ROWS_A_TALLY == 0)
        atomic_add_u32(&scan->tally, 1U);
}

/* The `nth` of the rows that a thread sums. */
DEVICE uint32_t adit_summed_row(uint32_t thread, uint32_t nth, uint32_t mask)
{
    return adit_shuffle(thread * ADIT_ROWS_A_SUM + nth, mask);
}

/* The multiplier is odd, so a change to any one word changes the sum. */
DEVICE uint64_t adit_rows_sum(GLOBAL const adit_row *rows, uint32_t thread, uint32_t mask)
{
    uint64_t sum = 0;
    for (uint32_t nth = 0; nth < ADIT_ROWS_A_SUM; nth++) {
        const adit_row found = rows[adit_summed_row(thread, nth, mask)];
        for (uint32_t i = 0; i < ADIT_ROW_WORDS; i++)
            sum = sum * 0x100000001b3UL + found.word[i];
    }
    return sum;
}

#endif
