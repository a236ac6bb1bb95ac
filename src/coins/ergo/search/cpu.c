#include "coins/ergo/search/cpu.h"

#include <string.h>

#include "base/blake2b.h"
#include "coins/ergo/search/params.h"
#include "coins/ergo/search/reference.h"
#include "search/cpu_claim.h"

enum {
    ROW = ADIT_AUTOLYKOS_ROW_SIZE
};

static void build(void *const *args, uint64_t first, uint64_t count)
{
    const adit_build_params *p = args[0];
    for (uint64_t i = first; i < first + count; i++) {
        uint8_t row[32] = {0};
        adit_autolykos_row(row + 1, p->height, (uint32_t)(p->first + i));
        ((adit_u256 *)args[1])[p->place + i] = adit_u256_from_bytes(row);
    }
}

static adit_u256 fetch(const adit_autolykos_params *p, const adit_u256 *table, uint64_t number)
{
    const uint32_t index = (uint32_t)(number % p->rows);
    if (table)
        return table[index];
    uint8_t row[32] = {0};
    adit_autolykos_row(row + 1, p->height, index);
    return adit_u256_from_bytes(row);
}

static bool is_hit(const adit_autolykos_params *p, const adit_u256 *table, uint64_t nonce)
{
    uint8_t message[32 + 32 + 8], digest[32 + 3], target[32];
    memcpy(message + 32, p->msg, 32);
    adit_store_be(message + 64, nonce, 8);
    adit_blake2b256(digest, message + 32, 40);
    adit_u256_to_bytes(message, fetch(p, table, adit_load_be(digest + 24, 8)));
    adit_blake2b256(digest, message + 1, ROW + 40);
    memcpy(digest + 32, digest, 3);

    adit_u256 sum = {{0}};
    for (size_t k = 0; k < 32; k++)
        adit_u256_add(&sum, sum, fetch(p, table, adit_load_be(digest + k, 4)));
    adit_u256_to_bytes(message, sum);
    adit_blake2b256(digest, message, 32);
    for (size_t i = 0; i < 4; i++)
        adit_store_be(target + 8 * i, p->target[i], 8);
    return memcmp(digest, target, 32) < 0;
}

static void search_range(void *const *args, const adit_u256 *table, uint64_t first, uint64_t count)
{
    const adit_autolykos_params *p = args[0];
    adit_claims *claims = args[1];
    for (uint64_t offset = first; offset < first + count; offset++) {
        if (is_hit(p, table, p->first_nonce + offset))
            adit_cpu_claim(claims, (uint32_t)offset);
    }
}

static void search(void *const *args, uint64_t first, uint64_t count)
{
    const adit_autolykos_params *p = args[0];
    search_range(args, (const adit_u256 *)args[2] + p->origin, first, count);
}

static void bare(void *const *args, uint64_t first, uint64_t count)
{
    search_range(args, NULL, first, count);
}

const adit_cpu_kernel *adit_autolykos_cpu_kernels(adit_simd simd)
{
    static const adit_cpu_kernel portable[] = {
        {"build", build}, {"search", search}, {"bare", bare}, {NULL, NULL}};
    static const adit_cpu_kernel *const kinds[ADIT_SIMD_COUNT] = {
        [ADIT_SIMD_PORTABLE] = portable,
#if defined(__x86_64__)
        [ADIT_SIMD_AVX2] = adit_autolykos_avx2_kernels,
        [ADIT_SIMD_AVX512] = adit_autolykos_avx512_kernels,
#elif defined(__aarch64__)
        [ADIT_SIMD_NEON] = adit_autolykos_neon_kernels,
#endif
    };
    return kinds[simd];
}

adit_u256 adit_autolykos_cpu_hit(adit_simd simd, const adit_autolykos_work *work, uint64_t nonce)
{
    adit_autolykos_sum *const kinds[ADIT_SIMD_COUNT] = {
        [ADIT_SIMD_PORTABLE] = NULL,
#if defined(__x86_64__)
        [ADIT_SIMD_AVX2] = adit_autolykos_avx2_sum,
        [ADIT_SIMD_AVX512] = adit_autolykos_avx512_sum,
#elif defined(__aarch64__)
        [ADIT_SIMD_NEON] = adit_autolykos_neon_sum,
#endif
    };
    if (!kinds[simd])
        return adit_autolykos_hit(work, nonce);
    uint32_t indexes[ADIT_AUTOLYKOS_READS];
    adit_autolykos_indexes(indexes, work, nonce);
    adit_u256 sum;
    kinds[simd](&sum, indexes + 1, work->height);

    uint8_t bytes[32], digest[32];
    adit_u256_to_bytes(bytes, sum);
    adit_blake2b256(digest, bytes, sizeof bytes);
    return adit_u256_from_bytes(digest);
}
