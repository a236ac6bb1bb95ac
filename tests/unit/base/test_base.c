#include "support.h"

#include <string.h>

#include "base/error.h"
#include "base/hex.h"
#include "base/text.h"
#include "base/u256.h"

#define LARGEST "115792089237316195423570985008687907853269984665640564039457584007913129639935"

static adit_u256 number(const char *text)
{
    adit_u256 value;
    assert_true(adit_u256_parse(&value, text, strlen(text)));
    return value;
}

static void assert_decimal(adit_u256 value, const char *expected)
{
    char text[ADIT_U256_DECIMAL_SIZE];
    assert_string_equal(adit_u256_to_decimal(text, value), expected);
}

static void numbers_parse_up_to_256_bits_and_no_further(void **state)
{
    (void)state;
    assert_decimal(number(LARGEST), LARGEST);
    assert_decimal(number("000"), "0");
    assert_decimal(number("0xFf"), "255");
    static const char *const bad[] = {
        "",
        "0x",
        "-1",
        "1.0",
        "1e9",
        " 1",
        "ff",
        "0xg",
        "115792089237316195423570985008687907853269984665640564039457584007913129639936",
        "0x10000000000000000000000000000000000000000000000000000000000000000"};
    adit_u256 value;
    for (size_t i = 0; i < ADIT_COUNT(bad); i++)
        assert_false(adit_u256_parse(&value, bad[i], strlen(bad[i])));
}

static adit_u256 random_number(uint64_t *random)
{
    adit_u256 value;
    for (size_t i = 0; i < ADIT_U256_LIMBS; i++)
        value.limb[i] = (uint32_t)next_random(random);
    value.limb[7] |= UINT32_C(1) << 31;
    return adit_u256_shift_right(value, (unsigned)(next_random(random) % 256));
}

static void division_inverts_multiplication(void **state)
{
    (void)state;
    uint64_t random = 1;
    for (int i = 0; i < 2000; i++) {
        const adit_u256 a = random_number(&random), b = random_number(&random);
        adit_u256 remainder, back;
        const adit_u256 quotient = adit_u256_divide(a, b, &remainder);
        assert_true(adit_u256_compare(remainder, b) < 0);
        assert_true(adit_u256_multiply(&back, quotient, b) &&
                    adit_u256_add(&back, back, remainder));
        assert_memory_equal(&back, &a, sizeof a);
    }
}

static void overflow_is_reported(void **state)
{
    (void)state;
    const adit_u256 one = number("1"), half = adit_u256_shift_left(one, 128);
    adit_u256 result;
    assert_false(adit_u256_add(&result, number(LARGEST), one));
    assert_false(adit_u256_subtract(&result, one, half));
    assert_false(adit_u256_multiply(&result, half, half));
    assert_int_equal(adit_u256_bits(adit_u256_shift_left(one, 256)), 0);
    assert_decimal(adit_u256_from_double(1e300), LARGEST);
    assert_decimal(adit_u256_from_double(-5), "0");
    assert_decimal(adit_u256_from_double(0x1.8p70), "1770887431076116955136");
}

static void hex_has_exactly_the_length_asked_for(void **state)
{
    (void)state;
    uint8_t bytes[2];
    char text[5];
    assert_true(adit_hex_decode(bytes, 2, "0aFf"));
    assert_string_equal(adit_hex_encode(text, bytes, 2), "0aff");
    assert_false(adit_hex_decode(bytes, 2, "0af"));
    assert_false(adit_hex_decode(bytes, 2, "0aff0"));
    assert_false(adit_hex_decode(bytes, 2, "0x0a"));
}

static void cleaned_text_is_one_inert_line(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"plain \xc2\xb0 \xf0\x9f\x92\x8e", "plain \xc2\xb0 \xf0\x9f\x92\x8e"},
        {"a\033[2J\r\n\tb\x7f", "a?[2J???b?"},
        {"\xc2\x9bK \x9bK", "?K ?K"},                    /* the one-byte escape, encoded and raw */
        {"\xc0\x9b \xed\xa0\x80 \xe2\x82", "?? ??? ??"}, /* overlong, a surrogate, cut short */
        {"\xf4\x90\x80\x80 \xf8\x88\x80\x80\x80", "???? ?????"}, /* beyond Unicode */
        {"\xc2\xb0\xc2\xb0\xc2\xb0\x9b", "\xc2\xb0\xc2\xb0\xc2\xb0?"},
        {"x\xe2\x80\xaey\xe2\x80\xacz", "x?y?z"}, /* a direction override */
    };
    char text[32];
    for (size_t i = 0; i < ADIT_COUNT(cases); i++)
        assert_string_equal(adit_text_clean(text, sizeof text, cases[i][0]), cases[i][1]);
    assert_string_equal(adit_text_clean(text, 4, "ab\xc2\xb0"), "ab");
}

static void rates_take_decimal_prefixes(void **state)
{
    (void)state;
    assert_string_equal(adit_si(421.24e6, "H/s").text, "421.2 MH/s");
    assert_string_equal(adit_si(999.99e6, "H/s").text, "1.000 GH/s");
    assert_string_equal(adit_si(12, "").text, "12.00");
    assert_string_equal(adit_si(1e77, "").text, "1e+59 E");
}

static void an_error_can_quote_itself(void **state)
{
    (void)state;
    adit_error err;
    adit_error_set(&err, ADIT_E_DEVICE, "inner");
    assert_false(adit_fail(&err, err.code, "outer: %s", err.message));
    assert_string_equal(err.message, "outer: inner");
    assert_int_equal(adit_exit_status(err.code), 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_parse_up_to_256_bits_and_no_further),
        cmocka_unit_test(division_inverts_multiplication),
        cmocka_unit_test(overflow_is_reported),
        cmocka_unit_test(hex_has_exactly_the_length_asked_for),
        cmocka_unit_test(cleaned_text_is_one_inert_line),
        cmocka_unit_test(rates_take_decimal_prefixes),
        cmocka_unit_test(an_error_can_quote_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
