/* In place of table.h: reads through ADIT_BOUND_TEXTURES textures. */
#include "coins/ergo/bench/kernels/variant.h"
#include "device/kernel/dialect.h"

#include "coins/ergo/search/params.h"

#ifndef TEXTURE /* never run, but every kernel is compiled for every back end */
#define TEXTURE GLOBAL const uint4 *
#define read_texel(texture, i) (texture)[i]
#endif

#define TABLE_PARAMETERS                                                                           \
    TEXTURE t0, TEXTURE t1, TEXTURE t2, TEXTURE t3, TEXTURE t4, TEXTURE t5, TEXTURE t6,            \
        TEXTURE t7, TEXTURE t8, TEXTURE t9, TEXTURE t10, TEXTURE t11
#define TABLE t0, t1, t2, t3, t4, t5, t6, t7, t8, t9, t10, t11

/* A texture is no value that could be picked, so each has a branch. */
#define READ_FROM(n)                                                                               \
    case n:                                                                                        \
        return read_texel(t##n, texel)

DEVICE uint4 read_half(const adit_autolykos_params *p, u32 index, u32 side, u32 load,
                       TABLE_PARAMETERS)
{
    const u32 texel = 2 * (index % (1u << ADIT_BOUND_TEXTURE_SHIFT)) + side;
    switch (index >> ADIT_BOUND_TEXTURE_SHIFT) {
        READ_FROM(0);
        READ_FROM(1);
        READ_FROM(2);
        READ_FROM(3);
        READ_FROM(4);
        READ_FROM(5);
        READ_FROM(6);
        READ_FROM(7);
        READ_FROM(8);
        READ_FROM(9);
        READ_FROM(10);
    default:
        return read_texel(t11, texel);
    }
}
