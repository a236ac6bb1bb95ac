#include "coins/ergo/search/tuning.h"

#include <inttypes.h>
#include <stdio.h>

#include "coins/ergo/search/params.h"

#define SET(strategy) ADIT_VALUE_SET(ADIT_STRATEGY_##strategy)
#define FETCHING (SET(FETCH) | SET(PACK_FETCH))
#define PACKING (SET(PACK) | SET(COMPUTE) | SET(PACK_FETCH))
#define WITH(strategies) .parent = ADIT_KNOB_STRATEGY, .when = (strategies)

/* clang-format off */
const adit_knob adit_autolykos_knobs[] = {
    {"threads", "512|768|1024", .ordered = false},
    {"fetched", "2|4|8|14|22|32|45|60|80|100|120|145|175|210|250|300|370|450|600|800|1000",
     .ordered = true, WITH(FETCHING)},
    {"strategy", "whole|drop|pack|compute|fetch|pack-fetch", .ordered = false},
    {"computed", "1|2|3|4|5|6|7|8|9|10|11|12|13|14|15|16|17|18|19|20|21|22|23|24|25|26|27|28|29|30|"
                 "31|32", .ordered = true, WITH(SET(COMPUTE))},
    {"load", "nc|cs|plain|texture", WITH(~PACKING)},
    {"reads", "paired|single", .ordered = false},
    {"blake2b", "unrolled|compact", .ordered = false},
    {"multiplier", "on|off", WITH(SET(WHOLE) | PACKING)},
    {"group", "64|128|256", .parent = ADIT_KNOB_BLAKE2B, .when = ADIT_VALUE_SET(0)},
    {"l2", "32|64|128", .ordered = false},
    {"build-multiplier", "on|off", .ordered = false},
    {0},
};
/* clang-format on */

/* Where the tuner starts. With this share of the rows, packing begins to pay on the cards timed. */
#define PACK_BELOW 0.955

/* Any other load costs a second coin up to a quarter of its rate. */
#define TEXTURE_HEAD_START 0.06

/* Over a restless bus, a larger fetch would now and then win by luck, and cost some 3%. */
#define L2_HEAD_START 0.02

uint32_t adit_strategy_row_size(adit_strategy strategy)
{
    return ADIT_VALUE_SET(strategy) & PACKING ? 31 : 32;
}

bool adit_strategy_fetches(adit_strategy strategy)
{
    return ADIT_VALUE_SET(strategy) & FETCHING;
}

uint32_t adit_choice_number(const adit_choice *choice, size_t knob)
{
    return adit_knob_number(&adit_autolykos_knobs[knob], choice->of[knob]);
}

static void offer_all(adit_tuning *tuning, size_t knob)
{
    tuning->offered[knob] = adit_knob_all_values(&adit_autolykos_knobs[knob]);
}

static void pin(adit_tuning *tuning, size_t knob)
{
    tuning->offered[knob] &= ADIT_VALUE_SET(tuning->start.of[knob]);
}

/* Offers the values of a numeric knob up to `most`, and starts from the last up to `start`. */
static void offer_up_to(adit_tuning *tuning, size_t knob, uint32_t start, uint32_t most)
{
    const adit_knob *described = &adit_autolykos_knobs[knob];
    for (uint8_t place = 0; place < 32 && adit_knob_all_values(described) >> place; place++) {
        const uint32_t number = adit_knob_number(described, place);
        if (number <= most || place == 0)
            tuning->offered[knob] |= ADIT_VALUE_SET(place);
        if (number <= adit_min(start, most))
            tuning->start.of[knob] = place;
    }
}

/* Beside another coin, what is fastest for Ergo alone would take from the other: so the rounds are
 * a loop where they can be, with additions on the multiplier if the kernel has that form, and only
 * the way to read is tuned. Without priorities the kernel is steady.cl, which has one way. */
static void offer_for_whole(adit_tuning *tuning, const adit_device_info *info, bool leave_room)
{
    tuning->offered[ADIT_KNOB_STRATEGY] = SET(WHOLE);
    tuning->start.of[ADIT_KNOB_MULTIPLIER] = ADIT_OFF;
    offer_all(tuning, ADIT_KNOB_READS);
    offer_up_to(tuning, ADIT_KNOB_GROUP, ADIT_SEARCH_GROUP, info->max_group_size);
    if (info->capability > 0)
        offer_all(tuning, ADIT_KNOB_BLAKE2B);
    if (!leave_room)
        return;
    if (info->capability > 0) {
        tuning->start.of[ADIT_KNOB_BLAKE2B] = ADIT_BLAKE2B_COMPACT;
        tuning->start.of[ADIT_KNOB_MULTIPLIER] = ADIT_ON;
        tuning->start.of[ADIT_KNOB_LOAD] = ADIT_LOAD_TEXTURE;
        tuning->head_start[ADIT_KNOB_LOAD] = TEXTURE_HEAD_START;
        offer_all(tuning, ADIT_KNOB_LOAD);
    }
    pin(tuning, ADIT_KNOB_BLAKE2B);
    pin(tuning, ADIT_KNOB_GROUP);
    tuning->offered[ADIT_KNOB_MULTIPLIER] = 0;
    if (!info->has_priorities)
        tuning->offered[ADIT_KNOB_LOAD] = tuning->offered[ADIT_KNOB_READS] = 0;
}

