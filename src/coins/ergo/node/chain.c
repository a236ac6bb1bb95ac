/* Looks for our blocks in an Ergo node's best chain. The node does not say what id it gave a block,
 * so each is known by its nonce until its header has been read. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "coins/ergo/node/state.h"
#include "os/clock.h"

/* In seconds. */
static const double look_period = 0.1, retry_period = 1;
static const double longest_silence = 2; /* about a block whose id or reward is not known yet */

static void forget(adit_ergo_node *node, adit_ergo_posted *posted)
{
    const adit_ergo_posted *end = node->posted + --node->posted_count;
    memmove(posted, posted + 1, (size_t)(end - posted) * sizeof *posted);
}

void adit_ergo_chain_expect(adit_ergo_node *node, const adit_solution *solution, bool taken)
{
    if (node->posted_count == ADIT_ERGO_MAX_POSTED) {
        if (node->posted[0].taken > 0)
            adit_found_add(&node->base.found, &node->posted[0].block);
        forget(node, node->posted);
    }
    node->posted[node->posted_count++] =
        (adit_ergo_posted){.block = {.height = solution->job->height, .nonce = solution->nonce},
                           .taken = taken ? adit_now() : 0};
}

adit_ergo_posted *adit_ergo_chain_find(adit_ergo_node *node, const adit_solution *solution)
{
    for (size_t i = 0; i < node->posted_count; i++)
        if (node->posted[i].block.height == solution->job->height &&
            node->posted[i].block.nonce == solution->nonce)
            return &node->posted[i];
    return NULL;
}

static bool is_awaited(adit_ergo_node *node, const adit_ergo_posted *posted)
{
    return adit_ergo_in_doubt(node) &&
           adit_ergo_chain_find(node, &node->base.wins[0].solution) == posted;
}

void adit_ergo_chain_announce(adit_ergo_node *node, bool all)
{
    for (size_t i = 0; i < node->posted_count;) {
        adit_ergo_posted *posted = &node->posted[i];
        const bool known = posted->priced && (*posted->block.id || posted->beaten);
        if (posted->taken > 0 && (all || known || adit_now() - posted->taken >= longest_silence)) {
            adit_found_add(&node->base.found, &posted->block);
            forget(node, posted);
        } else {
            i++;
        }
    }
}

/* Returns whether the block in question is this one. */
static bool identify(const adit_ergo_node *node, adit_found_block *block, uint64_t nonce)
{
    const bool same = block->height == node->question.height && block->nonce == nonce;
    if (same)
        snprintf(block->id, sizeof block->id, "%s", node->id);
    return same;
}

/* A nonce that lost is looked for until its rival has a block on top. */
static void recognise(adit_ergo_node *node, uint64_t nonce)
{
    const adit_chain_sighting *question = &node->question;
    for (size_t i = 0; i < node->base.found.count; i++)
        identify(node, &node->base.found.followed[i], nonce);
    for (size_t i = node->posted_count; i-- > 0;) {
        adit_ergo_posted *posted = &node->posted[i];
        if (posted->block.height != question->height)
            continue;
        posted->beaten = !identify(node, &posted->block, nonce);
        if (posted->taken > 0)
            continue;
        if (!posted->beaten)
            posted->taken = adit_now();
        else if (question->tip_height > question->height && !is_awaited(node, posted))
            forget(node, posted);
    }
}

static void conclude(adit_ergo_node *node)
{
    for (size_t i = 0; i < node->posted_count; i++) {
        if (node->posted[i].block.height == node->question.height) {
            node->posted[i].looked = adit_now();
            node->posted[i].tips = node->question.tips;
        }
    }
    node->said_no_chain = false;
    node->question.id = *node->id ? node->id : NULL;
    adit_found_see(&node->base.found, &node->question);
}

static void fail(adit_ergo_node *node, const adit_http_reply *reply, const adit_error *err)
{
    adit_node *base = &node->base;
    const bool final = reply->status != 0 && !adit_http_may_pass(reply->status);
    const bool news = final && !node->said_no_chain;
    adit_node_say(base, news ? ADIT_LOG_WARNING : ADIT_LOG_DEBUG,
                  "cannot follow blocks into its chain; let /blocks through to the node: %s",
                  err->message);
    node->said_no_chain |= final;
    base->channels[ADIT_ERGO_CHAIN].due = adit_now() + retry_period;
    if (!final)
        return;
    adit_ergo_chain_announce(node, true);
    base->found.count = node->posted_count = 0;
}

static void on_header(adit_node *base, const adit_http_reply *reply)
{
    adit_ergo_node *node = (adit_ergo_node *)base;
    uint64_t nonce;
    adit_error err;
    if (!adit_ergo_read_nonce(&nonce, reply, &err)) {
        fail(node, reply, &err);
        return;
    }
    recognise(node, nonce);
    conclude(node);
}

static void ask(adit_ergo_node *node, void (*done)(adit_node *, const adit_http_reply *))
{
    adit_node_channel_ask(&node->base.channels[ADIT_ERGO_CHAIN],
                          (adit_http_request){.path = node->path}, done);
}

static void on_ids(adit_node *base, const adit_http_reply *reply)
{
    adit_ergo_node *node = (adit_ergo_node *)base;
    adit_error err;
    if (!adit_ergo_read_best_id(node->id, reply, &err)) {
        fail(node, reply, &err);
    } else if (*node->id) {
        snprintf(node->path, sizeof node->path, "/blocks/%s/header", node->id);
        ask(node, on_header);
    } else {
        conclude(node);
    }
}

static void on_reward(adit_node *base, const adit_http_reply *reply)
{
    adit_ergo_node *node = (adit_ergo_node *)base;
    for (size_t i = 0; i < node->posted_count; i++) {
        if (node->posted[i].block.height == node->question.height) {
            node->posted[i].block.reward = adit_ergo_read_reward(reply);
            node->posted[i].priced = true;
        }
    }
}

static void ask_at(adit_ergo_node *node, const char *route, uint64_t height,
                   void (*done)(adit_node *, const adit_http_reply *))
{
    snprintf(node->path, sizeof node->path, "/%s/at/%" PRIu64, route, height);
    node->question = (adit_chain_sighting){
        .height = height, .tip_height = node->candidate.height - 1, .tips = node->base.found.tips};
    ask(node, done);
}

static bool is_due(adit_ergo_node *node, const adit_ergo_posted *posted)
{
    const bool urgent = posted->taken > 0 || is_awaited(node, posted);
    return !*posted->block.id && (posted->tips != node->base.found.tips ||
                                  (urgent && adit_now() - posted->looked >= look_period));
}

void adit_ergo_chain_step(adit_ergo_node *node)
{
    adit_ergo_chain_announce(node, false);
    if (!adit_node_channel_ready(&node->base.channels[ADIT_ERGO_CHAIN]))
        return;
    for (size_t i = node->posted_count; i-- > 0;) {
        const adit_ergo_posted *posted = &node->posted[i];
        if (is_due(node, posted)) {
            ask_at(node, "blocks", posted->block.height, on_ids);
            return;
        }
        if (posted->taken > 0 && !posted->priced) {
            ask_at(node, "emission", posted->block.height, on_reward);
            return;
        }
    }
    const adit_found_block *block = adit_found_due(&node->base.found);
    if (block)
        ask_at(node, "blocks", block->height, on_ids);
}
