/* The search over part of a table, whose other rows lie in host memory: the far rows.
 *
 * The bus keeps translations for a few hundred MiB, in pieces of 32 KiB, and a read that needs a
 * new one takes ten times as long. So all threads follow one sweep round the far rows, whose
 * position is the number of nonces begun, and each piece serves many reads while the sweep passes
 * it.
 *
 * A thread adds up a survivor's resident rows, and then holds it, with a few others, while it sifts
 * on. What a nonce still lacks when it must make way is fetched out of turn: the sweep affects only
 * the speed. */
#include "coins/ergo/search/kernels/blake2b.h"
#include "coins/ergo/search/kernels/table.h"

#include "coins/ergo/search/kernels/survivors.h"

#define NONE 0xffffffff
#define FULL_TURN ((u64)1 << 32)
#define STOPS 16 /* at most, in one turn of the sweep */
#define STRIDE ((u32)(FULL_TURN / STOPS))

/* The bus takes a row in one request only if one instruction asks for all of it. So the owner and
 * its neighbour fetch each row together, and each adds its half to that half of the sum. */
typedef struct {
    uint4 sum[2];
    u32 far_row[ADIT_MAX_FETCHED]; /* counted from the first that is far; then NONE */
    u32 carries;                   /* out of the low half */
    u32 offset;
} held_nonce;

/* A bit for each of its far rows that lies less than `steps` on from the position `from`. */
DEVICE u32 rows_due(GLOBAL const held_nonce *held, const adit_autolykos_params *p, u32 from,
                    u64 steps)
{
    u32 due = 0;
    UNROLL
    for (u32 i = 0; i < ADIT_MAX_FETCHED; i++) {
        const u32 row = held->far_row[i];
        due |= (u32)(row != NONE) << i & (u32)(row * p->steps_a_row - from < steps) << i;
    }
    return due;
}

/* `due` has eight bits for each of one thread's nonces, from `first` on. */
DEVICE void fetch_rows(GLOBAL held_nonce *first, const adit_autolykos_params *p, u64 due,
                       table_part far)
{
    const u32 side = LOCAL_ID & 1;
    for (; due != 0; due &= due - 1) {
        const u64 below = ~due & (due - 1);
        const u32 bit = count_bits(low32(below)) + count_bits(high32(below));
        GLOBAL held_nonce *held = first + bit / 8 * GLOBAL_SIZE;
        const uint4 row = far[2 * (u64)(p->far_origin + held->far_row[bit % 8]) + side];
        const uint4 sum = held->sum[side];
        const u64 x = (u64)sum.x + row.x, y = (u64)high32(x) + sum.y + row.y;
        const u64 z = (u64)high32(y) + sum.z + row.z, w = (u64)high32(z) + sum.w + row.w;
        held->sum[side] = make_uint4(low32(x), low32(y), low32(z), low32(w));
        if (high32(w) != 0) /* never in the high half, since the sum stays below 2^253 */
            held->carries++;
    }
}

/* Moves the sweep on by `steps`, for this thread's nonces and its neighbour's. Those in place i
 * have had all their rows once it reaches ends[i], and those in place `leaving` get the rest now.
 */
DEVICE void sweep(GLOBAL held_nonce *all_held, const adit_autolykos_params *p, u64 swept, u32 steps,
                  LOCAL const u64 *ends, u32 leaving, table_part far)
{
    NO_UNROLL
    for (u32 odd = 0; odd < 2; odd++) {
        GLOBAL held_nonce *first = all_held + (GLOBAL_ID & ~1u) + odd;
        u64 due = 0;
        NO_UNROLL
        for (u32 i = 0; i < p->held; i++) {
            const u64 end = i == leaving ? ends[i] : min(ends[i], swept + steps);
            if (end > swept)
                due |= (u64)rows_due(first + i * GLOBAL_SIZE, p, low32(swept), end - swept)
                       << 8 * i;
        }
        fetch_rows(first, p, due, far);
    }
}

