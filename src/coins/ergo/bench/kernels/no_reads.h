/* In place of table.h: rows made from their indexes, with no read. */
#include "device/kernel/dialect.h"

#include "coins/ergo/search/kernels/parts.h"

DEVICE uint4 read_half(const adit_autolykos_params *p, u32 index, u32 side, u32 load,
                       TABLE_PARAMETERS)
{
    return make_uint4(index, index ^ side, ~index, index >> 8);
}
