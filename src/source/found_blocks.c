#include "source/found_blocks.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "os/clock.h"

static const double longest_absence = 60; /* seconds for a node to put a block in its chain */

static void forget(adit_found_blocks *blocks, adit_found_block *block)
{
    const adit_found_block *end = blocks->followed + --blocks->count;
    memmove(block, block + 1, (size_t)(end - block) * sizeof *block);
}

static void tell(const adit_found_blocks *blocks, const adit_found_block *block, adit_tone tone,
                 const char *news)
{
    adit_log_event(blocks->log, ADIT_EVENT_BLOCK, tone, "%s: block %" PRIu64 " %s%s%s",
                   blocks->node, block->height, news, *block->id ? "; id " : "", block->id);
}

void adit_found_add(adit_found_blocks *blocks, const adit_found_block *block)
{
    if (blocks->count == ADIT_MAX_FOLLOWED) {
        tell(blocks, blocks->followed, ADIT_LOG_WARNING, "is no longer followed: too many are");
        forget(blocks, blocks->followed);
    }
    adit_found_block *added = &blocks->followed[blocks->count++];
    *added = *block;
    added->since = adit_now();
    added->seen_at_tip = blocks->tips - 1;
    added->doubted = false;
    blocks->totals[ADIT_BLOCK_FOUND]++;

    char reward[48] = "";
    if (block->reward > 0)
        snprintf(reward, sizeof reward, ", reward %.6g %s", block->reward, blocks->unit);
    adit_log_event(blocks->log, ADIT_EVENT_BLOCK, ADIT_LOG_GOOD,
                   "%s: BLOCK FOUND at height %" PRIu64 "%s%s%s", blocks->node, block->height,
                   reward, *block->id ? ", id " : "", block->id);
}

static bool is_overdue(const adit_found_block *block)
{
    return block->since > 0 && adit_now() - block->since >= longest_absence;
}

adit_found_block *adit_found_due(adit_found_blocks *blocks)
{
    for (size_t i = 0; i < blocks->count; i++)
        if (blocks->followed[i].seen_at_tip != blocks->tips || is_overdue(&blocks->followed[i]))
            return &blocks->followed[i];
    return NULL;
}

/* A rival at the very tip can still be displaced, so it takes one block more to orphan ours.
 * Returns ADIT_BLOCK_FOUND while that is all there is to say. */
static adit_block_fate judge(const adit_found_blocks *blocks, adit_found_block *block,
                             const adit_chain_sighting *sighting)
{
    const bool ours = sighting->id && strcmp(sighting->id, block->id) == 0;
    if (ours && sighting->tip_height >= block->height + ADIT_BLOCK_DEPTH)
        return ADIT_BLOCK_CONFIRMED;
    if (!ours && sighting->id && sighting->tip_height > block->height)
        return ADIT_BLOCK_ORPHANED;
    if (!sighting->id && !is_overdue(block))
        return ADIT_BLOCK_FOUND;
    if (ours && block->since > 0)
        tell(blocks, block, ADIT_LOG_GOOD, "is in the chain");
    else if (!ours && !block->doubted)
        tell(blocks, block, ADIT_LOG_WARNING,
             sighting->id ? "has a rival, which the node prefers for now"
                          : "was accepted, but is not in the node's chain; read the node's log");
    block->since = 0;
    block->doubted = !ours;
    return ADIT_BLOCK_FOUND;
}

void adit_found_see(adit_found_blocks *blocks, const adit_chain_sighting *sighting)
{
    for (size_t i = blocks->count; i-- > 0;) {
        adit_found_block *block = &blocks->followed[i];
        if (block->height != sighting->height)
            continue;
        block->seen_at_tip = sighting->tips;
        const adit_block_fate fate = judge(blocks, block, sighting);
        if (fate == ADIT_BLOCK_FOUND)
            continue;
        char news[64] = "was orphaned: another took its place, and it pays nothing";
        if (fate == ADIT_BLOCK_CONFIRMED)
            snprintf(news, sizeof news, "is confirmed, %" PRIu64 " blocks deep",
                     sighting->tip_height - block->height);
        tell(blocks, block, fate == ADIT_BLOCK_CONFIRMED ? ADIT_LOG_GOOD : ADIT_LOG_WARNING, news);
        blocks->totals[fate]++;
        forget(blocks, block);
    }
}

void adit_found_drop(adit_found_blocks *blocks, uint64_t height)
{
    for (size_t i = blocks->count; i-- > 0;)
        if (blocks->followed[i].height == height)
            forget(blocks, &blocks->followed[i]);
}
