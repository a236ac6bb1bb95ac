#include "support.h"

#include <string.h>

#include "adit/autolykos2.h"
#include "base/blake2b.h"
#include "base/hex.h"
#include "coins/ergo/search/autolykos.h"
#include "coins/ergo/search/cpu.h"
#include "coins/ergo/search/reference.h"
#include "mainnet.h"

static void assert_hex(const uint8_t *bytes, size_t size, const char *expected)
{
    char text[65];
    assert_string_equal(adit_hex_encode(text, bytes, size), expected);
}

/* Digests from `b2sum -l 256`, at the lengths where the last block is empty, full and begun. */
static void blake2b_matches_b2sum(void **state)
{
    (void)state;
    static const struct {
        size_t size;
        const char *digest;
    } cases[] = {{0, "0e5751c026e543b2e8ab2eb06099daa1d1e5df47778f7787faab45cdf12fe3a8"},
                 {128, "ae2aa48507885c4c950fb809b2076f959cde9f8ea6da260d9a3587df33dac450"},
                 {129, "2f64744a6de0d2c0b56e64cf6e29a5aaa255010d415d51c75ccc82f73dccd865"}};
    uint8_t message[129], digest[32];
    memset(message, 'a', sizeof message);
    for (size_t i = 0; i < ADIT_COUNT(cases); i++) {
        adit_blake2b256(digest, message, cases[i].size);
        assert_hex(digest, 32, cases[i].digest);
    }
}

static void the_table_grows_on_schedule(void **state)
{
    (void)state;
    static const uint32_t cases[][2] = {{0, 67108864},         {614399, 67108864},
                                        {614400, 70464240},    {1945599, 238614390},
                                        {1945600, 250545015},  {4198399, 2041852050},
                                        {4198400, 2143944600}, {UINT32_MAX, 2143944600}};
    for (size_t i = 0; i < ADIT_COUNT(cases); i++)
        assert_int_equal(adit_autolykos2_rows(cases[i][0]), cases[i][1]);
}

static void mainnet_blocks_verify_and_their_neighbours_do_not(void **state)
{
    (void)state;
    for (const struct mainnet_block *b = mainnet; b < mainnet + ADIT_COUNT(mainnet); b++) {
        uint8_t msg[32], nonce[8], target[32];
        assert_true(adit_hex_decode(msg, sizeof msg, b->msg));
        adit_store_be(nonce, b->nonce, 8);
        adit_u256_to_bytes(target, adit_u256_divide(adit_autolykos_order(),
                                                    adit_u256_from_u64(b->difficulty), NULL));
        assert_int_equal(adit_autolykos2_rows(b->height), b->rows);
        assert_true(adit_autolykos2_verify(b->height, msg, nonce, target));
        assert_false(adit_autolykos2_verify(b->height + 1, msg, nonce, target));

        adit_autolykos2_hit(target, b->height, msg, nonce);
        assert_false(
            adit_autolykos2_verify(b->height, msg, nonce, target)); /* equal is not below */
    }
}

static const char *text_of(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static uint32_t number_of(const json_t *object, const char *key)
{
    return (uint32_t)json_integer_value(json_object_get(object, key));
}

static void assert_hits(const json_t *cases, bool on_schedule)
{
    assert_true(json_array_size(cases) > 0);
    for (size_t i = 0; i < json_array_size(cases); i++) {
        const json_t *each = json_array_get(cases, i);
        adit_autolykos_work work = {.height = number_of(each, "height"),
                                    .rows = number_of(each, "N")};
        uint8_t nonce[8], hit[32];
        assert_true(adit_hex_decode(work.msg, 32, text_of(each, "msg")));
        assert_true(adit_hex_decode(nonce, 8, text_of(each, "nonce")));
        if (on_schedule)
            assert_int_equal(adit_autolykos_rows(work.height), work.rows);
        adit_u256_to_bytes(hit, adit_autolykos_hit(&work, adit_load_be(nonce, 8)));
        assert_hex(hit, 32, text_of(each, "hit"));
    }
}

static void known_answers_hold(void **state)
{
    (void)state;
    json_t *vectors = load_answers("ergo");
    assert_hits(json_object_get(vectors, "blocks"), true);
    assert_hits(json_object_get(vectors, "steps"), true);
    assert_hits(json_object_get(vectors, "small_tables"), false);
    const json_t *rows = json_object_get(vectors, "rows");
    assert_true(json_array_size(rows) > 0);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *each = json_array_get(rows, i);
        uint8_t row[ADIT_AUTOLYKOS_ROW_SIZE];
        adit_autolykos_row(row, number_of(each, "height"), number_of(each, "index"));
        assert_hex(row, sizeof row, text_of(each, "row"));
    }
    json_decref(vectors);
}

static void every_vector_width_gives_the_references_hit(void **state)
{
    (void)state;
    const char *name;
    for (size_t kind = 0; (name = adit_simd_at(kind, false)) != NULL; kind++) {
        adit_simd simd;
        assert_true(adit_simd_find(&simd, name));
        for (uint32_t i = 0; i < 8; i++) {
            adit_autolykos_work work = {.msg = {(uint8_t)i}, .height = UINT32_MAX >> 2 * i};
            work.rows = adit_autolykos_rows(work.height);
            const adit_u256 expected = adit_autolykos_hit(&work, ~(uint64_t)i);
            const adit_u256 hit = adit_autolykos_cpu_hit(simd, &work, ~(uint64_t)i);
            assert_memory_equal(&hit, &expected, sizeof hit);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_vector_width_gives_the_references_hit),
        cmocka_unit_test(blake2b_matches_b2sum),
        cmocka_unit_test(the_table_grows_on_schedule),
        cmocka_unit_test(mainnet_blocks_verify_and_their_neighbours_do_not),
        cmocka_unit_test(known_answers_hold),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
