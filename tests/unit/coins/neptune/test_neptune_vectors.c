/* The reference against the known answers in tests/fixtures. */
#include "support.h"

#include <stdlib.h>
#include <string.h>

#include "base/util.h"
#include "coins/neptune/search/block.h"
#include "coins/neptune/search/field.h"
#include "coins/neptune/search/tip5.h"
#include "digest_text.h"

static adit_digest digest_of(const json_t *text)
{
    adit_digest digest = {0};
    assert_true(json_is_string(text) && parse_digest(&digest, json_string_value(text)));
    return digest;
}

static adit_digest digest_at(const json_t *object, const char *key)
{
    return digest_of(json_object_get(object, key));
}

/* A list leaves out its leading zero digests. */
static void digests_at(adit_digest *digests, size_t count, const json_t *object, const char *key)
{
    const json_t *list = json_object_get(object, key);
    assert_in_range(json_array_size(list), 0, count);
    const size_t zeros = count - json_array_size(list);
    for (size_t i = 0; i < count; i++)
        digests[i] = i < zeros ? (adit_digest){0} : digest_of(json_array_get(list, i - zeros));
}

static size_t words_at(uint64_t *words, size_t room, const json_t *object, const char *key)
{
    const json_t *array = json_object_get(object, key);
    assert_in_range(json_array_size(array), 0, room);
    for (size_t i = 0; i < json_array_size(array); i++)
        words[i] = strtoull(json_string_value(json_array_get(array, i)), NULL, 16);
    return json_array_size(array);
}

static adit_u256 decimal_at(const json_t *object, const char *key)
{
    adit_u256 number = {0};
    const json_t *text = json_object_get(object, key);
    assert_true(adit_u256_parse(&number, json_string_value(text), json_string_length(text)));
    return number;
}

static uint64_t integer_at(const json_t *object, const char *key)
{
    return (uint64_t)json_integer_value(json_object_get(object, key));
}

static adit_neptune_header header_of(const json_t *json)
{
    const json_t *receiver = json_object_get(json, "guesserReceiverData");
    return (adit_neptune_header){
        .version = integer_at(json, "version"),
        .height = integer_at(json, "height"),
        .timestamp = integer_at(json, "timestamp"),
        .prev_block = digest_at(json, "prevBlockDigest"),
        .cumulative_work = decimal_at(json, "cumulativeProofOfWork"),
        .difficulty = decimal_at(json, "difficulty"),
        .receiver_digest = digest_at(receiver, "receiverDigest"),
        .lock_script_hash = digest_at(receiver, "lockScriptHash"),
    };
}

static void assert_digest_at(adit_digest actual, const json_t *object, const char *key)
{
    assert_int_equal(adit_digest_compare(actual, digest_at(object, key)), 0);
}

static void check_permutation(const json_t *vector)
{
    uint64_t state[TIP5_LANES] = {0}, expected[TIP5_LANES] = {0};
    words_at(state, TIP5_LANES, vector, "input");
    for (size_t i = 0; i < TIP5_LANES; i++)
        state[i] = adit_field_to_montgomery(state[i]);
    adit_tip5_permute(state);
    const size_t known = words_at(expected, TIP5_LANES, vector, "output");
    assert_true(known >= ADIT_DIGEST_WORDS);
    for (size_t i = 0; i < known; i++)
        assert_int_equal(state[i], adit_field_to_montgomery(expected[i]));
}

static void check_pair(const json_t *vector)
{
    uint64_t words[TIP5_RATE] = {0};
    adit_digest halves[2];
    words_at(words, TIP5_RATE, vector, "input");
    memcpy(halves, words, sizeof halves);
    assert_digest_at(adit_tip5_hash_pair(halves[0], halves[1]), vector, "digest");
}

static void check_message(const json_t *vector)
{
    uint64_t words[64] = {0};
    const size_t count = words_at(words, ADIT_COUNT(words), vector, "input");
    assert_digest_at(adit_tip5_hash_varlen(words, count), vector, "digest");
}

