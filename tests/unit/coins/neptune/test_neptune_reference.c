/* The plain reference, against the answers that Neptune's own sources publish. */
#include "support.h"

#include <math.h>
#include <string.h>

#include "adit/neptune.h"
#include "coins/neptune/search/field.h"
#include "coins/neptune/search/tip5.h"
#include "coins/neptune/search/work.h"
#include "digest_text.h"
#include "searching.h"

#define P ADIT_FIELD_P
#define GENESIS_HASH                                                                               \
    "7962e48729acd97e08efa77b5b28d49f2dc0e5609a4f1f1affca5b4549c78e520462a7f955371386"

static adit_digest digest(const char *text)
{
    adit_digest parsed = {0};
    assert_true(parse_digest(&parsed, text));
    return parsed;
}

static void assert_digest(adit_digest actual, const char *expected)
{
    char text[ADIT_DIGEST_HEX_SIZE];
    assert_string_equal(adit_digest_to_hex(text, actual), expected);
}

static void field_agrees_with_long_division(void **state)
{
    (void)state;
    uint64_t words[40] = {0,     1, UINT32_MAX, UINT64_C(1) << 32, UINT64_C(1) << 48,
                          P - 1, P, P + 1,      UINT64_MAX};
    for (uint64_t i = 9, seed = 1; i < ADIT_COUNT(words); i++)
        words[i] = next_random(&seed);
    for (const uint64_t *a = words; a < words + ADIT_COUNT(words); a++) {
        for (const uint64_t *b = words; b < words + ADIT_COUNT(words); b++) {
            assert_int_equal(adit_field_multiply(*a, *b), (adit_u128)*a * *b % P);
            assert_int_equal(adit_field_add(*a, *b), ((adit_u128)*a + *b) % P);
            assert_int_equal(adit_field_add(adit_field_subtract(*a, *b), *b), *a % P);
        }
        assert_int_equal(adit_field_to_montgomery(*a), ((adit_u128)*a << 64) % P);
        assert_int_equal(adit_field_from_montgomery(adit_field_to_montgomery(*a)), *a % P);
        assert_int_equal(adit_field_power(adit_field_seventh_root(*a), 7), *a % P);
    }
}

/* twenty-first's hash10_test_vectors_snapshot. */
static void pairs_chain_to_upstreams_answer(void **state)
{
    (void)state;
    uint64_t words[TIP5_RATE] = {0};
    adit_digest halves[2], hash;
    for (size_t i = 0; i < 7; i++) {
        memcpy(halves, words, sizeof halves);
        hash = adit_tip5_hash_pair(halves[0], halves[1]);
        if (i < 6)
            memcpy(words + i, hash.word, sizeof hash.word);
    }
    assert_digest(
        hash, "109cc2fe453bd9962f754b96d8f5b919b60af030940a275f5540da195fef65ee651c1b6fa19b2c6a");
}

/* twenty-first's hash_varlen_test_vectors. */
static void messages_of_every_length_sum_to_upstreams_answer(void **state)
{
    (void)state;
    uint64_t message[20] = {0};
    adit_digest sum = {0};
    for (size_t length = 0; length < ADIT_COUNT(message); length++) {
        const adit_digest hash = adit_tip5_hash_varlen(message, length);
        for (size_t i = 0; i < ADIT_DIGEST_WORDS; i++)
            sum.word[i] = adit_field_add(sum.word[i], hash.word[i]);
        message[length] = length;
    }
    assert_digest(
        sum, "efbafa86622a9c69652f8a1c4ffd734f021ad23a0a8085412a877de0f9170b18ea4ff69b6fff9a03");
}

static void genesis(adit_neptune_pow *pow, adit_neptune_paths *paths)
{
    *pow = (adit_neptune_pow){0};
    pow->root =
        digest("3e1fa84f975cb64968da3ac8ae872f6f63d24e281cf16a23104d64e36a5b96c50a814b4d592b5a0f");
    pow->nonce =
        digest("000000000000000009c846caeffc0000c3e8198a52973fda4d0088380fa1a1f30000000000000000");
    const adit_neptune_header header = {
        .timestamp = 1754420400000,
        .difficulty = adit_u256_from_u64(100000000),
        .receiver_digest = digest(
            "6f7420706d75725465462072756f54206552206c6172656452202c65767265735520676e69706d61"),
        .lock_script_hash = digest(
            "757373657250207061706d614320657250206e6f206e67690000006c6c65776f000000004a53570a"),
    };
    adit_neptune_header_paths(paths, &header);
    paths->header[0] =
        digest("b9e37bbfc28f84719968a0efc51613e16843f90cd40add7430e5e9aa276205cca7984d0d6ac6d971");
    paths->header[1] =
        digest("5ca2179fc993c0f09d4f5913ea16b965f75e603483beb3f84288442216ecd6ab64551950580cdee9");
    paths->kernel[0] =
        digest("49390b5279de3843c90d85289b12a2e65004866a98d03cfdbca7eb0c91bafd6962c094958c115b7e");
}

