/* In place of table.h: even groups read one copy of the table, and odd groups another. */
#include "device/kernel/dialect.h"

#include "coins/ergo/search/params.h"

#define TABLE_PARAMETERS GLOBAL const uint4 *__restrict__ one, GLOBAL const uint4 *__restrict__ two
#define TABLE one, two

DEVICE uint4 read_half(const adit_autolykos_params *p, u32 index, u32 side, u32 load,
                       TABLE_PARAMETERS)
{
    return ((GROUP_ID % 2 ? two : one) + side)[2 * (u64)index];
}
