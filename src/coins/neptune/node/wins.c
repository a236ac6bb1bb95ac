/* Wins go to the node one at a time, each after a fresh look at the tip. So if the first of several
 * is refused the next still has its chance, and once one is the tip the rest are not sent. */
#include "coins/neptune/node/wins.h"

#include <math.h>

#include "coins/neptune/flags.h"
#include "coins/neptune/node/work.h"
#include "os/clock.h"

enum {
    LEAST_ATTEMPTS = 3 /* sending a block twice does no harm */
};

/* In seconds. */
static const double resend_pause = 0.5, longest_resend_pause = 5, least_effort = 15,
                    slow_delivery = 2, queue_wait = 15;

static const adit_job *oldest_job(const adit_neptune_wins *wins)
{
    return wins->node->wins[0].solution.job;
}

static bool tip_has_moved(const adit_neptune_wins *wins)
{
    return !adit_neptune_is_tip(wins->chain, adit_neptune_job_template(oldest_job(wins))->parent);
}

static void drop_solved(adit_neptune_wins *wins, bool settled)
{
    adit_neptune_solved_release(wins->solved, settled);
    wins->solved = NULL;
}

static void settle(adit_neptune_wins *wins, adit_verdict verdict, const char *reason)
{
    drop_solved(wins, verdict == ADIT_ACCEPTED || verdict == ADIT_STALE);
    adit_node_settle(wins->node, verdict, reason);
}

static bool solve(adit_neptune_wins *wins, adit_error *err)
{
    if (wins->solved)
        return true;
    const adit_solution *win = &wins->node->wins[0].solution;
    adit_neptune_guess guess;
    adit_neptune_resolve(&guess, win->job, win->nonce);
    const adit_neptune_header header = adit_neptune_job_header(win->job, guess.stamp);
    wins->solved = adit_neptune_solve(adit_neptune_job_template(win->job), &header, &guess.pow,
                                      guess.hash, err);
    wins->solved_from = *win;
    return wins->solved != NULL;
}

static void keep(adit_neptune_wins *wins)
{
    const adit_node *node = wins->node;
    adit_error ignored;
    if (node->win_count > 0 && solve(wins, &ignored))
        adit_neptune_solved_keep(wins->solved, &node->endpoint.url,
                                 adit_flag(node->endpoint.flags, ADIT_NEPTUNE_NODE_COOKIE).text,
                                 node->host.log);
}

static void reject(adit_neptune_wins *wins)
{
    if (adit_neptune_job_stamping(oldest_job(wins))->count > 0 && !wins->restamp_refused) {
        wins->restamp_refused = true;
        adit_node_say(wins->node, ADIT_LOG_WARNING,
                      "the node refused a restamped block, so its templates keep their own "
                      "timestamps from now on");
    }
    settle(wins, ADIT_REJECTED, wins->node->complaint.message);
}

static void accept(adit_neptune_wins *wins)
{
    const adit_neptune_template *template = adit_neptune_job_template(oldest_job(wins));
    adit_found_block block = {.height = template->header.height,
                              .reward = adit_neptune_template_reward(template)};
    adit_digest_to_hex(block.id, wins->solved->hash);
    adit_found_add(&wins->node->found, &block);
    wins->taken_on = template->parent;
    wins->taken_at = adit_now();
    settle(wins, ADIT_ACCEPTED, "");
}

static void on_receipt(void *context, const adit_neptune_answer *answer)
{
    adit_neptune_wins *wins = context;
    adit_node *node = wins->node;
    if (!adit_node_channel_end(&node->channels[ADIT_CHANNEL_BLOCKS], answer->reached,
                               answer->seconds))
        return;
    adit_node_note_answer(node, answer->sent, answer->reached ? answer->seconds : 0,
                          &node->channels[ADIT_CHANNEL_CHAIN]);
    node->complaint = answer->err;
    if (answer->outcome == ADIT_RPC_RESULT) {
        accept(wins);
    } else if (answer->outcome == ADIT_RPC_INVALID_BLOCK) {
        node->doubted = true;
    } else if (answer->outcome != ADIT_RPC_NO_ANSWER) {
        keep(wins);
        reject(wins);
    } else {
        keep(wins);
        node->channels[ADIT_CHANNEL_BLOCKS].due =
            adit_now() + fmin(resend_pause * (node->attempts + 1) / 2, longest_resend_pause);
        node->channels[ADIT_CHANNEL_TEMPLATES].due =
            0; /* a relay that has restarted needs to see it */
    }
    adit_node_step(node);
}

