/* Wins go to the node one at a time, each after a fresh look at the tip. So if the first of several
 * is refused the next still has its chance, and once one is the tip the rest are not sent. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/clock.h"
#include "source/neptune_node_state.h"

enum {
    MAX_ATTEMPTS = 3, /* sending a block twice does no harm */
    QUEUED_SECONDS = 60
};

static bool is_tip(const adit_neptune_node *node, adit_digest hash)
{
    return adit_digest_compare(node->tip, hash) == 0;
}

static const adit_neptune_template *template_of_win(const adit_neptune_node *node)
{
    return adit_neptune_job_template(node->base.wins[0].solution.job);
}

static void reject_win(adit_neptune_node *node)
{
    if (adit_neptune_job_stamping(node->base.wins[0].solution.job)->count > 0)
        adit_neptune_node_stop_restamping(node, "the node refused a restamped block");
    adit_node_settle(&node->base, ADIT_REJECTED, node->base.complaint.message);
}

static void accept_win(adit_neptune_node *node)
{
    adit_queued_block *place = &node->queued[0];
    for (size_t i = 1; i < NEPTUNE_MAX_QUEUED; i++)
        if (node->queued[i].since < place->since)
            place = &node->queued[i];
    const adit_neptune_template *template = template_of_win(node);
    *place =
        (adit_queued_block){node->sent_hash, template->parent, template->header.height, adit_now()};
    adit_node_settle(&node->base, ADIT_ACCEPTED, "");
}

/* The node's "success" means only that it has queued the block. */
static void follow(adit_neptune_node *node, adit_queued_block *block)
{
    if (is_tip(node, block->parent) && adit_now() - block->since < QUEUED_SECONDS)
        return;
    block->since = 0;
    char hash[ADIT_DIGEST_HEX_SIZE];
    adit_digest_to_hex(hash, block->hash);
    if (is_tip(node, block->hash))
        adit_node_say(&node->base, ADIT_LOG_GOOD, "block %" PRIu64 " became the tip: %s",
                      block->height, hash);
    else
        adit_node_say(&node->base, ADIT_LOG_WARNING,
                      "block %" PRIu64 " (%.16s...) was accepted but did not become the tip: %s",
                      block->height, hash,
                      is_tip(node, block->parent) ? "the tip has not moved; read the node's log"
                                                  : "another block did");
}

static void on_receipt(adit_node *base, const adit_http_reply *reply)
{
    adit_neptune_node *node = (adit_neptune_node *)base;
    adit_node_note_answer(base, reply->sent, reply->status ? reply->seconds : 0,
                          &base->lanes[NEPTUNE_CHAIN]);
    const adit_rpc_outcome outcome = adit_neptune_read_receipt(reply, &node->base.complaint);
    if (outcome == ADIT_RPC_RESULT) {
        accept_win(node);
    } else if (outcome == ADIT_RPC_INVALID_BLOCK) {
        node->base.doubted = true;
    } else if (outcome != ADIT_RPC_NO_ANSWER) {
        reject_win(node);
    } else {
        base->lanes[NEPTUNE_BLOCKS].due = adit_now() + 0.5;
    }
}

static void send_win(adit_neptune_node *node)
{
    const adit_solution *win = &node->base.wins[0].solution;
    adit_neptune_guess guess;
    adit_neptune_resolve(&guess, win->job, win->nonce);
    adit_error err;
    char *json = adit_neptune_submission(win->job, &guess, &err);
    if (!json) {
        adit_node_settle(&node->base, ADIT_REJECTED, err.message);
        return;
    }
    node->sent_hash = guess.hash;
    node->base.sending = true;
    adit_node_lane_ask(
        &node->base.lanes[NEPTUNE_BLOCKS],
        (adit_http_request){
            .path = "/", .json = json, .timeout = NEPTUNE_TRANSFER_TIMEOUTS * node->base.timeout},
        on_receipt);
    free(json);
}

/* The oldest win was sent, and called invalid or not answered. The tip tells the rest. */
static void judge_by_tip(adit_neptune_node *node)
{
    const bool moved = !is_tip(node, template_of_win(node)->parent);
    if (is_tip(node, node->sent_hash)) {
        accept_win(node);
    } else if (!node->base.doubted) {
        if (moved || node->base.attempts == MAX_ATTEMPTS)
            adit_node_settle(&node->base, ADIT_UNANSWERED, node->base.complaint.message);
        else if (adit_node_lane_ready(&node->base.lanes[NEPTUNE_BLOCKS]))
            send_win(node);
    } else if (moved) {
        adit_node_settle(&node->base, ADIT_STALE,
                         "another block became the tip first (InvalidBlock)");
    } else {
        adit_error_set(&node->base.complaint, ADIT_E_PROTOCOL,
                       "the node calls it an InvalidBlock, which usually means stale, but the tip "
                       "has not moved; read the node's log, and look for a newer adit");
        node->base.lanes[NEPTUNE_TEMPLATES].due = 0;
        reject_win(node);
    }
}

void adit_neptune_node_submit_wins(adit_neptune_node *node)
{
    adit_node *base = &node->base;
    const adit_node_lane *chain = &base->lanes[NEPTUNE_CHAIN];
    if (chain->vouched < base->last_answer)
        return;
    for (size_t i = 0; i < NEPTUNE_MAX_QUEUED; i++)
        if (node->queued[i].since > 0)
            follow(node, &node->queued[i]);
    if (base->sending)
        return;
    if (base->attempts > 0)
        judge_by_tip(node);
    while (adit_node_win_waits(base) && !is_tip(node, template_of_win(node)->parent))
        adit_node_settle(base, ADIT_STALE, "the chain had moved on to another block");
    if (adit_node_win_waits(base) && adit_node_lane_ready(&base->lanes[NEPTUNE_BLOCKS]))
        send_win(node);
}