DEVICE void finish_nonce(GLOBAL adit_claims *claims, GLOBAL const held_nonce *held,
                         const adit_autolykos_params *p)
{
    const u32 carries[8] = {0, 0, 0, 0, held->carries, 0, 0, 0};
    u32 sum[8];
    join_halves(sum, held->sum[0], held->sum[1]);
    add_number(sum, carries);
    claim_if_hit(claims, p, sum, held->offset);
}

/* The whole group calls this. */
DEVICE void hold_nonce(GLOBAL held_nonce *held, LOCAL const survivors *ring,
                       const adit_autolykos_params *p, u32 place, bool busy, LOCAL u32 *scratch,
                       TABLE_PARAMETERS)
{
    u32 sum[8];
    u32 absent = sum_resident(sum, ring, p, place, busy, true, scratch, TABLE);
    held->sum[0] = make_uint4(sum[0], sum[1], sum[2], sum[3]);
    held->sum[1] = make_uint4(sum[4], sum[5], sum[6], sum[7]);
    UNROLL
    for (u32 i = 0; i < ADIT_MAX_FETCHED; i++) {
        held->far_row[i] = absent ? absent_index(ring, p, place, absent) - p->resident : NONE;
        absent &= absent - 1;
    }
    held->carries = 0;
    held->offset = busy ? ring->offset[place] : NONE;
}

KERNEL_UP_TO(GROUP, GROUPS_A_UNIT)
fetch(const adit_autolykos_params p, GLOBAL adit_claims *claims, table_part far,
      GLOBAL held_nonce *all_held, TABLE_PARAMETERS)
{
    SHARED survivors ring;
    SHARED u64 ends[ADIT_MAX_HELD]; /* 0 for a place that has held nothing yet */
    SHARED u32 scratch[GATHER_SCRATCH * GROUP];
    if (LOCAL_ID < ADIT_MAX_HELD)
        ends[LOCAL_ID] = 0;
    if (LOCAL_ID == 0)
        ring.added = 0;
    draw_nonces(&ring, claims);
    GROUP_BARRIER();

    /* The same in every thread of the group. Once its last survivors are held, the group takes the
     * sweep through one more turn by itself, and then finishes all that it holds. */
    u32 base = ring.base, sifted = 0, taken = 0, oldest = 0, closing = 0;
    u64 swept = 0;
    GROUP_BARRIER();
    while (closing < STOPS + p.held) {
        if (base < p.count) {
            sifted += sift_round(&ring, &p, base, true, TABLE);
            draw_nonces(&ring, claims);
        }
        GROUP_BARRIER();
        const u32 added = ring.added;
        base = ring.base;
        const bool more = base < p.count, over = !more && taken == added;
        const bool change = over ? closing++ >= STOPS : added - taken >= GROUP || !more;
        const bool occupied = ends[oldest] != 0;
        u32 steps = more ? base * p.steps_a_nonce - low32(swept) : over ? STRIDE : 0;
        steps = steps >= STRIDE ? steps : 0;
        if (steps != 0 || change)
            sweep(all_held, &p, swept, steps, ends, change ? oldest : NONE, far);
        swept += steps;
        BUFFER_BARRIER();

        if (change) {
            GLOBAL held_nonce *held = all_held + oldest * GLOBAL_SIZE + GLOBAL_ID;
            const u32 mine = taken + LOCAL_ID;
            if (occupied && held->offset != NONE)
                finish_nonce(claims, held, &p);
            hold_nonce(held, &ring, &p, mine % RING, mine < added, scratch, TABLE);
            if (LOCAL_ID == 0)
                ends[oldest] = swept + FULL_TURN;
            taken = min(taken + GROUP, added);
            oldest = oldest + 1 < p.held ? oldest + 1 : 0;
            BUFFER_BARRIER();
        }
    }
    if (LOCAL_ID == 0)
        atomic_add_u32(&claims->skipped, sifted - taken);
}
