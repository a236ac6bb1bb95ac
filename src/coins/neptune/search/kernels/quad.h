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
 *   constants               a thread's share of what one output tile starts from
 *   set(c, e, h, half)      stores half h of the constant for member e of its pair
 *   input                   a pair in the form that the product takes
 *   take(a, b)              makes it from two words
 *   take(lookup, a, b)      the same, with the first put through the lookup
 *   sums                    a pair as the product gives it
 *   word(s, e)              makes member e of it a word
 *   first_below_p(s)        the same for member 0, fully reduced
 *   mix(c, w, x)            the sums c + w x, where the second input tile is zero
 *   mix(c, w, x, y)         the sums c + w (x, y)
 *
 * The middle rounds need both output tiles, which a Mixer may get for less than twice the price:
 *
 *   couple(w[2])            turns the two tiles' weights into those that mix_both() takes
 *   set_both(c, d, e, a, b) stores the constants a and b of the two tiles for it
 *   mix_both(s[2], c, d, w[2], x, y)   the sums of both tiles */
#ifndef ADIT_COINS_NEPTUNE_SEARCH_KERNELS_QUAD_H
#define ADIT_COINS_NEPTUNE_SEARCH_KERNELS_QUAD_H

#include "coins/neptune/search/kernels/claim.h"

#define WARP 32
#define TILE 8

CONSTANT u32 mds_column[TIP5_LANES] = {TIP5_MDS_COLUMN};

/* A warp's words, by lane and owner. The spare column keeps a quad's reads in four banks. Lanes
 * that do not vary stay zero. */
typedef u64 warp_words[TILE][WARP + 1];

template <class Mixer> struct group_memory {
    u8 lookup[256];
    typename Mixer::weights weights[TIP5_LANES]; /* by output lane less input lane */
    typename Mixer::constants entry[STEPS][2][4],
        middle[TIP5_ROUNDS - 2][2][4];    /* by tile, thread */
    typename Mixer::constants exit[2][4]; /* of the digest and of the capacity */
    u64 limit;
    u32 drawn;
    warp_words words[PLAN_GROUP / WARP];
};

/* A warp spreads 16 constants over two tiles, half a word a thread. The second tile begins at
 * `second_lane`. */
template <class Mixer>
DEVICE void set_constants(typename Mixer::constants tiles[2][4], const u64 *words, u32 second_lane)
{
    const u32 tile = LOCAL_ID % WARP / 2 / TILE, i = LOCAL_ID / 2 % TILE, h = LOCAL_ID % 2;
    const u64 word = words[(tile * second_lane + i) % TIP5_LANES];
    Mixer::set(tiles[tile][i % 4], i / 4, h, h ? high32(word) : low32(word));
}

/* The group's warps share out steps [first, end) of stamp k. */
template <class Mixer>
DEVICE void set_entries(group_memory<Mixer> &memory, const adit_plan *plan, u32 k, u32 first,
                        u32 end)
{
    NO_UNROLL
    for (u32 step = first + LOCAL_ID / WARP; step < end; step += PLAN_GROUP / WARP)
        set_constants<Mixer>(memory.entry[step], (const u64 *)plan + entry_place(step, k), TILE);
    if (LOCAL_ID == 0)
        memory.limit = plan->stamp[k].limit;
    GROUP_BARRIER();
}

template <class Mixer> DEVICE void set_up(group_memory<Mixer> &memory, const adit_plan *plan, u32 k)
{
    fill_lookup(memory.lookup);
    if (LOCAL_ID < TIP5_LANES) {
        u32 entries[4];
        UNROLL
        for (u32 i = 0; i < 4; i++)
            entries[i] = mds_column[(LOCAL_ID - 4 * i) % TIP5_LANES];
        memory.weights[LOCAL_ID] = Mixer::weigh(entries);
    }
    const u32 warp = LOCAL_ID / WARP, me = LOCAL_ID % WARP;
    static_assert(PLAN_GROUP / WARP == TIP5_ROUNDS - 1, "a warp for each round's constants");
    if (warp == TIP5_ROUNDS - 2)
        set_constants<Mixer>(memory.exit, plan->round[warp], TIP5_RATE);
    else if (me < TILE)
        Mixer::set_both(memory.middle[warp][0][me % 4], memory.middle[warp][1][me % 4], me / 4,
                        plan->round[warp][me], plan->round[warp][TILE + me]);
    UNROLL
    for (u32 i = TIP5_DIGEST; i < TILE; i++)
        memory.words[warp][i][me] = 0;
    set_entries(memory, plan, k, 0, STEPS);
}

/* For a tile whose first lane is `rotation` above the first input lane. A product gives
 * columns 2t and 2t + 1 to thread t of each quad, and takes column g from quad g. */
template <class Mixer>
DEVICE const typename Mixer::weights &weights_at(const group_memory<Mixer> &memory, u32 rotation)
{
    const u32 g = LOCAL_ID % WARP / 4, t = LOCAL_ID % 4;
    return memory.weights[(rotation + g / 2 + g % 2 * 4 - t) % TIP5_LANES];
}

/* low + h f + top f^2, but below p, where low + top f is below 2^63. It forms the word plus f - 1,
 * which carries out of 64 bits exactly when the word is at least p; otherwise the f - 1 comes off
 * again. */
DEVICE u64 fold_fully(u64 low, u32 h, u32 top)
{
    const u64 raised = low + join64(0xffffffff, top) - top;
    u32 lower = low32(raised), upper = high32(raised);
    asm("{ .reg .u32 excess; add.cc.u32 %1, %1, %2; addc.u32 excess, 0xffffffff, 0;\n"
        "sub.cc.u32 %0, %0, excess; subc.u32 %1, %1, 0; }"
        : "+r"(lower), "+r"(upper)
        : "r"(h));
    return join64(lower, upper);
}

