#include "check/memory/rows_code.h"

#include "check/memory/rows.h"

extern const adit_image adit_image_check_rows;

static uint64_t word_at(const void *arg)
{
    return *(const uint64_t *)arg;
}

void adit_cpu_fill_rows(void *const *args, uint64_t first, uint64_t count)
{
    const uint64_t first_word = word_at(args[1]), key = word_at(args[2]), flip = word_at(args[3]);
    for (uint64_t i = first; i < first + count; i++)
        adit_row_fill(args[0], (uint32_t)i, first_word, key, flip);
}

static void scan_rows(void *const *args, uint64_t first, uint64_t count)
{
    const uint64_t first_word = word_at(args[1]), key = word_at(args[2]), flip = word_at(args[3]);
    const uint32_t mask = *(const uint32_t *)args[5];
    for (uint64_t i = first; i < first + count; i++)
        adit_row_scan(args[4], args[0], (uint32_t)i, mask, first_word, key, flip);
}

void adit_cpu_sum_rows(void *const *args, uint64_t first, uint64_t count)
{
    uint64_t *sums = args[1];
    for (uint64_t i = first; i < first + count; i++)
        sums[i] = adit_rows_sum(args[0], (uint32_t)i, *(const uint32_t *)args[2]);
}

static const adit_cpu_kernel cpu_kernels[] = {
    {"fill_rows", adit_cpu_fill_rows},
    {"scan_rows", scan_rows},
    {NULL, NULL},
};

const adit_code adit_rows_code = {.image = &adit_image_check_rows, .cpu = cpu_kernels};

uint64_t adit_power_of_two_within(uint64_t bytes)
{
    return bytes ? UINT64_C(1) << (63 - __builtin_clzll(bytes)) : 0;
}