/* A strategy that fetches comes first: only with its memory can all the others be rehearsed. */
static adit_strategy first_strategy(const adit_layouts *layouts, uint32_t offered)
{
    const adit_layout *plain = &layouts->of[ADIT_STRATEGY_DROP];
    const bool packs = plain->resident < PACK_BELOW * plain->rows;
    if (offered & SET(PACK_FETCH) && (packs || !(offered & SET(FETCH))))
        return ADIT_STRATEGY_PACK_FETCH;
    if (offered & SET(FETCH))
        return ADIT_STRATEGY_FETCH;
    if (offered & SET(COMPUTE) && adit_layout_rows_to_compute(&layouts->of[ADIT_STRATEGY_COMPUTE]))
        return ADIT_STRATEGY_COMPUTE;
    return packs && offered & SET(PACK) ? ADIT_STRATEGY_PACK : ADIT_STRATEGY_DROP;
}

/* A launch keeps its places to its end, so it leaves some if another coin needs them. Without
 * priorities, the balance says how many. */
static void offer_for_part(adit_tuning *tuning, const adit_device_info *info,
                           const adit_layouts *layouts, bool leave_room)
{
    uint32_t *strategies = &tuning->offered[ADIT_KNOB_STRATEGY];
    for (adit_strategy strategy = 0; strategy < ADIT_STRATEGIES; strategy++)
        *strategies |= adit_layout_is_bare(&layouts->of[strategy]) ? 0 : ADIT_VALUE_SET(strategy);
    tuning->start.of[ADIT_KNOB_STRATEGY] = (uint8_t)first_strategy(layouts, *strategies);
    offer_up_to(tuning, ADIT_KNOB_FETCHED, 175, UINT32_MAX);
    offer_up_to(tuning, ADIT_KNOB_THREADS, 1024, leave_room ? 768 : 1024);
    if (leave_room && !info->has_priorities)
        tuning->offered[ADIT_KNOB_THREADS] = 0;
    tuning->head_start[ADIT_KNOB_L2] = L2_HEAD_START;
    if (*strategies & SET(COMPUTE))
        offer_up_to(tuning, ADIT_KNOB_COMPUTED,
                    adit_layout_rows_to_compute(&layouts->of[ADIT_STRATEGY_COMPUTE]), 32);
}

/* Free memory differs a little from run to run, which should not count as a new situation. */
static void describe_situation(adit_tuning *tuning, adit_device *dev, const adit_layouts *layouts,
                               bool leave_room)
{
    const adit_layout *whole = &layouts->of[ADIT_STRATEGY_WHOLE];
    const adit_layout *plain =
        adit_layout_is_bare(whole) ? &layouts->of[ADIT_STRATEGY_DROP] : whole;
    const adit_layout *far = &layouts->of[ADIT_STRATEGY_FETCH];
    const uint64_t fetchable =
        far->resident ? UINT64_C(8) * (far->reach - far->resident) / (far->rows - far->resident)
                      : 0;
    snprintf(tuning->situation, sizeof tuning->situation,
             "%s %" PRIu32 " %" PRIu64 " %" PRIu64 " %" PRIx32 " %d %d",
             adit_api_name(adit_device_describe(dev)), plain->rows,
             UINT64_C(200) * plain->resident / plain->rows, fetchable,
             tuning->offered[ADIT_KNOB_STRATEGY], leave_room, tuning->untimed);
}

/* A processor's driver compiles slowly, and has little to gain, so only a GPU is timed. */
adit_tuning adit_search_tuning(adit_device *dev, const adit_layouts *layouts, bool leave_room,
                               bool timed)
{
    const adit_device_info *info = adit_device_describe(dev);
    const adit_device_facts facts = adit_device_inspect(dev);
    adit_tuning tuning = {.subject = "the autolykos2 search",
                          .unit = "H/s",
                          .knobs = adit_autolykos_knobs,
                          .untimed = !timed || !info->is_gpu || info->is_host};
    tuning.offered[ADIT_KNOB_LOAD] =
        ADIT_VALUE_SET(ADIT_LOAD_READ_ONLY) | ADIT_VALUE_SET(ADIT_LOAD_STREAMING);
    if (facts.takes_ptx) {
        tuning.offered[ADIT_KNOB_LOAD] |= ADIT_VALUE_SET(ADIT_LOAD_PLAIN);
        offer_all(&tuning, ADIT_KNOB_MULTIPLIER);
    }
    if (facts.sets_fetch_size)
        offer_all(&tuning, ADIT_KNOB_L2);
    if (adit_layout_is_bare(&layouts->of[ADIT_STRATEGY_WHOLE]))
        offer_for_part(&tuning, info, layouts, leave_room);
    else
        offer_for_whole(&tuning, info, leave_room);
    describe_situation(&tuning, dev, layouts, leave_room);
    return tuning;
}

adit_tuning adit_build_tuning(adit_device *dev, bool timed)
{
    const bool has_choice = adit_device_inspect(dev).takes_ptx;
    adit_tuning tuning = {.subject = "the table's build",
                          .unit = "rows/s",
                          .knobs = adit_autolykos_knobs,
                          .untimed = !timed || !has_choice};
    if (has_choice)
        offer_all(&tuning, ADIT_KNOB_BUILD_MULTIPLIER);
    snprintf(tuning.situation, sizeof tuning.situation, "%s %d",
             adit_api_name(adit_device_describe(dev)), tuning.untimed);
    return tuning;
}
