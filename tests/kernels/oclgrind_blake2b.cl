/* Takes the place of the kernels' BLAKE2b, which touches no shared memory, under Oclgrind.
 *
 * Oclgrind cannot run the rotations that its own optimiser makes, and without that the real one
 * takes a third of a second for a row. This gives the same hashes in a tenth of the instructions.
 */
#define ADIT_COINS_ERGO_SEARCH_KERNELS_BLAKE2B_H
#undef cl_amd_media_ops /* its compiler claims every extension */

#include "base/blake2b_constants.h"

__constant ulong blake2b_iv[8] = BLAKE2B_IV;
__constant uchar blake2b_sigma[12][16] = BLAKE2B_SIGMA;

static void blake2b_start(ulong h[8])
{
    vstore8(vload8(0, blake2b_iv), 0, h);
    h[0] ^= BLAKE2B_256_PARAMETERS;
}

#define MIX(x, y)                                                                                  \
    d = rotate(d ^ (a += b + (x)), (ulong4)32), b = rotate(b ^ (c += d), (ulong4)40),              \
    d = rotate(d ^ (a += b + (y)), (ulong4)48), b = rotate(b ^ (c += d), (ulong4)1)

static void blake2b_compress(ulong h[8], const ulong m[16], bool counters, uint bytes, bool last)
{
    ulong4 a = vload4(0, h), b = vload4(1, h), c = vload4(0, blake2b_iv);
    ulong4 d = vload4(1, blake2b_iv) ^ (ulong4)(bytes, 0, last ? ~0ul : 0, 0);
    for (uint round = 0; round < 12; round++) {
        const ulong16 w = shuffle(vload16(0, m), convert_ulong16(vload16(round, *blake2b_sigma)));
        MIX(w.s0246, w.s1357);
        b = b.yzwx, c = c.zwxy, d = d.wxyz;
        MIX(w.s8ace, w.s9bdf);
        b = b.wxyz, c = c.zwxy, d = d.yzwx;
    }
    vstore8(vload8(0, h) ^ (ulong8)(a ^ c, b ^ d), 0, h);
}
