/* In place of table.h: reads through CUDA's texture units. */
#include "coins/ergo/bench/kernels/variant.h"
#include "device/kernel/dialect.h"

#include "coins/ergo/search/params.h"

#define TABLE_PARAMETERS const adit_textures textures
#define TABLE textures

/* A fetch takes one texture for the whole warp, so each is asked in turn by the lanes it serves. */
DEVICE uint4 read_half(const adit_autolykos_params *p, u32 index, u32 side, u32 load,
                       const adit_textures &textures)
{
    const int texel = 2 * (index % (1 << ADIT_TEXTURE_SHIFT)) + side;
    uint4 words = make_uint4(0, 0, 0, 0);
    UNROLL
    for (u32 i = 0; i < ADIT_TEXTURES; i++)
        asm("{.reg .pred mine; setp.eq.u32 mine, %6, %7;"
            " @mine tex.1d.v4.u32.s32 {%0, %1, %2, %3}, [%4, {%5}];}"
            : "+r"(words.x), "+r"(words.y), "+r"(words.z), "+r"(words.w)
            : "l"(textures.handle[i]), "r"(texel), "r"(index >> ADIT_TEXTURE_SHIFT), "r"(i));
    return words;
}
