/* The search as the tensor-core kernels run it. CUDA only.
 *
 * Between steps, each thread of a warp owns one guess, and puts its few varying lanes through the
 * first round's S-boxes. Within a step, four neighbouring threads (a *quad*) take their four
 * guesses in turn. Thread t of the quad then holds lanes t, t + 4, t + 8 and t + 12: one lookup and
 * three powers each, so no thread idles in either phase. A matrix product mixes the warp's eight
 * states at once, and hands each thread its own lanes back.
 *
 * A product's output is a *tile* of eight lanes, and its input one tile or both. A thread's share
 * of a tile is a *pair*: lanes t and t + 4 of the eight. The MDS matrix is circulant, so the
 * weights for any input lanes and output tile are the same eight rows, rotated.
 *
 * A Mixer is what differs between the kinds of tensor core:
 *
 *   weights                 a thread's share of the eight rows
 *   weigh(entries)          makes it from the four MDS entries that its lanes are multiplied by
 *   constants               what one output tile starts from
 *   set(c, t, e, h, half)   stores half h of the constant for member e of thread t's pair
 *   mix(c, t, w, x)         the sums c + w x, where the second input tile is zero
 *   mix(c, t, w, x, y)      the sums c + w (x, y)
 *
 * The middle rounds need both output tiles, which a Mixer may get for less than twice the price:
 *
 *   couple(w[2])            turns the two tiles' weights into those that mix_both() takes
 *   set_both(c[2], t, e, a, b)   stores the constants a and b of the two tiles for it
 *   mix_both(s[2], c[2], t, w[2], x, y)   the sums of both tiles */
#ifndef ADIT_COINS_NEPTUNE_SEARCH_KERNELS_QUAD_H
#define ADIT_COINS_NEPTUNE_SEARCH_KERNELS_QUAD_H

#include "coins/neptune/search/kernels/claim.h"

#define WARP 32
#define TILE 8

struct pair {
    u64 word[2];
};

/* Member e stands for low[e] + high[e] * 2^32. */
struct sums {
    u64 low[2], high[2];
};

CONSTANT u32 mds_column[TIP5_LANES] = {TIP5_MDS_COLUMN};

template <class Mixer> struct warp_memory {
    typename Mixer::constants entry[2];
    u64 words[TILE][WARP + 1]; /* by owner; the spare column keeps a quad's reads in four banks */
};

template <class Mixer> struct group_memory {
    u8 lookup[256];
    typename Mixer::weights weights[TIP5_LANES]; /* by output lane less input lane */
    typename Mixer::constants middle[TIP5_ROUNDS - 2][2], last[2];
    warp_memory<Mixer> warp[PLAN_GROUP / WARP];
};

/* A warp spreads 16 constants over two tiles, half a word a thread. */
template <class Mixer>
DEVICE void set_constants(typename Mixer::constants tiles[2], const u64 *words)
{
    const u32 lane = LOCAL_ID % WARP / 2, h = LOCAL_ID % 2;
    const u32 half = h ? high32(words[lane]) : low32(words[lane]);
    Mixer::set(tiles[lane / TILE], lane % 4, lane / 4 % 2, h, half);
}

template <class Mixer> DEVICE void set_up(group_memory<Mixer> &memory, const adit_plan *plan)
{
    fill_lookup(memory.lookup);
    if (LOCAL_ID < TIP5_LANES) {
        u32 entries[4];
        UNROLL
        for (u32 i = 0; i < 4; i++)
            entries[i] = mds_column[(LOCAL_ID - 4 * i) % TIP5_LANES];
        memory.weights[LOCAL_ID] = Mixer::weigh(entries);
    }
    const u32 round = LOCAL_ID / WARP, lane = LOCAL_ID % WARP;
    static_assert(PLAN_GROUP / WARP == TIP5_ROUNDS - 1, "a warp for each round's constants");
    if (round == TIP5_ROUNDS - 2)
        set_constants<Mixer>(memory.last, plan->round[round]);
    else if (lane < TILE)
        Mixer::set_both(memory.middle[round], lane % 4, lane / 4, plan->round[round][lane],
                        plan->round[round][TILE + lane]);
    GROUP_BARRIER();
}

