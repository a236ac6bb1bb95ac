/* The search over part of a table.
 *
 * A nonce's indexes are known after two compressions and one read. Each group sifts nonces that
 * far, drops those that need more than `max_missing` absent rows, and queues the rest. Once a
 * group's worth waits, every thread takes one, so the costly end runs with no idle lanes: the 32
 * reads, and 65 compressions for each absent row. Only a packed table goes with absent rows
 * computed, since arithmetic is then the limit and the rows that packing adds are free. */
#include "coins/ergo/search/kernels/blake2b.h"
#include "coins/ergo/search/kernels/table.h"

#include "coins/ergo/search/kernels/gather.h"

#ifdef PACKED
#define COMPUTES_ROWS true
#else
#define COMPUTES_ROWS false
#endif

#define GROUP ADIT_SIFT_GROUP
#define RING (2 * GROUP) /* fewer than GROUP wait, and a round adds at most GROUP */

typedef struct {
    u32 seed[8][RING];
    u32 offset[RING];
    u32 added; /* since the start; wraps round the ring */
} survivors;

/* Bit k is set if the seed's k-th row is absent. */
DEVICE u32 absent_rows(const adit_autolykos_params *p, const u32 seed[8])
{
    u32 absent = 0;
    UNROLL
    for (u32 k = 0; k < 32; k++)
        absent |= seed_index(p, seed, k) >= p->resident ? 1u << k : 0;
    return absent;
}

DEVICE bool is_affordable(const adit_autolykos_params *p, const u32 seed[8])
{
    if (COMPUTES_ROWS)
        return count_bits(absent_rows(p, seed)) <= p->max_missing;
    u32 highest = 0;
    UNROLL
    for (u32 k = 0; k < 32; k++)
        highest = max(highest, seed_index(p, seed, k));
    return highest < p->resident;
}

DEVICE void sift_nonce(LOCAL survivors *ring, const adit_autolykos_params *p, u32 offset,
                       TABLE_PARAMETERS)
{
    const u64 nonce = p->first_nonce + offset;
    const u32 index = first_index(p, nonce);
    if (index >= p->resident)
        return;
    u32 row[8], seed[8];
    read_row(row, p, index, TABLE);
    compute_seed(seed, p, nonce, row);
    if (!is_affordable(p, seed))
        return;
    const u32 place = atomic_add_u32(&ring->added, 1) % RING;
    ring->offset[place] = offset;
    UNROLL
    for (u32 i = 0; i < 8; i++)
        ring->seed[i][place] = seed[i];
}

/* The whole group calls this. A thread that is not `busy` only helps its neighbour, and its seed
 * of zeros points at row 0. */
DEVICE void finish_nonce(GLOBAL adit_claims *claims, LOCAL const survivors *ring,
                         const adit_autolykos_params *p, u32 place, bool busy, LOCAL u32 *scratch,
                         TABLE_PARAMETERS)
{
    u32 seed[8], sum[8];
    UNROLL
    for (u32 i = 0; i < 8; i++)
        seed[i] = busy ? ring->seed[i][place] : 0;
    u32 absent = COMPUTES_ROWS ? absent_rows(p, seed) : 0;
    sum_rows(sum, p, seed, COMPUTES_ROWS, scratch, TABLE);

    for (; absent != 0; absent &= absent - 1) {
        const u32 k = count_bits(~absent & (absent - 1)); /* the lowest set bit */
        const u32 word = ring->seed[k / 4][place], next = ring->seed[(k / 4 + 1) % 8][place];
        u32 row[8];
        compute_row(row, p->height, index_between(p, word, next, k % 4));
        add_number(sum, row);
    }
    if (busy)
        claim_if_hit(claims, p, sum, ring->offset[place]);
}

KERNEL_UP_TO(GROUP, 8)
sift(const adit_autolykos_params p, GLOBAL adit_claims *claims, TABLE_PARAMETERS)
{
    SHARED survivors ring;
    SHARED u32 scratch[GATHER_SCRATCH * GROUP];
    if (LOCAL_ID == 0)
        ring.added = 0;
    GROUP_BARRIER();

    /* The same in every thread of the group. */
    u32 base = GROUP_ID * GROUP, sifted = 0, added = 0, taken = 0;
    while (base < p.count || taken < added) {
        if (base < p.count) {
            if (base + LOCAL_ID < p.count)
                sift_nonce(&ring, &p, base + LOCAL_ID, TABLE);
            sifted += min((u32)GROUP, p.count - base);
            base += GLOBAL_SIZE;
        }
        GROUP_BARRIER();
        added = ring.added;
        if (added - taken >= GROUP || base >= p.count) {
            const u32 mine = taken + LOCAL_ID;
            finish_nonce(claims, &ring, &p, mine % RING, mine < added, scratch, TABLE);
            taken = min(taken + GROUP, added);
        }
        GROUP_BARRIER();
    }
    if (LOCAL_ID == 0)
        atomic_add_u32(&claims->skipped, sifted - added);
}