static void mainnets_genesis_has_its_hash(void **state)
{
    (void)state;
    adit_neptune_pow pow;
    adit_neptune_paths paths;
    genesis(&pow, &paths);
    assert_digest(adit_neptune_block_hash(&pow, &paths), GENESIS_HASH);
}

static uint8_t *put_digests(uint8_t *bytes, const adit_digest *digests, size_t count)
{
    for (size_t i = 0; i < count; i++, bytes += ADIT_DIGEST_BYTES)
        adit_digest_to_bytes(bytes, digests[i]);
    return bytes;
}

static void the_library_gives_the_same_hash_and_refuses_bad_words(void **state)
{
    (void)state;
    adit_neptune_pow pow;
    adit_neptune_paths paths;
    genesis(&pow, &paths);
    pow.path_a[1].word[2] = 3;
    pow.path_b[4].word[0] = 5;
    uint8_t pow_bytes[2400], path_bytes[240], hash[40], expected[40];
    uint8_t *at = put_digests(pow_bytes, &pow.root, 1);
    at = put_digests(at, pow.path_a, ADIT_NEPTUNE_PATH_LENGTH);
    put_digests(put_digests(at, pow.path_b, ADIT_NEPTUNE_PATH_LENGTH), &pow.nonce, 1);
    put_digests(put_digests(put_digests(path_bytes, paths.pow, 3), paths.header, 2), paths.kernel,
                1);

    adit_digest threshold = adit_neptune_block_hash(&pow, &paths);
    adit_digest_to_bytes(expected, threshold);
    assert_true(adit_neptune_hash(hash, pow_bytes, path_bytes));
    assert_memory_equal(hash, expected, sizeof hash);
    assert_true(adit_neptune_verify(pow_bytes, path_bytes, expected));
    threshold.word[0]--;
    adit_digest_to_bytes(expected, threshold);
    assert_false(adit_neptune_verify(pow_bytes, path_bytes, expected));
    memset(expected, 0xff, sizeof expected);
    assert_false(adit_neptune_verify(pow_bytes, path_bytes, expected));

    memset(path_bytes + 232, 0xff, 8);
    assert_false(adit_neptune_hash(expected, pow_bytes, path_bytes));
    memset(path_bytes + 232, 0, 8);
    memset(pow_bytes + 2392, 0xff, 8);
    assert_false(adit_neptune_hash(expected, pow_bytes, path_bytes));
    assert_int_equal(expected[0], 0xff);
}

static void digest_text_is_strict(void **state)
{
    (void)state;
    adit_digest parsed;
    char text[ADIT_DIGEST_HEX_SIZE];
    adit_digest_to_hex(text, (adit_digest){{0x0102, 0, 0, 0, P - 1}});
    assert_memory_equal(text, "020100", 6);
    assert_string_equal(text + 64, "00000000ffffffff");
    assert_true(parse_digest(&parsed, text));
    assert_false(parse_digest(&parsed, text + 2));
    assert_false(parse_digest(&parsed, GENESIS_HASH "00"));
    text[65] = '1'; /* the last word is now p */
    assert_false(parse_digest(&parsed, text));
}

static void the_last_word_is_the_most_significant(void **state)
{
    (void)state;
    const adit_digest low = {{P - 1, P - 1, P - 1, P - 1, 0}}, high = {{0, 0, 0, 0, 1}};
    assert_true(adit_digest_compare(low, high) < 0);
    assert_true(adit_digest_compare(high, low) > 0);
    assert_int_equal(adit_digest_compare(low, low), 0);
}

static void thresholds_divide_the_range(void **state)
{
    (void)state;
    adit_digest threshold;
    const adit_u256 one = adit_u256_from_u64(1);
    assert_true(adit_digest_threshold(&threshold, adit_u256_from_u64(2)));
    for (size_t i = 0; i < ADIT_DIGEST_WORDS; i++)
        assert_int_equal(threshold.word[i], (P - 1) / 2);
    assert_true(adit_digest_threshold(&threshold, adit_u256_from_u64(P)));
    assert_int_equal(adit_digest_compare(threshold, (adit_digest){{P - 1, P - 1, P - 1, P - 1, 0}}),
                     0);
    assert_true(adit_digest_threshold(&threshold, adit_u256_shift_left(one, 159)));
    assert_true(fabs(adit_digest_difficulty(threshold) / 0x1p159 - 1) < 1e-12);
    assert_false(adit_digest_threshold(&threshold, adit_u256_shift_left(one, 160)));
    assert_false(adit_digest_threshold(&threshold, (adit_u256){0}));
}