/* For a tile whose first lane is `rotation` above the first input lane. A product gives
 * columns 2t and 2t + 1 to thread t of each quad, and takes column g from quad g. */
template <class Mixer>
DEVICE typename Mixer::weights weights_at(const group_memory<Mixer> &memory, u32 rotation)
{
    const u32 g = LOCAL_ID % WARP / 4, t = LOCAL_ID % 4;
    return memory.weights[(rotation + g / 2 + g % 2 * 4 - t) % TIP5_LANES];
}

/* fold(), but below p, for sums below 2^53. It forms the word plus f - 1, which carries out of 64
 * bits exactly when the word is at least p; otherwise the f - 1 comes off again. */
DEVICE u64 fold_fully(u64 low, u64 high)
{
    const u64 raised = multiply_add(high32(high) + 1, 0xffffffff, low);
    u32 l = low32(raised), h = high32(raised);
    asm("{ .reg .u32 excess; add.cc.u32 %1, %1, %2; addc.u32 excess, 0xffffffff, 0;\n"
        "sub.cc.u32 %0, %0, excess; subc.u32 %1, %1, 0; }"
        : "+r"(l), "+r"(h)
        : "r"(low32(high)));
    return join64(l, h);
}

DEVICE pair powers_of(sums s)
{
    return {{seventh_power(fold(s.low[0], s.high[0])), seventh_power(fold(s.low[1], s.high[1]))}};
}

DEVICE pair lookup_and_power_of(const u8 *lookup, sums s)
{
    return {{look_up(lookup, fold_fully(s.low[0], s.high[0])),
             seventh_power(fold(s.low[1], s.high[1]))}};
}

/* One step of a quad's guess, from the first round's S-box outputs to the sums of tile `out`. */
template <class Mixer>
DEVICE sums run_rounds(const group_memory<Mixer> &memory, const typename Mixer::constants entry[2],
                       const typename Mixer::weights coupled[2], pair in, u32 first_lane, u32 out)
{
    const u32 t = LOCAL_ID % 4;
    pair x = lookup_and_power_of(memory.lookup,
                                 Mixer::mix(entry[0], t, weights_at(memory, 0 - first_lane), in));
    pair y = powers_of(Mixer::mix(entry[1], t, weights_at(memory, TILE - first_lane), in));
    UNROLL
    for (u32 round = 0; round < TIP5_ROUNDS - 2; round++) {
        sums tiles[2];
        Mixer::mix_both(tiles, memory.middle[round], t, coupled, x, y);
        x = lookup_and_power_of(memory.lookup, tiles[0]);
        y = powers_of(tiles[1]);
    }
    return Mixer::mix(memory.last[out], t, weights_at(memory, out * TILE), x, y);
}

/* Takes the warp's words through a step, in place. All ten steps share this one copy, which fits
 * in the instruction cache. */
template <class Mixer>
OUTLINED void take_turns(group_memory<Mixer> &memory, u32 first_lane, u32 out)
{
    warp_memory<Mixer> &warp = memory.warp[LOCAL_ID / WARP];
    const u32 me = LOCAL_ID % WARP, t = me % 4;
    typename Mixer::weights coupled[2] = {weights_at(memory, 0), weights_at(memory, TILE)};
    Mixer::couple(coupled);
    NO_UNROLL
    for (u32 turn = 0; turn < 4; turn++) {
        const u32 owner = me - t + turn;
        const pair in = {{warp.words[t][owner], warp.words[t + 4][owner]}};
        const sums last = run_rounds(memory, warp.entry, coupled, in, first_lane, out);
        warp.words[t][owner] = fold_fully(last.low[0], last.high[0]);
        warp.words[t + 4][owner] = fold(last.low[1], last.high[1]);
    }
}

