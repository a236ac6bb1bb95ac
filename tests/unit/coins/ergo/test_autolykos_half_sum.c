/* The kernels' sum of half rows, in the form that only the newest NVIDIA cards run. It is plain C,
 * so a few lines stand in for the dialect. */
#include "support.h"

#include "base/util.h"

#define ADIT_DEVICE_KERNEL_DIALECT_H
#define DEVICE static inline
#define UNROLL
#define low32(x) ((u32)(x))
#define high32(x) ((u32)((x) >> 32))
#define join64(low, high) ((u64)(high) << 32 | (low))

typedef uint32_t u32;
typedef uint64_t u64;
typedef struct uint4 {
    u32 x, y, z, w;
} uint4;

#define REGISTER_PAIRS
#include "coins/ergo/search/kernels/half_sum.h"

enum {
    HALVES = 32
};

/* Mostly those at which a carry, or the rough sum, is at its edge. */
static u32 some_word(uint64_t *random, size_t kinds)
{
    static const u32 edges[] = {0xffffffff, 0xff, 0, 0xffffff00, 0x100, 0x07ffffff, 0x08000000, 1};
    const uint64_t drawn = next_random(random);
    const size_t kind = high32(drawn) % kinds;
    return kind < ADIT_COUNT(edges) ? edges[kind] : low32(drawn);
}

static void it_equals_addition_with_carries(void **state)
{
    (void)state;
    uint64_t random = 1;
    for (size_t trial = 0; trial < 20000; trial++) {
        half_sum total = {{0}, {0}};
        u32 expected[5] = {0}, got[5];
        for (size_t half = 0; half < HALVES; half++) {
            u32 words[5] = {0};
            u64 carry = 0;
            for (size_t i = 0; i < ADIT_COUNT(words); i++) {
                words[i] = i < 4 ? some_word(&random, 1 + trial % 24) : 0;
                carry = (u64)high32(carry) + expected[i] + words[i];
                expected[i] = low32(carry);
            }
            include_half(&total, (uint4){words[0], words[1], words[2], words[3]});
        }
        carry_half(got, &total);
        assert_memory_equal(got, expected, sizeof got);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(it_equals_addition_with_carries)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