static void check_threshold(const json_t *vector)
{
    adit_digest threshold;
    assert_true(adit_digest_threshold(&threshold, decimal_at(vector, "difficulty")));
    assert_digest_at(threshold, vector, "threshold");
}

static void check_comparison(const json_t *vector)
{
    const int order =
        adit_digest_compare(digest_at(vector, "digest"), digest_at(vector, "threshold"));
    assert_int_equal(order <= 0, json_is_true(json_object_get(vector, "meets")));
}

static void check_difficulty(const json_t *vector)
{
    const adit_neptune_header parent = {.difficulty = decimal_at(vector, "parent")};
    const adit_u256 next = adit_neptune_next_difficulty(&parent, integer_at(vector, "delta_ms"));
    assert_int_equal(adit_u256_compare(next, decimal_at(vector, "difficulty")), 0);
}

/* Where the vector has a header, its paths are made anew; where it has the parent too, so are the
 * header's difficulty and cumulative work. */
static void check_block(const json_t *vector)
{
    const json_t *pow_json = json_object_get(vector, "pow");
    adit_neptune_pow pow = {.root = digest_at(pow_json, "root"),
                            .nonce = digest_at(pow_json, "nonce")};
    digests_at(pow.path_a, ADIT_COUNT(pow.path_a), pow_json, "pathA");
    digests_at(pow.path_b, ADIT_COUNT(pow.path_b), pow_json, "pathB");

    const json_t *paths_json = json_object_get(vector, "pow_mast_paths");
    adit_neptune_paths paths;
    digests_at(paths.pow, ADIT_COUNT(paths.pow), paths_json, "pow");
    digests_at(paths.header, ADIT_COUNT(paths.header), paths_json, "header");
    digests_at(paths.kernel, ADIT_COUNT(paths.kernel), paths_json, "kernel");
    assert_digest_at(adit_neptune_block_hash(&pow, &paths), vector, "block_hash");

    if (!json_object_get(vector, "header"))
        return;
    adit_neptune_header header = header_of(json_object_get(vector, "header"));
    const json_t *parent_json = json_object_get(vector, "parent_header");
    if (parent_json) {
        const adit_neptune_header parent = {
            .timestamp = integer_at(parent_json, "timestamp"),
            .cumulative_work = decimal_at(parent_json, "cumulativeProofOfWork"),
            .difficulty = decimal_at(parent_json, "difficulty"),
        };
        header.difficulty = header.cumulative_work = (adit_u256){0};
        adit_neptune_restamp(&header, &parent, header.timestamp);
    }
    memset(paths.pow, 0, sizeof paths.pow);
    adit_neptune_header_paths(&paths, &header);
    assert_digest_at(adit_neptune_block_hash(&pow, &paths), vector, "block_hash");
}

typedef struct section {
    const char *key;
    void (*check)(const json_t *vector);
} section;

static void run_section(void **state)
{
    const section *s = *state;
    json_t *vectors = load_answers("neptune");
    const json_t *list = json_object_get(vectors, s->key);
    assert_true(json_array_size(list) > 0);
    for (size_t i = 0; i < json_array_size(list); i++)
        s->check(json_array_get(list, i));
    json_decref(vectors);
}

int main(void)
{
    static section sections[] = {
        {"permutations", check_permutation},
        {"pairs", check_pair},
        {"messages", check_message},
        {"thresholds", check_threshold},
        {"comparisons", check_comparison},
        {"difficulties", check_difficulty},
        {"blocks", check_block},
    };
    struct CMUnitTest tests[ADIT_COUNT(sections)];
    for (size_t i = 0; i < ADIT_COUNT(sections); i++)
        tests[i] = (struct CMUnitTest){
            .name = sections[i].key, .test_func = run_section, .initial_state = &sections[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
