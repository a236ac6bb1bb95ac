#include "coins/ergo/search/schedule.h"

enum {
    FIRST_STEP = 12 * ADIT_AUTOLYKOS_STEP,
    LAST_STEP = 82 * ADIT_AUTOLYKOS_STEP
};

uint32_t adit_autolykos_rows(uint32_t height)
{
    uint32_t rows = UINT32_C(1) << 26;
    for (uint32_t at = FIRST_STEP; at <= height && at <= LAST_STEP; at += ADIT_AUTOLYKOS_STEP)
        rows = rows / 100 * 105;
    return rows;
}
