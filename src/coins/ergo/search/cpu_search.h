/* The kernels of cpu.h with one row or nonce in each slot of a vector. Each cpu_<kind>.c compiles
 * them. A `number` is 256 bits in four words, the most significant first. */
#ifndef ADIT_COINS_ERGO_SEARCH_CPU_SEARCH_H
#define ADIT_COINS_ERGO_SEARCH_CPU_SEARCH_H

#include "base/u256.h"
#include "base/util.h"
#include "coins/ergo/search/cpu_blake2b.h"
#include "coins/ergo/search/params.h"
#include "search/cpu_claim.h"

enum {
    FULL_BLOCKS = 64, /* in a row's message; 8 more bytes follow */
    SUMMED_ROWS = 32,
    BATCH = 256 / VECTOR_WIDTH, /* vectors of nonces that go through each stage together */
};

typedef struct table_row {
    uint64_t word[4]; /* the least significant first */
} table_row;

/* Word w > 0 of the message is the counter w - 1, big-endian. Sixteen counters in a row differ only
 * in their low bytes, so they can be counted without swapping each. */
VECTOR_FUNCTION void hash_rows(vec row[4], vec index, uint32_t height)
{
    const uint64_t one = UINT64_C(1) << 56;
    vec h[8], m[16];
    begin_hash(h);
    m[0] = vec_swap_bytes(index << 32 | height);
    for (uint64_t block = 0; block < FULL_BLOCKS; block++) {
        vec counter = vec_all(__builtin_bswap64(16 * block));
        UNROLL
        for (size_t i = 1; i < 16; i++, counter += one)
            m[i] = counter;
        compress(h, m, 128 * (block + 1), false);
        m[0] = counter;
    }
    UNROLL
    for (size_t i = 1; i < 16; i++)
        m[i] = vec_all(0);
    compress(h, m, 128 * FULL_BLOCKS + 8, true);
    end_hash(row, h);
    row[0] &= one - 1;
}

/* The row that each nonce's seed is made from. */
VECTOR_INLINE vec first_index(vec nonce, const adit_autolykos_params *p)
{
    vec m[16] = {0}, hash[4];
    for (size_t i = 0; i < 4; i++)
        m[i] = vec_all(p->msg[i]);
    m[4] = vec_swap_bytes(nonce);
    hash_block(hash, m, 40);
    return hash[3] % p->rows;
}

/* For x < 2^32, where the estimated quotient is at most one short. */
VECTOR_INLINE vec modulo_rows(vec x, const adit_autolykos_params *p)
{
    const vec rows = vec_all(p->rows);
    const vec quotient = vec_multiply32(x, vec_all(p->reciprocal >> 32)) >> 32;
    const vec rest = x - vec_multiply32(quotient, rows);
    return vec_add_below(rest - rows, rows, rest, rows);
}

/* The seed's message begins with the row's 31 bytes, so all of it stands one byte early. */
VECTOR_INLINE void summed_indexes(vec index[SUMMED_ROWS], const vec row[4], vec nonce,
                                  const adit_autolykos_params *p)
{
    vec m[16] = {0}, seed[4];
    for (size_t i = 0; i < 4; i++) {
        m[i] = vec_swap_bytes(row[i]);
        m[4 + i] = vec_all(p->msg[i]);
    }
    m[8] = vec_swap_bytes(nonce);
    for (size_t i = 0; i <= 8; i++)
        m[i] = m[i] >> 8 | m[i + 1] << 56;
    hash_block(seed, m, 71);

    for (size_t i = 0; i < 4; i++) {
        const vec straddling = seed[i] << 32 | seed[(i + 1) % 4] >> 32;
        UNROLL
        for (unsigned byte = 0; byte < 4; byte++) {
            index[8 * i + byte] = modulo_rows(seed[i] << 8 * byte >> 32, p);
            index[8 * i + 4 + byte] = modulo_rows(straddling << 8 * byte >> 32, p);
        }
    }
}

/* Each word is summed alone, and the carries are passed on at the end. */
typedef struct row_sum {
    unsigned __int128 word[4]; /* the least significant first */
} row_sum;

VECTOR_INLINE void put_sum(vec number[4], unsigned slot, row_sum sum)
{
    unsigned __int128 carry = 0;
    UNROLL
    for (size_t i = 0; i < 4; i++, carry >>= 64) {
        carry += sum.word[i];
        number[3 - i][slot] = (uint64_t)carry;
    }
}

/* Claims those of the first `count` slots, at `offset` and on, whose sums hash below the target. */
VECTOR_INLINE void claim_hits(adit_claims *claims, const vec sum[4], uint64_t offset,
                              uint64_t count, const adit_autolykos_params *p)
{
    vec m[16] = {0}, hit[4];
    for (size_t i = 0; i < 4; i++)
        m[i] = vec_swap_bytes(sum[i]);
    hash_block(hit, m, 32);
    for (unsigned slot = 0; slot < adit_min(count, VECTOR_WIDTH); slot++) {
        size_t i = 0;
        while (i < 3 && hit[i][slot] == p->target[i])
            i++;
        if (hit[i][slot] < p->target[i])
            adit_cpu_claim(claims, (uint32_t)(offset + slot));
    }
}