/* The same pointer, in a form that the compiler cannot work out anew at each use. */
template <class T> DEVICE T *kept(T *shared)
{
    return (T *)__cvta_shared_to_generic(
        __shfl_sync(~0u, (u32)__cvta_generic_to_shared(shared), LOCAL_ID));
}

/* What a thread needs for one step. Only the middle rounds' weights are worth their registers. */
template <class Mixer> struct step_terms {
    typename Mixer::weights middle[2];
    const typename Mixer::weights *entry[2], *exit;
    const typename Mixer::constants *entry_constants, *exit_constants;
};

/* One step of a quad's guess, from the first round's S-box outputs to the sums of its last. */
template <class Mixer>
DEVICE typename Mixer::sums run_rounds(const group_memory<Mixer> &memory,
                                       const step_terms<Mixer> &terms, typename Mixer::input x)
{
    const u32 t = LOCAL_ID % 4;
    typename Mixer::sums s[2] = {Mixer::mix(terms.entry_constants[0], *terms.entry[0], x),
                                 Mixer::mix(terms.entry_constants[4], *terms.entry[1], x)};
    typename Mixer::input y;
    UNROLL
    for (u32 round = 0; round < TIP5_ROUNDS - 1; round++) {
        if (round > 0)
            Mixer::mix_both(s, memory.middle[round - 1][0][t], memory.middle[round - 1][1][t],
                            terms.middle, x, y);
        y = Mixer::take(seventh_power(Mixer::word(s[1], 0)), seventh_power(Mixer::word(s[1], 1)));
        x = Mixer::take(memory.lookup, Mixer::first_below_p(s[0]),
                        seventh_power(Mixer::word(s[0], 1)));
    }
    return Mixer::mix(*terms.exit_constants, *terms.exit, x, y);
}

/* Takes the warp's words through a step, in place. */
template <class Mixer>
DEVICE void take_turns(warp_words &words, const group_memory<Mixer> &memory, u32 step)
{
    const u32 me = LOCAL_ID % WARP, t = me % 4, first = entry_lane(step);
    const bool to_capacity = step + 1 == CAPACITY_STEP;
    step_terms<Mixer> terms = {{weights_at(memory, 0), weights_at(memory, TILE)},
                               {&weights_at(memory, 0 - first), &weights_at(memory, TILE - first)},
                               &weights_at(memory, to_capacity ? TIP5_RATE : 0),
                               kept(&memory.entry[step][0][0] + t),
                               &memory.exit[to_capacity][t]};
    Mixer::couple(terms.middle);

    u64 *lower = kept(&words[t][me - t]);
    const bool second_varies = t + 4 < (to_capacity ? CAPACITY : TIP5_DIGEST);
    NO_UNROLL
    for (u32 turn = 0; turn < 4; turn++, lower++) {
        u64 *upper = lower + 4 * (WARP + 1);
        const typename Mixer::sums last = run_rounds(memory, terms, Mixer::take(*lower, *upper));
        *lower = Mixer::first_below_p(last);
        const u64 second = Mixer::word(last, 1);
        if (second_varies)
            *upper = second;
    }
}

/* Steps [step, end) for the warp's 32 guesses. `words` comes in as the owner's S-box outputs, and
 * goes out as those of step `end`, or as the block hash. */
template <class Mixer>
DEVICE void run_steps(u64 words[CAPACITY], group_memory<Mixer> &memory, u32 step, u32 end)
{
    warp_words &shared = memory.words[LOCAL_ID / WARP];
    const u32 me = LOCAL_ID % WARP;
    NO_UNROLL
    do {
        UNROLL
        for (u32 i = 0; i < CAPACITY; i++)
            shared[i][me] = i < TIP5_DIGEST || step == CAPACITY_STEP ? words[i] : 0;
        __syncwarp();
        take_turns(shared, memory, step);
        __syncwarp();
        UNROLL
        for (u32 i = 0; i < CAPACITY; i++)
            words[i] = shared[i][me];
        if (++step < STEPS)
            box_entry(words, memory.lookup, step);
    } while (step != end);
}

/* A group stays whole to the end: its threads past the last leaf compute, and claim nothing. */
template <class Mixer>
DEVICE void search(adit_claims *claims, const adit_plan *plan, adit_span span)
{
    SHARED group_memory<Mixer> memory;
    u32 loaded = GROUP_ID % span.parts; /* the stamp whose constants `memory` holds */
    set_up(memory, plan, loaded);
    for (u32 task = GROUP_ID; task < task_count(span); task = next_task(claims, &memory.drawn)) {
        const u32 i = task_leaf(span, task);
        u64 leaf[TIP5_DIGEST] = {span.first_leaf + i};

        /* The first pass makes the leaf, and each later one climbs from it under a stamp. */
        NO_UNROLL
        for (u32 k = task % span.parts, step = 0; k < span.stamps; step = PLAN_LEAF_STEPS) {
            if (k != loaded) {
                GROUP_BARRIER();
                set_entries(memory, plan, k, PLAN_LEAF_STEPS, PLAN_LEAF_STEPS + PLAN_STAMP_STEPS);
                loaded = k;
            }
            u64 words[CAPACITY] = {0};
            copy_digest(words, leaf);
            run_steps(words, memory, step, step ? STEPS : PLAN_LEAF_STEPS);
            if (step == 0) {
                copy_digest(leaf, words);
            } else {
                claim_if_won(claims, span, i, k, memory.limit, words[TIP5_DIGEST - 1]);
                k += span.parts;
            }
        }
    }
}

#endif
