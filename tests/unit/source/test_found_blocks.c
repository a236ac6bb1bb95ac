#include "support.h"

#include "source/found_blocks.h"

static void add(adit_found_blocks *blocks, uint64_t height)
{
    adit_found_add(blocks, &(adit_found_block){.height = height, .id = "ours"});
}

static void see(adit_found_blocks *blocks, uint64_t height, const char *id, uint64_t tip)
{
    adit_found_see(blocks, &(adit_chain_sighting){height, id, tip, blocks->tips});
}

static void assert_fates(const adit_found_blocks *blocks, size_t followed, uint64_t confirmed,
                         uint64_t orphaned)
{
    assert_int_equal(blocks->count, followed);
    assert_int_equal(blocks->totals[ADIT_BLOCK_CONFIRMED], confirmed);
    assert_int_equal(blocks->totals[ADIT_BLOCK_ORPHANED], orphaned);
}

static void six_blocks_on_top_confirm_ours(void **state)
{
    (void)state;
    adit_found_blocks blocks = {.node = "node"};
    add(&blocks, 100);
    add(&blocks, 101);
    see(&blocks, 100, "ours", 105);
    assert_fates(&blocks, 2, 0, 0);
    see(&blocks, 100, "ours", 106);
    assert_fates(&blocks, 1, 1, 0);
    assert_int_equal(blocks.followed[0].height, 101);
}

static void a_rival_orphans_ours_only_with_a_block_on_top(void **state)
{
    (void)state;
    adit_found_blocks blocks = {.node = "node"};
    add(&blocks, 100);
    see(&blocks, 100, NULL, 99);
    see(&blocks, 100, "rival", 100);
    see(&blocks, 100, "ours", 101);
    assert_fates(&blocks, 1, 0, 0);
    see(&blocks, 100, "rival", 102);
    assert_fates(&blocks, 0, 0, 1);
}

static void a_block_is_due_once_for_each_tip_and_once_when_overdue(void **state)
{
    (void)state;
    adit_found_blocks blocks = {.node = "node"};
    add(&blocks, 100);
    assert_non_null(adit_found_due(&blocks));
    see(&blocks, 100, NULL, 99);
    assert_null(adit_found_due(&blocks));
    blocks.tips++;
    assert_non_null(adit_found_due(&blocks));
    see(&blocks, 100, NULL, 99);
    blocks.followed[0].since -= 61;
    assert_non_null(adit_found_due(&blocks));
    see(&blocks, 100, NULL, 99);
    assert_null(adit_found_due(&blocks));
    assert_fates(&blocks, 1, 0, 0);
}

static void a_full_list_lets_the_oldest_go(void **state)
{
    (void)state;
    adit_found_blocks blocks = {.node = "node"};
    for (uint64_t height = 0; height <= ADIT_MAX_FOLLOWED; height++)
        add(&blocks, height);
    assert_fates(&blocks, ADIT_MAX_FOLLOWED, 0, 0);
    assert_int_equal(blocks.totals[ADIT_BLOCK_FOUND], ADIT_MAX_FOLLOWED + 1);
    assert_int_equal(blocks.followed[0].height, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(six_blocks_on_top_confirm_ours),
        cmocka_unit_test(a_rival_orphans_ours_only_with_a_block_on_top),
        cmocka_unit_test(a_block_is_due_once_for_each_tip_and_once_when_overdue),
        cmocka_unit_test(a_full_list_lets_the_oldest_go),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