static void send_oldest(adit_neptune_wins *wins)
{
    adit_node *node = wins->node;
    adit_error err;
    if (!adit_node_channel_ready(&node->channels[ADIT_CHANNEL_BLOCKS]))
        return;
    if (!solve(wins, &err)) {
        settle(wins, ADIT_REJECTED, err.message);
        return;
    }
    node->sending = true;
    adit_node_channel_begin(&node->channels[ADIT_CHANNEL_BLOCKS]);
    wins->link->ask(wins->link,
                    &(adit_neptune_query){.topic = ADIT_ASK_SUBMIT,
                                          .solved = wins->solved,
                                          .timeout = ADIT_NEPTUNE_TRANSFER_TIMEOUTS * node->timeout,
                                          .done = on_receipt,
                                          .context = wins});
}

/* The oldest win was sent, and refused or not answered. The chain tells the rest. */
static void judge_by_chain(adit_neptune_wins *wins, const adit_neptune_answer *at_its_height)
{
    adit_node *node = wins->node;
    if (at_its_height->has_digest && adit_digest_equal(at_its_height->digest, wins->solved->hash))
        accept(wins);
    else if (node->doubted || at_its_height->outcome == ADIT_RPC_RESULT)
        settle(wins, ADIT_STALE, "another block became the tip first");
    else
        settle(wins, ADIT_UNANSWERED, node->complaint.message);
}

/* The tip and its parent are known without asking. */
static bool recall(adit_neptune_answer *answer, const adit_neptune_chain *chain, uint64_t height)
{
    const adit_neptune_header *tip = &chain->header;
    *answer = (adit_neptune_answer){.has_digest = height <= tip->height,
                                    .digest = height == tip->height ? chain->tip : tip->prev_block};
    return height + 1 >= tip->height;
}

static bool is_in_doubt(const adit_neptune_wins *wins)
{
    const adit_node *node = wins->node;
    return wins->solved && node->attempts > 0 && !node->sending && tip_has_moved(wins);
}

static void take_sighting(adit_neptune_wins *wins, const adit_neptune_answer *answer)
{
    char id[ADIT_DIGEST_HEX_SIZE];
    adit_chain_sighting sighting = wins->sighting;
    if (is_in_doubt(wins) && wins->solved->height == sighting.height &&
        sighting.tips == wins->chain->tips)
        judge_by_chain(wins, answer);
    sighting.id = answer->has_digest ? adit_digest_to_hex(id, answer->digest) : NULL;
    if (answer->outcome != ADIT_RPC_RESULT && !wins->told_of_archive) {
        wins->told_of_archive = true;
        adit_node_say(wins->node, ADIT_LOG_WARNING, "found blocks cannot be followed: %s",
                      answer->err.message);
    }
    if (answer->outcome == ADIT_RPC_RESULT)
        adit_found_see(&wins->node->found, &sighting);
    else
        adit_found_drop(&wins->node->found, sighting.height);
}

static void on_sighting(void *context, const adit_neptune_answer *answer)
{
    adit_neptune_wins *wins = context;
    adit_node_channel *channel = &wins->node->channels[ADIT_CHANNEL_CHAIN];
    if (!adit_node_channel_end(channel, answer->reached, answer->seconds))
        return;
    if (answer->outcome == ADIT_RPC_NO_ANSWER)
        wins->look_after = adit_now() + 1;
    else
        take_sighting(wins, answer);
    adit_node_step(wins->node);
}

