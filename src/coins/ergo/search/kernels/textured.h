/* In place of table.h: reads a whole table through one texture. CUDA only.
 *
 * Ordinary loads wait for a busy memory in the queue that also serves the groups' own memory, and
 * hold up whatever is behind them. Texture reads have a queue to themselves. */
#ifndef ADIT_COINS_ERGO_SEARCH_KERNELS_TEXTURED_H
#define ADIT_COINS_ERGO_SEARCH_KERNELS_TEXTURED_H

#include "device/kernel/dialect.h"

#include "coins/ergo/search/params.h"

#define TABLE_PARAMETERS TEXTURE texture
#define TABLE texture
#define THROUGH_A_TEXTURE

DEVICE uint4 read_half(const adit_autolykos_params *p, u32 index, u32 side, u32 load,
                       TABLE_PARAMETERS)
{
    return read_texel(texture, 2 * index + (2 * p->origin + side));
}

#endif