static uint64_t difficulty_after(uint64_t parent_difficulty, uint64_t ms)
{
    const adit_neptune_header parent = {.timestamp = 1000,
                                        .difficulty = adit_u256_from_u64(parent_difficulty)};
    return (uint64_t)adit_u256_to_double(adit_neptune_next_difficulty(&parent, 1000 + ms));
}

static void difficulty_follows_the_clock_within_its_limits(void **state)
{
    (void)state;
    const uint64_t unit = UINT64_C(1) << 32;
    assert_int_equal(difficulty_after(unit, 588000), unit);
    assert_int_equal(difficulty_after(unit, 587999), unit + 456); /* 7304 / 16 is 456.5 */
    assert_int_equal(difficulty_after(unit, 588001), unit - 457);
    assert_int_equal(difficulty_after(unit, UINT64_C(1) << 62), unit / 4 * 3);
    assert_int_equal(difficulty_after(6001, 1000000), ADIT_NEPTUNE_MIN_DIFFICULTY);

    const adit_neptune_header parent = {.difficulty = {{0, 0, 0, 0, UINT32_MAX}}};
    assert_int_equal(adit_u256_bits(adit_neptune_next_difficulty(&parent, 60000)), 160);
}

static void a_guess_changes_one_word_and_is_judged_by_its_whole_hash(void **state)
{
    (void)state;
    adit_error err;
    adit_job *sample = adit_neptune_sample_job(1, 2, 3, 4, &err);
    adit_neptune_work *work = sample->work;
    adit_neptune_guess guess, sibling;
    adit_neptune_resolve(&guess, sample, 4002);
    adit_neptune_resolve(&sibling, sample, 4003);
    assert_int_equal(guess.stamp, 2);
    assert_memory_equal(&guess.pow, &sibling.pow, sizeof guess.pow);
    assert_int_not_equal(guess.hash.word[0], sibling.hash.word[0]);
    for (size_t i = 0; i < ADIT_NEPTUNE_POW_WORDS; i++)
        assert_int_equal(guess.pow.word[i] != work->pow.word[i], i == 295);

    static const struct {
        size_t lowered_word;
        uint64_t by;
        adit_judgement judgement;
    } cases[] = {{0, 0, ADIT_SOLUTION}, {0, 1, ADIT_NEAR_MISS}, {4, 1, ADIT_WRONG}};
    for (size_t i = 0; i < ADIT_COUNT(cases); i++) {
        work->stamps[2].threshold = guess.hash;
        work->stamps[2].threshold.word[cases[i].lowered_word] -= cases[i].by;
        adit_job *job = adit_neptune_job(&work->pow, work->stamps, 4, 1, &err);
        assert_int_equal(adit_neptune.judge(job, 4002), cases[i].judgement);
        assert_int_equal(job->space, sample->space);
        adit_job_release(job);
    }
    adit_job_release(sample);
}

static void a_job_takes_stamps_of_one_proposal(void **state)
{
    (void)state;
    adit_error err;
    adit_job *sample = adit_neptune_sample_job(1, 2, 3, 4, &err);
    adit_neptune_work *work = sample->work;
    work->stamps[3].paths.pow[2].word[0] ^= 1;
    adit_job *job = adit_neptune_job(&work->pow, work->stamps, 4, 1, &err);
    assert_ok(job, &err);
    assert_int_not_equal(job->space, sample->space);
    adit_job_release(job);

    work->stamps[3].paths.kernel[0].word[0] ^= 1;
    assert_null(adit_neptune_job(&work->pow, work->stamps, 4, 1, &err));
    assert_null(adit_neptune_job(&work->pow, work->stamps, 0, 1, &err));
    assert_null(adit_neptune_sample_job(1, 2, 3, ADIT_NEPTUNE_MAX_STAMPS + 1, &err));
    assert_int_equal(err.code, ADIT_E_INPUT);
    adit_job_release(sample);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(field_agrees_with_long_division),
        cmocka_unit_test(pairs_chain_to_upstreams_answer),
        cmocka_unit_test(messages_of_every_length_sum_to_upstreams_answer),
        cmocka_unit_test(mainnets_genesis_has_its_hash),
        cmocka_unit_test(the_library_gives_the_same_hash_and_refuses_bad_words),
        cmocka_unit_test(digest_text_is_strict),
        cmocka_unit_test(the_last_word_is_the_most_significant),
        cmocka_unit_test(thresholds_divide_the_range),
        cmocka_unit_test(difficulty_follows_the_clock_within_its_limits),
        cmocka_unit_test(a_guess_changes_one_word_and_is_judged_by_its_whole_hash),
        cmocka_unit_test(a_job_takes_stamps_of_one_proposal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
