/* The start of a search over part of a table. Include blake2b.h and table.h before this.
 *
 * A nonce's indexes are known after two compressions and one read. Each group sifts nonces that
 * far, drops those that need too many absent rows, and queues the rest. Once a group's worth waits,
 * every thread takes one, so that the costly end runs with no idle lanes. */
#ifndef ADIT_COINS_ERGO_SEARCH_KERNELS_SURVIVORS_H
#define ADIT_COINS_ERGO_SEARCH_KERNELS_SURVIVORS_H

#include "coins/ergo/search/kernels/gather.h"

#define GROUP ADIT_SIFT_GROUP
#define RING (2 * GROUP) /* fewer than GROUP wait, and a round adds at most GROUP */

/* With fewer groups each has the registers for eight reads in flight, and spills none. Hopper,
 * which waits on arithmetic here, has been measured only with more. */
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ == 900
#define GROUPS_A_UNIT 8
#elif defined(PACKED) && defined(REGISTER_PAIRS)
#define GROUPS_A_UNIT 4
#elif defined(PACKED)
#define GROUPS_A_UNIT 5
#else
#define GROUPS_A_UNIT 6
#endif

typedef struct {
    u32 seed[8][RING];
    u32 offset[RING];
    u32 added; /* since the start; wraps round the ring */
    u32 base;  /* the first nonce of the group's next round */
} survivors;

/* Groups help themselves to nonces, so that they all end together. A barrier must follow. */
DEVICE void draw_nonces(LOCAL survivors *ring, GLOBAL adit_claims *claims)
{
    if (LOCAL_ID == 0)
        ring->base = atomic_add_u32(&claims->begun, GROUP);
}

/* The fraction of x / rows in 32 bits, for x the bytes of the seed's k-th index. With the
 * reciprocal rounded up it is floor(index * 2^32 / rows) or one more, and rows < 2^31 keeps those
 * more than 2 apart: so it orders indexes exactly. It takes two products, on the pipe that BLAKE2b
 * leaves idle, and no correction. */
DEVICE u32 seed_fraction(const adit_autolykos_params *p, const u32 seed[8], u32 k)
{
    const u32 x = bytes_between(seed[k / 4], seed[(k / 4 + 1) % 8], k % 4);
    return x * high32(p->reciprocal + 1) + mul_high32(x, low32(p->reciprocal + 1));
}

/* Bit k is set if the seed's k-th row is absent. */
DEVICE u32 absent_rows(const adit_autolykos_params *p, const u32 seed[8])
{
    u32 absent = 0;
    UNROLL
    for (u32 k = 0; k < 32; k++)
        absent |= seed_fraction(p, seed, k) > p->last_resident ? 1u << k : 0;
    return absent;
}

/* The index that the lowest bit of `absent` stands for, of the nonce at a place in the ring. */
DEVICE u32 absent_index(LOCAL const survivors *ring, const adit_autolykos_params *p, u32 place,
                        u32 absent)
{
    const u32 k = count_bits(~absent & (absent - 1));
    return index_between(p, ring->seed[k / 4][place], ring->seed[(k / 4 + 1) % 8][place], k % 4);
}

DEVICE bool is_affordable(const adit_autolykos_params *p, const u32 seed[8], u64 nonce, bool holes)
{
    u32 highest = 0, absent = 0;
    UNROLL
    for (u32 k = 0; k < 32; k++) {
        const u32 fraction = seed_fraction(p, seed, k);
        highest = max(highest, fraction);
        absent += high32((u64)fraction + ~p->last_resident);
    }
    const u32 allowed = (p->allowance + low32(nonce) % ADIT_ALLOWANCE_ONE) / ADIT_ALLOWANCE_ONE;
    return highest <= p->last_reached && (!holes || absent <= allowed);
}

/* One round: the whole group calls it, and gets the number of nonces that it has sifted. Without
 * `holes`, the reach ends with the resident rows. */
DEVICE u32 sift_round(LOCAL survivors *ring, const adit_autolykos_params *p, u32 base, bool holes,
                      TABLE_PARAMETERS)
{
    const u64 nonce = p->first_nonce + base + LOCAL_ID;
    const u32 index = first_index(p, nonce);
    if (base + LOCAL_ID < p->count && index < p->resident) {
        u32 row[8], seed[8];
        read_row(row, p, index, TABLE);
        compute_seed(seed, p, nonce, row);
        if (is_affordable(p, seed, nonce, holes)) {
            const u32 place = atomic_add_u32(&ring->added, 1) % RING;
            ring->offset[place] = base + LOCAL_ID;
            UNROLL
            for (u32 i = 0; i < 8; i++)
                ring->seed[i][place] = seed[i];
        }
    }
    return min((u32)GROUP, p->count - base);
}

/* The whole group calls this. It adds up the resident rows of the nonce at `place`, and returns its
 * absent_rows(). A thread that is not `busy` only helps its neighbour: its seed points at row 0. */
DEVICE u32 sum_resident(u32 sum[8], LOCAL const survivors *ring, const adit_autolykos_params *p,
                        u32 place, bool busy, bool holes, LOCAL u32 *scratch, TABLE_PARAMETERS)
{
    u32 seed[8];
    UNROLL
    for (u32 i = 0; i < 8; i++)
        seed[i] = busy ? ring->seed[i][place] : 0;
    const u32 absent = holes ? absent_rows(p, seed) : 0;
    sum_rows(sum, p, seed, holes, scratch, TABLE);
    return absent;
}

#endif