/* One step for the warp's 32 guesses. `words` comes in as the owner's S-box outputs from
 * `first_lane` on, and goes out as the lanes of output tile `out`, the first four below p. */
template <class Mixer>
DEVICE void permute(group_memory<Mixer> &memory, u64 words[TILE], u32 first_lane, u32 out,
                    const u64 *entry)
{
    warp_memory<Mixer> &warp = memory.warp[LOCAL_ID / WARP];
    const u32 me = LOCAL_ID % WARP;
    set_constants<Mixer>(warp.entry, entry);
    UNROLL
    for (u32 i = 0; i < TILE; i++)
        warp.words[i][me] = words[i];
    __syncwarp();
    take_turns(memory, first_lane, out);
    __syncwarp();
    UNROLL
    for (u32 i = 0; i < TILE; i++)
        words[i] = warp.words[i][me];
}

/* The S-boxes of a digest in lanes 0..4, or on the right, in lanes 5..9. */
DEVICE void box_digest(u64 words[TILE], const u8 *lookup, bool right)
{
    if (right) {
        UNROLL
        for (u32 i = 0; i < TIP5_LOOKUP_LANES; i++)
            words[i] = seventh_power(words[i]);
    } else {
        UNROLL
        for (u32 i = 0; i < TIP5_LOOKUP_LANES; i++)
            words[i] = look_up(lookup, words[i]);
    }
    words[TIP5_DIGEST - 1] = seventh_power(words[TIP5_DIGEST - 1]);
}

/* Gives the leaf as it leaves the S-boxes of the climb's first step, which all stamps share. */
template <class Mixer>
DEVICE void hash_leaf(u64 leaf[TILE], group_memory<Mixer> &memory, const adit_plan *plan,
                      u64 counter)
{
    UNROLL
    for (u32 i = 0; i < TILE; i++)
        leaf[i] = i ? 0 : counter;
    permute(memory, leaf, PLAN_COUNTER_LANE, 1, plan->leaf_entry[0]);
    UNROLL
    for (u32 i = 0; i < TILE; i++)
        leaf[i] = i < TIP5_RATE - TILE ? 0 : seventh_power(leaf[i]);
    permute(memory, leaf, TILE, 0, plan->leaf_entry[1]);
    box_digest(leaf, memory.lookup, false);
}

/* The last word of the block hash. */
template <class Mixer>
DEVICE u64 climb(group_memory<Mixer> &memory, const adit_plan *plan, const u64 leaf[TILE], u32 k)
{
    u64 words[TILE];
    UNROLL
    for (u32 i = 0; i < TIP5_DIGEST; i++)
        words[i] = leaf[i];
    NO_UNROLL
    for (u32 step = 0; step < PLAN_CLIMB_STEPS; step++) {
        const bool right = step == PLAN_RIGHT_STEP;
        if (step > 0)
            box_digest(words, memory.lookup, right);
        UNROLL
        for (u32 i = TIP5_DIGEST; i < TILE; i++)
            words[i] = 0;
        permute(memory, words, right ? TIP5_DIGEST : 0, 0, climb_entry(plan, k, step));
    }
    return words[TIP5_DIGEST - 1];
}

/* A warp stays whole to the end: its threads past the last leaf compute, and claim nothing. */
template <class Mixer>
DEVICE void search(adit_claims *claims, const adit_plan *plan, adit_span span)
{
    SHARED group_memory<Mixer> memory;
    set_up(memory, plan);
    for (u32 task = GROUP_ID; task < task_count(span); task += GROUP_COUNT) {
        const u32 i = task_leaf(span, task);
        u64 leaf[TILE];
        hash_leaf(leaf, memory, plan, span.first_leaf + i);
        for (u32 k = task % span.parts; k < span.stamps; k += span.parts)
            claim_if_won(claims, plan, span, i, k, climb(memory, plan, leaf, k));
    }
}

#endif