VECTOR_FUNCTION void build(void *const *args, uint64_t first, uint64_t count)
{
    const adit_build_params *p = args[0];
    table_row *table = (table_row *)args[1] + p->place;
    for (uint64_t at = first, end = first + count; at < end; at += VECTOR_WIDTH) {
        vec row[4];
        hash_rows(row, vec_count_from(p->first + at), p->height);
        for (unsigned slot = 0; slot < adit_min(end - at, VECTOR_WIDTH); slot++)
            table[at + slot] =
                (table_row){{row[3][slot], row[2][slot], row[1][slot], row[0][slot]}};
    }
}

/* One nonce's rows fill the slots here. */
VECTOR_FUNCTION void sum_of(adit_u256 *total, const uint32_t indexes[SUMMED_ROWS], uint32_t height)
{
    row_sum sum = {0};
    vec index = {0}, row[4], number[4] = {0};
    for (size_t k = 0; k < SUMMED_ROWS; k += VECTOR_WIDTH) {
        for (unsigned slot = 0; slot < VECTOR_WIDTH; slot++)
            index[slot] = indexes[k + slot];
        hash_rows(row, index, height);
        for (unsigned slot = 0; slot < VECTOR_WIDTH; slot++)
            for (size_t i = 0; i < 4; i++)
                sum.word[i] += row[3 - i][slot];
    }
    put_sum(number, 0, sum);
    uint8_t bytes[32];
    for (size_t i = 0; i < 4; i++)
        adit_store_be(bytes + 8 * i, number[i][0], 8);
    *total = adit_u256_from_bytes(bytes);
}

VECTOR_FUNCTION void bare(void *const *args, uint64_t first, uint64_t count)
{
    const adit_autolykos_params *p = args[0];
    for (uint64_t at = first, end = first + count; at < end; at += VECTOR_WIDTH) {
        const vec nonce = vec_count_from(p->first_nonce + at);
        vec row[4], index[SUMMED_ROWS], total[4] = {0};
        hash_rows(row, first_index(nonce, p), p->height);
        summed_indexes(index, row, nonce, p);

        row_sum sum[VECTOR_WIDTH] = {0};
        for (size_t k = 0; k < SUMMED_ROWS; k++) {
            hash_rows(row, index[k], p->height);
            for (unsigned slot = 0; slot < VECTOR_WIDTH; slot++)
                for (size_t i = 0; i < 4; i++)
                    sum[slot].word[i] += row[3 - i][slot];
        }
        for (unsigned slot = 0; slot < VECTOR_WIDTH; slot++)
            put_sum(total, slot, sum[slot]);
        claim_hits(args[1], total, at, end - at, p);
    }
}

/* A row is read once, so it need not displace anything in the nearest cache until then. */
VECTOR_INLINE void prefetch(const table_row *row)
{
    __builtin_prefetch(row, 0, 2);
}

VECTOR_INLINE void read_rows(vec row[4], const table_row *table, vec index)
{
    for (unsigned slot = 0; slot < VECTOR_WIDTH; slot++)
        UNROLL
    for (size_t i = 0; i < 4; i++)
        row[3 - i][slot] = table[index[slot]].word[i];
}

/* Asks for one of the rows in `next` for each that it reads. */
VECTOR_INLINE void sum_rows(vec total[4], const table_row *table, const vec index[SUMMED_ROWS],
                            const vec next[SUMMED_ROWS])
{
    for (unsigned slot = 0; slot < VECTOR_WIDTH; slot++) {
        row_sum sum = {0};
        for (size_t k = 0; k < SUMMED_ROWS; k++) {
            prefetch(&table[next[k][slot]]);
            UNROLL
            for (size_t i = 0; i < 4; i++)
                sum.word[i] += table[index[k][slot]].word[i];
        }
        put_sum(total, slot, sum);
    }
}

/* No row is read until long after it was asked for: the seeds' rows wait for the whole batch's
 * first hashes, and each vector's sums for the next vector's indexes. */
VECTOR_INLINE void search_batch(void *const *args, uint64_t first, uint64_t count)
{
    const adit_autolykos_params *p = args[0];
    const table_row *table =
        (const table_row *)args[2] + ((const adit_autolykos_params *)args[0])->origin;
    const size_t vectors = adit_div_up(count, VECTOR_WIDTH);
    vec seed_index[BATCH], index[2][SUMMED_ROWS], row[4] = {0}, total[4] = {0};

    for (size_t n = 0; n < vectors; n++) {
        seed_index[n] = first_index(vec_count_from(p->first_nonce + first + n * VECTOR_WIDTH), p);
        for (unsigned slot = 0; slot < VECTOR_WIDTH; slot++)
            prefetch(&table[seed_index[n][slot]]);
    }
    for (size_t n = 0; n <= vectors; n++) {
        const uint64_t at = first + n * VECTOR_WIDTH;
        if (n < vectors) {
            read_rows(row, table, seed_index[n]);
            summed_indexes(index[n % 2], row, vec_count_from(p->first_nonce + at), p);
        }
        if (n > 0) {
            const uint64_t before = at - VECTOR_WIDTH;
            sum_rows(total, table, index[(n - 1) % 2], index[adit_min(n, vectors - 1) % 2]);
            claim_hits(args[1], total, before, first + count - before, p);
        }
    }
}

VECTOR_FUNCTION void search(void *const *args, uint64_t first, uint64_t count)
{
    for (uint64_t at = first, end = first + count; at < end; at += BATCH * VECTOR_WIDTH)
        search_batch(args, at, adit_min(end - at, BATCH * VECTOR_WIDTH));
}

#endif
