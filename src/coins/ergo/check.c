/* The kernels that `adit check` runs for Ergo. */
#include <stdio.h>

#include "coins/ergo/coin.h"
#include "coins/ergo/flags.h"
#include "coins/ergo/search/autolykos.h"

#define ON_THE_ADDER "multiplier=off,build-multiplier=off"

static bool run_way(adit_hashes_test *h, adit_device *dev, const adit_search_options *options,
                    const char *table, bool split, adit_error *err)
{
    char name[64];
    snprintf(name, sizeof name, "%s%s", table, split ? " and split" : "");
    return adit_hashes_run(h, dev, &adit_autolykos2, options, name, err);
}

/* Autolykos has a kernel for each answer to how much of its table fits, and the tuner chooses among
 * forms of those. A device that lacks a form runs its nearest. */
static bool run_ways(adit_hashes_test *h, adit_device *dev, const char *kernel, bool split,
                     adit_error *err)
{
    const adit_device_info *info = adit_device_describe(dev);
    const bool sifts = !info->is_host;
    const adit_device_facts facts = adit_device_inspect(dev);
    const bool fetches = info->is_gpu && !facts.unified_memory;
    const bool has_compact = info->capability > 0;
    const struct {
        bool runs;
        unsigned percent; /* of the table's size */
        const char *tune, *table;
    } ways[] = {
        {true, 100, NULL, "whole"},
        {info->is_gpu, 100, "load=cs,reads=single,multiplier=on", "whole, read singly"},
        {has_compact, 100, "blake2b=compact", "whole, compact"},
        {has_compact, 100, "blake2b=compact,multiplier=on", "whole, compact, on the multiplier"},
        {sifts, 99, "strategy=drop", "partial"},
        {sifts, 85, "strategy=compute", "packed"},
        {facts.takes_ptx, 85, "strategy=compute," ON_THE_ADDER, "packed, on the adder"},
        {fetches, 97, "strategy=fetch", "partly in the host"},
        {fetches, 88, "strategy=pack-fetch", "packed, partly in the host"},
        {fetches && facts.takes_ptx, 88, "strategy=pack-fetch," ON_THE_ADDER,
         "packed, on the adder, partly in the host"},
        {!split, 1, NULL, "none"},
    };
    for (size_t i = 0; i < ADIT_COUNT(ways); i++) {
        const uint64_t limit = UINT64_C(32) * ADIT_AUTOLYKOS_CHECK_ROWS * ways[i].percent / 100;
        const adit_search_options options = {
            .kernel = kernel, .flags = ADIT_ERGO_LIMITED(limit), .tune = ways[i].tune};
        if (ways[i].runs && !run_way(h, dev, &options, ways[i].table, split, err))
            return false;
    }
    const adit_search_options shared = {.kernel = kernel, .leave_room = true};
    return !info->is_gpu || run_way(h, dev, &shared, "whole, for two coins", split, err);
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
