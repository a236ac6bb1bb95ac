#include "support.h"

#include <stdlib.h>
#include <string.h>

#include "coins/neptune/node/restamp.h"
#include "coins/neptune/node/rpc.h"

static const uint64_t parent_ms = 1798000000000, own_ms = 1798000700000, day_ms = 86400000;

static adit_neptune_header sample_parent(void)
{
    return (adit_neptune_header){.height = 55999,
                                 .timestamp = parent_ms,
                                 .difficulty = adit_u256_from_u64(1234567890123456),
                                 .cumulative_work = adit_u256_from_u64(UINT64_MAX)};
}

static void fill_sample(adit_neptune_template *template)
{
    const adit_neptune_header parent = sample_parent();
    memset(template, 0, sizeof *template);
    template->header.height = parent.height + 1;
    template->latest_ms = own_ms + day_ms;
    adit_neptune_restamp(&template->header, &parent, own_ms);
    adit_neptune_header_paths(&template->stamp.paths, &template->header);
    assert_true(adit_digest_threshold(&template->stamp.threshold, template->header.difficulty));
}

static void restamping_needs_every_formula_to_hold(void **state)
{
    (void)state;
    static const char *const names[] = {"height", "difficulty is", "cumulative work",
                                        "paths",  "threshold",     "announcements"};
    const adit_neptune_header parent = sample_parent();
    adit_neptune_template template;
    adit_error err;
    fill_sample(&template);
    assert_true(adit_neptune_restamp_check(&template, &parent, &err));
    for (size_t i = 0; i < ADIT_COUNT(names); i++) {
        fill_sample(&template);
        template.header.height += i == 0;
        template.header.difficulty.limb[0] += i == 1;
        template.header.cumulative_work.limb[2] += i == 2;
        template.stamp.paths.pow[2].word[4] ^= i == 3;
        template.stamp.threshold.word[0] ^= i == 4;
        template.latest_ms *= i != 5;
        assert_false(adit_neptune_restamp_check(&template, &parent, &err));
        assert_non_null(strstr(err.message, names[i]));
    }
}

static void stamps_stay_in_the_valid_range(void **state)
{
    (void)state;
    const uint64_t span = ADIT_NEPTUNE_MAX_STAMPS - 1;
    const struct {
        uint64_t own, latest, now, last; /* 0: none is safe */
        char network;
    } cases[] = {
        {own_ms, own_ms + day_ms, own_ms + 5000, own_ms + 5000, 'm'},
        {own_ms, own_ms + day_ms, own_ms, own_ms + span, 'm'},
        {own_ms, own_ms + day_ms, own_ms - 20000, own_ms + span, 'm'},
        {own_ms, own_ms + day_ms, own_ms - 50000, 0, 'm'},
        {own_ms, own_ms + day_ms, own_ms + 4 * day_ms, own_ms + day_ms, 'm'},
        {own_ms, own_ms + span, own_ms + 5000, own_ms + span, 'm'},
        {own_ms, own_ms + span - 1, own_ms + 5000, 0, 'm'},
        {own_ms, 0, own_ms + 5000, 0, 'm'},
        {parent_ms + 1, own_ms, parent_ms + 50000, parent_ms + 60000 + span, 't'},
        {parent_ms + 1, own_ms, parent_ms + 1, parent_ms + 100 + span, 'z'},
        {own_ms, own_ms + day_ms, own_ms + day_ms, parent_ms + 1175999, 'z'},
    };
    const adit_neptune_header parent = sample_parent();
    for (size_t i = 0; i < ADIT_COUNT(cases); i++) {
        adit_neptune_template template;
        fill_sample(&template);
        template.header.timestamp = cases[i].own;
        template.latest_ms = cases[i].latest;
        const adit_neptune_stamping got =
            adit_neptune_choose_stamps(&template, &parent, cases[i].network, cases[i].now);
        assert_int_equal(got.count, cases[i].last ? ADIT_NEPTUNE_MAX_STAMPS : 0);
        if (got.count)
            assert_int_equal(got.first_ms + span, cases[i].last);
    }
}

