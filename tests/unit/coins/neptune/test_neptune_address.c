#include "support.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "coins/neptune/address.h"

enum {
    SIZE = 4096
};

/* Made up, with sound checksums. */
static const char *const keys[] = {"nsymkm1gys8lu7cdxlpcmqu3wx5pppqcdmpwulwkwwajp6x4892aa",
                                   "nsymkt1tj84mvnjlez70e6thh9ux2ehlp7zne22wqvwekkakrqfcw",
                                   "nolgavkm13qcgdmr7hv6lk6kq4apwtt9szy9puq3038tkjy22sxd3vu",
                                   "nechvkr1s23ja5l78pnc46vsxsdmpwpefz2umwuwpe5mrngdqa9fqs"};

/* An address whose payload is all zeros. */
static char *zeros(char text[SIZE], const char *prefix, size_t count, const char *end)
{
    char *at = stpcpy(text, prefix);
    memset(at, 'q', count);
    stpcpy(at + count, end);
    return text;
}

static char *usual(char text[SIZE])
{
    return zeros(text, "nolgam1", 3469, "z3vd4p");
}

static void assert_refused(const char *login, bool unchecked, const char *words)
{
    adit_error err;
    assert_false(adit_neptune_address_check(login, unchecked, &err));
    assert_int_equal(err.code, ADIT_E_INPUT);
    if (!strstr(err.message, words))
        fail_msg("no \"%s\" in: %s", words, err.message);
    assert_null(strstr(err.message, "qqqq"));
}

static void every_kind_of_address_passes(void **state)
{
    (void)state;
    char text[SIZE];
    adit_error err;
    assert_true(adit_neptune_address_check(zeros(text, "nechm1", 156, "rsaxkj"), false, &err));
    assert_true(adit_neptune_address_check(zeros(text, "nviewm1", 103, "s5pz4h"), false, &err));
    assert_true(adit_neptune_address_check(zeros(text, "nolgat1", 3469, "u3mddl"), false, &err));
    assert_int_equal(adit_neptune_address_network(text), 't');

    zeros(text, "nolgam1", 3469, "z3vd4p.rig1");
    assert_true(adit_neptune_address_check(text, false, &err));
    assert_int_equal(adit_neptune_address_length(text), 3482);
    for (char *at = text; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    assert_true(adit_neptune_address_check(text, false, &err));
    assert_int_equal(adit_neptune_address_network(text), 'm');
}

static void a_typo_is_caught_anywhere(void **state)
{
    (void)state;
    char text[SIZE];
    for (size_t at = 7; at < 3482; at += 193) {
        usual(text)[at] = 'x';
        assert_refused(text, false, "typo");
    }
    usual(text)[5] = 't';
    assert_refused(text, false, "typo");
    usual(text)[99] = 'b';
    assert_refused(text, false, "character 100 ");
    usual(text)[99] = '\n';
    assert_refused(text, true, "line breaks");
    usual(text)[99] = 'Q';
    assert_refused(text, false, "capital");
    usual(text)[2000] = '\0';
    assert_refused(text, false, "has 2000 characters, and one of its kind has 3482");
}

static void other_text_is_no_address(void **state)
{
    (void)state;
    assert_refused(NULL, false, "-u @FILE");
    assert_refused("", true, "-u @FILE");
    assert_refused("nolgam1qqqqqqqq...qqz3vd4p", true, "shortened");
    assert_refused("nolgam1qqqqqqqq\xe2\x80\xa6qqz3vd4p", false, "shortened");
    assert_refused("alice.rig1", false, "--no-address-check");
    assert_refused("twelve secret words", true, "not a Neptune address");
    assert_refused("a\",\"b", true, "not a Neptune address");
    assert_int_equal(adit_neptune_address_network("nolga"), 0);

    adit_error err;
    assert_true(adit_neptune_address_check("nfuturem1qqqq", true, &err));
}

static void assert_key(const char *text)
{
    if (!adit_neptune_holds_key(text))
        fail_msg("not taken for a key: %s", text);
}

static void a_key_is_recognised_after_any_one_slip(void **state)
{
    (void)state;
    char text[SIZE];
    for (size_t k = 0; k < ADIT_COUNT(keys); k++) {
        const char *key = keys[k];
        for (int at = 0; key[at + 1]; at++) {
            snprintf(text, SIZE, "%.*s%s", at, key, key + at + 1);
            assert_key(text);
            snprintf(text, SIZE, "%.*sX%s", at, key, key + at + 1);
            assert_key(text);
            snprintf(text, SIZE, "%.*sX%s", at, key, key + at);
            assert_key(text);
            snprintf(text, SIZE, "%.*s%c%c%s", at, key, key[at + 1], key[at], key + at + 2);
            assert_key(text);
            snprintf(text, SIZE, "%.*s %s", at, key, key + at);
            assert_key(text);
        }
    }
}

static void a_key_is_recognised_wherever_it_stands(void **state)
{
    (void)state;
    char text[2 * SIZE], address[SIZE];
    for (size_t k = 0; k < ADIT_COUNT(keys); k++) {
        snprintf(text, sizeof text, " solo:%s.rig1", keys[k]);
        assert_key(text);
        snprintf(text, sizeof text, "%s.%s", usual(address), keys[k]);
        assert_key(text);
        snprintf(text, sizeof text, "%s%s", usual(address), keys[k]);
        assert_key(text);
        snprintf(text, sizeof text, "%.12s...abc", keys[k]);
        assert_key(text);
        assert_key(strchr(keys[k], '1') + 1);
    }
}

static void ordinary_logins_are_not_keys(void **state)
{
    (void)state;
    char text[SIZE];
    assert_false(adit_neptune_holds_key(""));
    assert_false(adit_neptune_holds_key("nsymk.rig1"));
    assert_false(adit_neptune_holds_key("9fRAWhdxEsTcdb8PhGNrZfwqa65zfkuYHAMmkQLcic1gdLSV5vA.a"));
    assert_false(adit_neptune_holds_key(usual(text)));
    assert_false(adit_neptune_holds_key(zeros(text, "nolgam1", 3000, "typo")));
    assert_false(adit_neptune_holds_key(zeros(text, "nechm1", 150, "typo")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_address_passes),
        cmocka_unit_test(a_typo_is_caught_anywhere),
        cmocka_unit_test(other_text_is_no_address),
        cmocka_unit_test(a_key_is_recognised_after_any_one_slip),
        cmocka_unit_test(a_key_is_recognised_wherever_it_stands),
        cmocka_unit_test(ordinary_logins_are_not_keys),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
