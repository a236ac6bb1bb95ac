/* The kernels that `adit check` runs for Ergo. */
#include "coins/ergo/coin.h"
#include "coins/ergo/flags.h"
#include "coins/ergo/search/autolykos.h"
#include "coins/ergo/search/layout.h"

/* Finds a limit on the table that makes Autolykos search in the given way. A packed table is cut
 * until its kernel has rows to compute as well. */
static bool find_limit(uint64_t *limit, const adit_device_info *info, adit_strategy strategy)
{
    const uint64_t whole = UINT64_C(32) * ADIT_AUTOLYKOS_CHECK_ROWS;
    for (uint64_t share = 256; share > 0; share--) {
        *limit = whole * share / 256;
        const adit_table_room room = {*limit, info->largest_buffer, !info->is_host};
        const adit_layout layout = adit_layout_plan(ADIT_AUTOLYKOS_CHECK_ROWS, room);
        if (layout.strategy == strategy &&
            (strategy != ADIT_STRATEGY_PACKED || layout.max_missing > 0))
            return true;
    }
    return false;
}

/* Autolykos has a kernel for each answer to how much of its table fits, and on CUDA one more for
 * sharing the card. */
static bool run_ways(adit_hashes_test *h, adit_device *dev, const char *kernel, bool split,
                     adit_error *err)
{
    static const struct {
        adit_strategy strategy;
        const char *table[2];
    } ways[] = {
        {ADIT_STRATEGY_WHOLE, {"whole", "whole and split"}},
        {ADIT_STRATEGY_SIFT, {"partial", "partial and split"}},
        {ADIT_STRATEGY_PACKED, {"packed", "packed and split"}},
        {ADIT_STRATEGY_BARE, {"none", NULL}},
    };
    for (size_t i = 0; i < ADIT_COUNT(ways); i++) {
        uint64_t limit;
        if (ways[i].table[split] &&
            find_limit(&limit, adit_device_describe(dev), ways[i].strategy) &&
            !adit_hashes_run(
                h, dev, &adit_autolykos2,
                &(adit_search_options){.kernel = kernel, .flags = ADIT_ERGO_LIMITED(limit)},
                ways[i].table[split], err))
            return false;
    }
    const adit_search_options shared = {.kernel = kernel, .leave_room = true};
    return adit_device_describe(dev)->capability == 0 ||
           adit_hashes_run(h, dev, &adit_autolykos2, &shared, "whole, for two coins", err);
}

/* Where a driver bounds the size of a buffer, a real table lies in several, and other kernels read
 * it. The small table of a check gets there on the same device opened with a lower bound. */
static bool run_split(adit_hashes_test *h, adit_device_info info, const char *kernel,
                      adit_error *err)
{
    if (!info.is_gpu || info.largest_buffer >= info.memory)
        return true;
    info.largest_buffer = UINT64_C(32) * ADIT_AUTOLYKOS_CHECK_ROWS * 2 / 3;
    adit_device *dev = adit_device_open(&info, err);
    const bool ok = dev && run_ways(h, dev, kernel, true, err);
    adit_device_close(dev);
    return ok;
}

bool adit_ergo_check_kernel(adit_hashes_test *test, adit_device *dev, const char *kernel,
                            adit_error *err)
{
    return run_ways(test, dev, kernel, false, err) &&
           run_split(test, *adit_device_describe(dev), kernel, err);
}
