/* The host's number formats, product and judgement of prunings. */
#include "support.h"

#include <math.h>

#include "checking.h"
#include "sparse/reference.h"

static uint16_t encoded(adit_format format, double value)
{
    uint16_t bits;
    adit_element_set(format, &bits, 0, value);
    return bits;
}

static void floats_round_to_nearest_even(void **state)
{
    (void)state;
    static const struct {
        double value;
        uint16_t fp16, bf16;
    } known[] = {
        {0, 0x0000, 0x0000},        {-0.0, 0x8000, 0x8000},        {1, 0x3c00, 0x3f80},
        {-2.5, 0xc100, 0xc020},     {0.1, 0x2e66, 0x3dcd},         {257, 0x5c04, 0x4380},
        {259, 0x5c0c, 0x4382},      {2049, 0x6800, 0x4500},        {2051, 0x6802, 0x4500},
        {65519, 0x7bff, 0x4780},    {65520, 0x7c00, 0x4780},       {0x1p-24, 0x0001, 0x3380},
        {0x1p-25, 0x0000, 0x3300},  {0x1.ffep-15, 0x0400, 0x3880}, {-1e300, 0xfc00, 0xff80},
        {INFINITY, 0x7c00, 0x7f80}, {1e-300, 0x0000, 0x0000},      {NAN, 0x7e00, 0x7fc0},
    };
    for (size_t i = 0; i < ADIT_COUNT(known); i++) {
        assert_int_equal(encoded(ADIT_FP16, known[i].value), known[i].fp16);
        assert_int_equal(encoded(ADIT_BF16, known[i].value), known[i].bf16);
    }
}

static void every_float_survives_a_round_trip(void **state)
{
    (void)state;
    for (adit_format format = ADIT_FP16; format <= ADIT_BF16; format++) {
        unsigned nans = 0;
        for (unsigned i = 0; i <= UINT16_MAX; i++) {
            const uint16_t bits = (uint16_t)i;
            const double value = adit_element_get(format, &bits, 0);
            if (isnan(value))
                nans++;
            else
                assert_int_equal(encoded(format, value), bits);
        }
        assert_int_equal(nans, format == ADIT_FP16 ? 2 * 1023 : 2 * 127);
    }
}

static void the_product_is_a_times_b_transposed(void **state)
{
    (void)state;
    enum {
        M = 32,
        N = 96,
        K = 64,
    };
    int8_t a[M][K], b[N][K];
    int32_t d[M][N];
    uint64_t seed = 1;
    for (size_t i = 0; i < sizeof a; i++)
        a[i / K][i % K] = (int8_t)next_random(&seed);
    for (size_t i = 0; i < sizeof b; i++)
        b[i / K][i % K] = (int8_t)next_random(&seed);
    const adit_sparse_shape shape = {ADIT_SPARSE_INT8, M, N, K};
    assert_int_equal(adit_sparse_reference(d, shape, a, b, NULL), ADIT_SPARSE_OK);
    for (size_t i = 0; i < M * N; i++) {
        int32_t sum = 0;
        for (size_t l = 0; l < K; l++)
            sum += a[i / N][l] * b[i % N][l];
        assert_int_equal(d[i / N][i % N], sum);
    }
}

/* Rounding after each term would lose every 1 against the 2048. */
static void the_product_rounds_once(void **state)
{
    (void)state;
    uint16_t a[32 * 32], b[32 * 32], d[32 * 32];
    for (size_t i = 0; i < ADIT_COUNT(a); i++) {
        a[i] = encoded(ADIT_FP16, i % 32 == 0 ? 2048 : 1);
        b[i] = encoded(ADIT_FP16, 1);
    }
    const adit_sparse_shape shape = {ADIT_SPARSE_FP16, 32, 32, 32};
    assert_int_equal(adit_sparse_reference(d, shape, a, b, NULL), ADIT_SPARSE_OK);
    assert_int_equal(d[33], encoded(ADIT_FP16, 2080));
}

static void bad_shapes_are_refused(void **state)
{
    (void)state;
    static const struct {
        adit_sparse_shape shape;
        const char *why;
    } bad[] = {
        {{3, 32, 32, 32}, "not an adit_sparse_type"},
        {{ADIT_SPARSE_FP16, 0, 32, 32}, "multiples of 32"},
        {{ADIT_SPARSE_FP16, 32, 32, 48}, "32, 32 and 48"},
        {{ADIT_SPARSE_INT8, 65536, 32768, 32}, "2147483648"},
        {{ADIT_SPARSE_INT8, 32, 0xffffffe0, 0xffffffe0}, "fewer than 2^31"},
    };
    char matrix[1] = "";
    for (size_t i = 0; i < ADIT_COUNT(bad); i++) {
        adit_sparse_error error;
        assert_int_equal(adit_sparse_reference(matrix, bad[i].shape, matrix, matrix, &error),
                         ADIT_SPARSE_INVALID);
        assert_contains(error.message, bad[i].why);
    }
}

static const char *judged(adit_sparse_pruning pruning, const int8_t pruned[16])
{
    static const int8_t block[16] = {9, -8, 7, 1, -12, 11, 2, 3, 10, 13, -4, 5, 6, 14, 15, -16};
    static adit_error err;
    const adit_sparse_shape shape = {ADIT_SPARSE_INT8, 4, 4, 4};
    return adit_pruning_verify(shape, pruning, block, pruned, &err) ? "right" : err.message;
}

static void only_a_best_pruning_is_right(void **state)
{
    (void)state;
    static const int8_t strip[] = {9, -8, 0, 0, -12, 11, 0, 0, 10, 13, 0, 0, 0, 0, 15, -16};
    static const int8_t tile[] = {9, 0, 7, 0, -12, 11, 0, 0, 0, 13, 0, 5, 0, 0, 15, -16};
    static const int8_t lighter[] = {9, -8, 0, 0, -12, 11, 0, 0, 0, 0, -4, 5, 0, 0, 15, -16};
    static const int8_t flipped[] = {9, 8, 0, 0, -12, 11, 0, 0, 10, 13, 0, 0, 0, 0, 15, -16};
    assert_string_equal(judged(ADIT_SPARSE_STRIP, strip), "right");
    assert_string_equal(judged(ADIT_SPARSE_TILE, tile), "right");
    assert_contains(judged(ADIT_SPARSE_TILE, strip), "not 2:4");
    assert_contains(judged(ADIT_SPARSE_STRIP, tile), "largest");
    assert_contains(judged(ADIT_SPARSE_TILE, lighter), "largest");
    assert_contains(judged(ADIT_SPARSE_STRIP, flipped), "changed a value");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(floats_round_to_nearest_even),
        cmocka_unit_test(every_float_survives_a_round_trip),
        cmocka_unit_test(the_product_is_a_times_b_transposed),
        cmocka_unit_test(the_product_rounds_once),
        cmocka_unit_test(bad_shapes_are_refused),
        cmocka_unit_test(only_a_best_pruning_is_right),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
