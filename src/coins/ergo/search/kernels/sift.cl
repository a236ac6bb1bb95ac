/* The search over part of a table, with no help from the host: absent rows are computed, at 65
 * compressions each, or their nonces dropped. Only a packed table goes with computing, since
 * arithmetic is then the limit and the rows that packing adds are free. */
#include "coins/ergo/search/kernels/blake2b.h"
#include "coins/ergo/search/kernels/table.h"

#include "coins/ergo/search/kernels/survivors.h"

#ifdef PACKED
#define COMPUTES_ROWS true
#else
#define COMPUTES_ROWS false
#endif

DEVICE void finish_nonce(GLOBAL adit_claims *claims, LOCAL const survivors *ring,
                         const adit_autolykos_params *p, u32 place, bool busy, LOCAL u32 *scratch,
                         TABLE_PARAMETERS)
{
    u32 sum[8];
    u32 absent = sum_resident(sum, ring, p, place, busy, COMPUTES_ROWS, scratch, TABLE);
    for (; absent != 0; absent &= absent - 1) {
        u32 row[8];
        compute_row(row, p->height, absent_index(ring, p, place, absent));
        add_number(sum, row);
    }
    if (busy)
        claim_if_hit(claims, p, sum, ring->offset[place]);
}

KERNEL_UP_TO(GROUP, GROUPS_A_UNIT)
sift(const adit_autolykos_params p, GLOBAL adit_claims *claims, TABLE_PARAMETERS)
{
    SHARED survivors ring;
    SHARED u32 scratch[GATHER_SCRATCH * GROUP];
    if (LOCAL_ID == 0)
        ring.added = 0;
    draw_nonces(&ring, claims);
    GROUP_BARRIER();

    /* The same in every thread of the group. */
    u32 base = ring.base, sifted = 0, added = 0, taken = 0;
    GROUP_BARRIER();
    while (base < p.count || taken < added) {
        if (base < p.count) {
            sifted += sift_round(&ring, &p, base, COMPUTES_ROWS, TABLE);
            draw_nonces(&ring, claims);
        }
        GROUP_BARRIER();
        added = ring.added;
        base = ring.base;
        if (added - taken >= GROUP || (base >= p.count && taken < added)) {
            const u32 mine = taken + LOCAL_ID;
            finish_nonce(claims, &ring, &p, mine % RING, mine < added, scratch, TABLE);
            taken = min(taken + GROUP, added);
        }
        GROUP_BARRIER();
    }
    if (LOCAL_ID == 0)
        atomic_add_u32(&claims->skipped, sifted - added);
}