static void assert_question_fails(const json_t *json, const char *words)
{
    char *text = json_dumps(json, 0);
    adit_neptune_question question;
    adit_error err;
    assert_false(adit_neptune_read_question(&question, text, strlen(text), &err));
    free(text);
    assert_int_equal(err.code, ADIT_E_INPUT);
    if (!strstr(err.message, words))
        fail_msg("no \"%s\" in: %s", words, err.message);
}

static void pow_survives_json_and_faults_are_named(void **state)
{
    (void)state;
    adit_neptune_pow pow, back;
    for (size_t i = 0; i < ADIT_NEPTUNE_POW_WORDS; i++)
        pow.word[i] = i;
    char text[ADIT_NEPTUNE_POW_JSON_SIZE];
    json_t *json = json_loads(adit_neptune_write_pow(text, &pow, &adit_neptune_rpc_form), 0, NULL);
    adit_error err;
    assert_true(adit_neptune_read_pow(&back, json, &adit_neptune_rpc_form, &err));
    assert_memory_equal(back.word, pow.word, sizeof pow.word);
    json_t *path_b = json_object_get(json, "pathB");
    assert_memory_equal(json_string_value(json_array_get(path_b, 0)), "050000", 6);

    json_t *question = json_pack("{so}", "pow", json);
    assert_question_fails(question, "\"pow_mast_paths\" is missing");
    char above_p[ADIT_DIGEST_HEX_SIZE] = "";
    memset(above_p, 'f', sizeof above_p - 1);
    json_array_set_new(path_b, 7, json_string(above_p));
    assert_question_fails(question, "\"pow.pathB[7]\" must be five little-endian words");
    json_array_remove(path_b, 7);
    assert_question_fails(question, "\"pow.pathB\" must hold 29 digests, not 28");
    json_object_set_new(json, "root", json_string("00"));
    assert_question_fails(question, "\"pow.root\" must be a string of 80 hex digits");
    json_decref(question);
}

static adit_json_span example(const json_t *answers)
{
    const json_t *text = json_object_get(answers, "template");
    adit_json_span root;
    adit_error err;
    assert_true(adit_json_scan(&root, json_string_value(text), json_string_length(text), &err));
    return root;
}

static json_t *load(adit_json_span value)
{
    adit_error err;
    json_t *json = adit_json_load(value.text, value.length, &err);
    assert_non_null(json);
    return json;
}

static void a_known_solution_is_sent_in_its_own_block(void **state)
{
    (void)state;
    json_t *answers = load_answers("neptune");
    const adit_json_span both = example(answers);
    adit_error err;
    const adit_neptune_template *template = adit_neptune_template_read(
        adit_json_member(both, "block"), adit_json_member(both, "metadata"), &adit_neptune_rpc_form,
        &err);
    assert_non_null(template);
    assert_string_equal(template->unknown, "");

    json_t *block = load(adit_json_member(both, "block"));
    json_t *header = json_object_get(json_object_get(block, "kernel"), "header");
    json_t *pow = json_object_get(header, "pow");
    assert_int_equal(json_object_update(pow, json_object_get(answers, "solution")), 0);
    json_t *expected = json_pack("[oO]", block, pow);
    adit_neptune_guess guess = {.stamp = 0};
    assert_true(adit_neptune_read_pow(&guess.pow, pow, &adit_neptune_rpc_form, &err));
    assert_memory_equal(guess.pow.word + 284, template->pow.word + 284, 7 * sizeof(uint64_t));
    assert_true(adit_digest_compare(adit_neptune_block_hash(&guess.pow, &template->stamp.paths),
                                    template->stamp.threshold) <= 0);
    adit_neptune_solved *solved =
        adit_neptune_solve(template, &template->header, &guess.pow, guess.hash, &err);
    json_t *sent = json_pack("[oo]", load(solved->block), load(solved->pow));
    assert_true(json_equal(sent, expected));

    json_decref(sent);
    adit_neptune_solved_release(solved, false);
    json_decref(expected);
    adit_neptune_template_release(template);
    json_decref(answers);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(restamping_needs_every_formula_to_hold),
        cmocka_unit_test(stamps_stay_in_the_valid_range),
        cmocka_unit_test(pow_survives_json_and_faults_are_named),
        cmocka_unit_test(a_known_solution_is_sent_in_its_own_block),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