/* Looks up the height of the win that is in doubt, or else of a block that is followed. */
static void look_at_chain(adit_neptune_wins *wins)
{
    adit_node *node = wins->node;
    const adit_neptune_chain *chain = wins->chain;
    adit_node_channel *channel = &node->channels[ADIT_CHANNEL_CHAIN];
    node->found.tips = chain->tips;
    const adit_found_block *due = adit_found_due(&node->found);
    const bool in_doubt = is_in_doubt(wins);
    if (in_doubt && chain->header_state == ADIT_HEADER_WITHHELD) {
        judge_by_chain(wins, &(adit_neptune_answer){.outcome = ADIT_RPC_REFUSED,
                                                    .has_digest = true,
                                                    .digest = chain->tip});
        return;
    }
    if ((!due && !in_doubt) || chain->header_state != ADIT_HEADER_KNOWN || channel->busy ||
        adit_now() < wins->look_after)
        return;
    wins->sighting = (adit_chain_sighting){.height = in_doubt ? wins->solved->height : due->height,
                                           .tip_height = chain->header.height,
                                           .tips = chain->tips};
    adit_neptune_answer known;
    if (recall(&known, chain, wins->sighting.height)) {
        take_sighting(wins, &known);
        return;
    }
    adit_node_channel_begin(channel);
    wins->link->ask(wins->link, &(adit_neptune_query){.topic = ADIT_ASK_BLOCK_AT,
                                                      .height = wins->sighting.height,
                                                      .timeout = node->timeout,
                                                      .done = on_sighting,
                                                      .context = wins});
}

/* The oldest win was sent, and the tip is still its parent. It gives way only to a later win. */
static void try_again(adit_neptune_wins *wins)
{
    adit_node *node = wins->node;
    if (node->doubted) {
        adit_error_set(&node->complaint, ADIT_E_PROTOCOL,
                       "the node calls it invalid, which usually means stale, but the tip "
                       "has not moved; read the node's log, and look for a newer adit");
        node->channels[ADIT_CHANNEL_TEMPLATES].due = 0;
        reject(wins);
    } else if (node->win_count > 1 && node->attempts >= LEAST_ATTEMPTS &&
               adit_now() - fmax(node->wins[0].found, wins->node_away_at) >=
                   adit_node_period(node, least_effort)) {
        settle(wins, ADIT_UNANSWERED, node->complaint.message);
    } else {
        send_oldest(wins);
    }
}

/* A node's "yes" means only that it has queued the block. A second would be its rival. */
static bool has_one_queued(const adit_neptune_wins *wins)
{
    return adit_neptune_is_tip(wins->chain, wins->taken_on) &&
           adit_now() - wins->taken_at < adit_node_period(wins->node, queue_wait);
}

/* The node gives up on a win that has waited too long, and its file stays. */
static void forget_abandoned(adit_neptune_wins *wins)
{
    const adit_solution *oldest = &wins->node->wins[0].solution;
    if (wins->solved && (wins->node->win_count == 0 || oldest->job != wins->solved_from.job ||
                         oldest->nonce != wins->solved_from.nonce))
        drop_solved(wins, false);
}

void adit_neptune_wins_step(adit_neptune_wins *wins)
{
    adit_node *node = wins->node;
    const adit_node_channel *chain = &node->channels[ADIT_CHANNEL_CHAIN];
    forget_abandoned(wins);
    if (chain->troubled_since > 0)
        wins->node_away_at = adit_now();
    if (node->win_count > 0 && !tip_has_moved(wins) && !has_one_queued(wins) && !node->doubted &&
        (chain->troubled_since > 0 || adit_now() - node->wins[0].found >= slow_delivery))
        keep(wins);
    if (chain->vouched < node->last_answer)
        return;
    if (node->attempts > 0 && !node->sending && !tip_has_moved(wins))
        try_again(wins);
    look_at_chain(wins);
    while (adit_node_win_waits(node) && tip_has_moved(wins))
        settle(wins, ADIT_STALE, "the chain had moved on to another block");
    if (adit_node_win_waits(node) && !has_one_queued(wins))
        send_oldest(wins);
}

void adit_neptune_wins_finish(adit_neptune_wins *wins)
{
    forget_abandoned(wins);
    if (wins->node->win_count > 0 && !tip_has_moved(wins) && !has_one_queued(wins))
        keep(wins);
    drop_solved(wins, false);
}
