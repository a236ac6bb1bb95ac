#include "coins/neptune/node/node.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "coins/endpoint.h"
#include "coins/neptune/address.h"
#include "coins/neptune/flags.h"
#include "coins/neptune/node/restamp.h"
#include "coins/neptune/node/wins.h"
#include "os/clock.h"
#include "source/health.h"

/* In seconds. A whole block is asked for less often than a puzzle, or a relay's summary of it. */
static const double tip_period = 0.2, idle_template_period = 0.25, light_template_period = 1,
                    heavy_template_period = 10, stamp_period = 10, longest_idle = 1200,
                    longest_back_off = 30;

/* A tip as old as 15 blocks is no part of a living chain, unless the node is just catching up. */
static const double oldest_tip = 15 * 588, catching_up = 30;

typedef struct neptune_node {
    adit_node base;
    adit_neptune_link *link;
    adit_neptune_payee payee;
    adit_neptune_wins wins;

    adit_neptune_chain chain;
    adit_neptune_topic topic; /* of the chain's query that is under way */
    double tip_changed;
    double outdated_since; /* when its tips began to be too old; or 0 */
    uint64_t clock_ms;     /* the node's, when ours read `clock_read`; 0 if it does not tell */
    double clock_read;

    const adit_neptune_template
        *template;     /* the latest, which may be for an older or a newer tip */
    double idle_since; /* when the log last said that there is no template; 0 while there is one */
    double back_off;   /* after a template with a wrong digest; 0 after a sound one */
    bool starved;      /* that has lasted too long */
    bool warned_of_members;

    const adit_job *job; /* made from the template, or NULL */
    double job_made;
} neptune_node;

static bool template_is_current(const neptune_node *node)
{
    return node->template && adit_neptune_is_tip(&node->chain, node->template->parent);
}

static void drop_job(neptune_node *node)
{
    adit_job_release(node->job);
    node->job = NULL;
}

static void give_up(neptune_node *node, adit_error err)
{
    err.code = ADIT_E_INPUT;
    adit_neptune_wins_finish(&node->wins);
    adit_node_give_up(&node->base, &err);
}

/* A test address asks for a test network as plainly as --testnet does. */
static void judge_network(neptune_node *node, const adit_neptune_network *network)
{
    const char ours = adit_neptune_address_network(node->payee.address);
    adit_error err;
    if (strcmp(network->name, node->chain.network.name) != 0)
        adit_node_say(&node->base, ADIT_LOG_INFO,
                      "Neptune node on the network \"%s\"; blocks pay %s", network->name,
                      node->base.totals.pays);
    if (ours && network->letter && ours != network->letter)
        adit_error_set(
            &err, ADIT_E_INPUT,
            "the node is on the network \"%s\", and the address is for another; give -u one that "
            "begins nolga%c1, or name a node on the address's network",
            network->name, network->letter);
    else if (!ours && network->letter && network->letter != 'm' && !node->base.endpoint.testnet)
        adit_error_set(&err, ADIT_E_INPUT,
                       "the node is on the test network \"%s\", whose coins are worthless; add "
                       "--testnet to mine it all the same",
                       network->name);
    else
        return;
    give_up(node, err);
}

/* Mining depends on the tip alone, so a node may withhold its network and its header. */
static void on_chain(void *context, const adit_neptune_answer *answer)
{
    neptune_node *node = context;
    adit_node_channel *channel = &node->base.channels[ADIT_CHANNEL_CHAIN];
    if (!adit_node_channel_end(channel, answer->reached, answer->seconds))
        return;
    const bool ok = answer->outcome == ADIT_RPC_RESULT;
    const uint64_t tips = node->chain.tips;
    if (ok && node->topic == ADIT_ASK_NETWORK)
        judge_network(node, &answer->network);
    adit_neptune_chain_learn(&node->chain, node->topic, answer);
    if (node->chain.tips != tips) {
        node->tip_changed = adit_now();
        node->base.totals.work = node->chain.tip.word[0] | 1;
        if (!template_is_current(node) && node->back_off == 0)
            node->base.channels[ADIT_CHANNEL_TEMPLATES].due = 0;
    }
    if (ok && node->topic == ADIT_ASK_TIP) {
        node->clock_ms = answer->date_ms;
        node->clock_read = adit_now();
        const bool hurry =
            channel->asked < node->base.last_answer || !adit_neptune_chain_settled(&node->chain);
        adit_node_channel_well(channel, hurry ? 0 : tip_period);
    } else if (node->topic == ADIT_ASK_TIP || answer->outcome == ADIT_RPC_NO_ANSWER) {
        adit_node_channel_trouble(channel, &answer->err);
    }
    adit_node_step(&node->base);
}

/* If the node has forgotten its proposal, ours is still good on that tip; not so a relay's. */
static void adopt(neptune_node *node, const adit_neptune_template *template)
{
    const adit_neptune_template *old = node->template;
    if (!template && old && old->is_summary) {
        adit_neptune_template_set(&node->template, NULL);
        drop_job(node);
        return;
    }
    const bool same_tip = old && template && adit_digest_equal(old->parent, template->parent);
    if (!template || (same_tip && adit_digest_equal(old->digest, template->digest) &&
                      adit_digest_equal(old->stamp.threshold, template->stamp.threshold)))
        return;
    adit_node_say(&node->base, ADIT_LOG_INFO, "%s proposal for height %" PRIu64 " pays %.4g NPT",
                  same_tip ? "a new" : "the", template->header.height,
                  adit_neptune_template_reward(template));
    if (*template->unknown && !node->warned_of_members) {
        node->warned_of_members = true;
        adit_node_say(&node->base, ADIT_LOG_WARNING,
                      "the template's metadata has %s, which adit does not understand; if a fork "
                      "brought it, blocks may be refused until you update adit",
                      template->unknown);
    }
    node->base.totals.reward = adit_neptune_template_reward(template);
    adit_neptune_template_set(&node->template, template);
    drop_job(node);
    if (!template_is_current(node))
        node->base.channels[ADIT_CHANNEL_CHAIN].due = 0;
}

static double template_period(const neptune_node *node)
{
    if (!template_is_current(node))
        return idle_template_period;
    const bool light = node->link->form == &adit_neptune_port_form || node->template->is_summary;
    return light ? light_template_period : heavy_template_period;
}

/* An earlier proposal on the same tip is still mined meanwhile. */
static void pass_over(neptune_node *node, const adit_error *err)
{
    adit_node_channel *channel = &node->base.channels[ADIT_CHANNEL_TEMPLATES];
    if (!template_is_current(node)) {
        adit_node_channel_trouble(channel, err);
    } else {
        adit_node_say(&node->base, node->back_off > 0 ? ADIT_LOG_DEBUG : ADIT_LOG_WARNING, "%s",
                      err->message);
        adit_node_channel_well(channel, 0);
    }
    node->back_off =
        adit_node_period(&node->base, fmin(fmax(2 * node->back_off, 1), longest_back_off));
    channel->due = adit_now() + node->back_off;
}

static void on_template(void *context, const adit_neptune_answer *answer)
{
    neptune_node *node = context;
    adit_node_channel *channel = &node->base.channels[ADIT_CHANNEL_TEMPLATES];
    if (!adit_node_channel_end(channel, answer->reached, answer->seconds))
        return;
    if (answer->outcome == ADIT_RPC_RESULT) {
        node->back_off = 0;
        adopt(node, answer->template);
        adit_node_channel_well(channel, adit_node_period(&node->base, template_period(node)));
    } else if (answer->outcome == ADIT_RPC_INVALID_ADDRESS) {
        give_up(node, answer->err);
    } else if (answer->err.code == ADIT_E_WRONG) {
        pass_over(node, &answer->err);
    } else {
        adit_node_channel_trouble(channel, &answer->err);
    }
    adit_node_step(&node->base);
}

/* The earlier of our clock and the node's: a stamp from its future would lose the block. */
static uint64_t safe_time_ms(const neptune_node *node)
{
    const uint64_t elapsed = (uint64_t)((adit_now() - node->clock_read) * 1000);
    return node->clock_ms ? adit_min(adit_unix_ms(), node->clock_ms + 1000 + elapsed)
                          : adit_unix_ms();
}

static bool restamps(const neptune_node *node)
{
    return adit_neptune_restamps(node->base.endpoint.flags) && !node->wins.restamp_refused;
}

static adit_neptune_stamping choose_stamping(const neptune_node *node)
{
    const adit_neptune_chain *chain = &node->chain;
    adit_error why = {.message = "the node does not give its tip's header"};
    if (restamps(node) && chain->header_state == ADIT_HEADER_KNOWN &&
        adit_neptune_restamp_check(node->template, &chain->header, &why))
        return adit_neptune_choose_stamps(node->template, &chain->header, chain->network.letter,
                                          safe_time_ms(node));
    if (restamps(node))
        adit_node_say(&node->base, ADIT_LOG_DEBUG, "this template keeps its own timestamp: %s",
                      why.message);
    return (adit_neptune_stamping){.count = 0};
}

/* The job for the current template, made afresh when its timestamps have aged. */
static const adit_job *current_job(neptune_node *node)
{
    if (!template_is_current(node) || (restamps(node) && !adit_neptune_chain_settled(&node->chain)))
        return NULL;
    const size_t stamps = node->job ? adit_neptune_job_stamping(node->job)->count : 0;
    const bool aged = adit_now() - node->job_made >= adit_node_period(&node->base, stamp_period);
    if (node->job && (restamps(node) ? !aged : stamps == 0))
        return node->job;
    const adit_neptune_stamping stamping = choose_stamping(node);
    node->job_made = adit_now();
    if (node->job && stamps == 0 && stamping.count == 0)
        return node->job;
    adit_error err;
    drop_job(node);
    if (!(node->job = adit_neptune_template_job(node->template, &stamping, &err))) {
        adit_node_channel_trouble(&node->base.channels[ADIT_CHANNEL_TEMPLATES], &err);
        adit_neptune_template_set(&node->template, NULL);
    }
    return node->job;
}

/* Some minutes without a template follow every block. */
static void watch_idleness(neptune_node *node)
{
    adit_node *base = &node->base;
    const double limit = adit_stall_limit(longest_idle, base->endpoint.timeout);
    const adit_node_channel *templates = &base->channels[ADIT_CHANNEL_TEMPLATES];
    if (template_is_current(node) || templates->troubled_since > 0) {
        node->idle_since = 0;
        node->starved = false;
    } else if (node->idle_since == 0) {
        if (templates->vouched < node->tip_changed || node->chain.tips == 0)
            return;
        node->idle_since = adit_now();
        adit_node_say(base, ADIT_LOG_INFO,
                      "no template yet, as after every block: waiting for a composer's proposal");
    } else if (adit_now() - node->idle_since >= limit) {
        node->idle_since = adit_now();
        node->starved = true;
        adit_node_say(base, ADIT_LOG_WARNING,
                      "no template for %s; check that the node is synced and has peers, "
                      "or runs with --compose",
                      adit_span_text(limit).text);
    }
}

/* A test network may stand still for days, and then be mined. */
static bool is_outdated(neptune_node *node)
{
    const adit_neptune_chain *chain = &node->chain;
    if (chain->header_state == ADIT_HEADER_KNOWN) {
        const double age = ((double)safe_time_ms(node) - (double)chain->header.timestamp) / 1000;
        if (age < oldest_tip || chain->network.letter != 'm')
            node->outdated_since = 0;
        else if (node->outdated_since == 0)
            node->outdated_since = adit_now();
    }
    return node->outdated_since > 0 &&
           adit_now() - node->outdated_since >=
               adit_stall_limit(catching_up, node->base.endpoint.timeout);
}

/* Any node with the block's parent for its tip can take a whole block in its own form. */
static bool can_take(const adit_node *base, const adit_solution *win)
{
    const neptune_node *node = (const neptune_node *)base;
    const adit_neptune_template *template = adit_neptune_job_template(win->job);
    return adit_neptune_is_tip(&node->chain, template->parent) &&
           template->form == node->link->form &&
           (!template->is_summary ||
            (node->template && adit_digest_equal(node->template->digest, template->digest)));
}

static void ask_if_due(neptune_node *node, adit_neptune_query query)
{
    adit_node_channel *channel = &node->base.channels[adit_neptune_channel_of(query.topic)];
    if (!adit_node_channel_ready(channel))
        return;
    if (query.done == on_chain)
        node->topic = query.topic;
    query.context = node;
    adit_node_channel_begin(channel);
    node->link->ask(node->link, &query);
}

static void step(adit_node *base)
{
    neptune_node *node = (neptune_node *)base;
    adit_neptune_wins_step(&node->wins);
    adit_node_offer(base, current_job(node));
    watch_idleness(node);
    base->unfit = is_outdated(node) ? "its tip is hours old; check that it is synced and has peers"
                  : node->starved   ? "no template for a long time"
                                    : NULL;
    ask_if_due(node, (adit_neptune_query){.topic = adit_neptune_chain_next(&node->chain),
                                          .timeout = base->timeout,
                                          .done = on_chain});
    if (node->chain.tips > 0)
        ask_if_due(node,
                   (adit_neptune_query){.topic = ADIT_ASK_TEMPLATE,
                                        .payee = &node->payee,
                                        .timeout = ADIT_NEPTUNE_TRANSFER_TIMEOUTS * base->timeout,
                                        .done = on_template});
}

static void close_node(adit_source *source)
{
    neptune_node *node = (neptune_node *)source;
    if (node->link) {
        node->link->close(node->link);
        adit_neptune_wins_finish(&node->wins);
    }
    adit_node_finish(&node->base);
    drop_job(node);
    adit_neptune_template_release(node->template);
    adit_neptune_payee_clear(&node->payee);
    free(node);
}

/* An address that has passed its check is letters and digits, and needs no escaping. */
static bool take_address(neptune_node *node, const adit_endpoint *endpoint, adit_error *err)
{
    if (!adit_neptune_address_check(endpoint->login, endpoint->no_address_check, err))
        return false;
    const size_t length = adit_neptune_address_length(endpoint->login);
    if (length > ADIT_NEPTUNE_MAX_ADDRESS)
        return adit_fail(err, ADIT_E_INPUT,
                         "the address is over %d characters long; copy it from your wallet again",
                         ADIT_NEPTUNE_MAX_ADDRESS);
    memcpy(node->payee.address, endpoint->login, length);
    adit_login_shown(node->base.totals.pays, sizeof node->base.totals.pays, node->payee.address);
    return true;
}

adit_source *adit_neptune_node_open(const adit_source_host *host, const adit_endpoint *endpoint,
                                    adit_error *err)
{
    static const adit_source_ops ops = {.submit = adit_node_submit,
                                        .status = adit_node_status,
                                        .close = close_node,
                                        .pass_blocks = adit_node_pass_blocks};
    neptune_node *node = adit_alloc(sizeof *node, err);
    if (!node)
        return NULL;
    adit_node *base = &node->base;
    if (!take_address(node, endpoint, err) ||
        !adit_node_start(base, &ops, step, host, endpoint, err) ||
        !(node->link = adit_neptune_link_open(host->loop, &base->endpoint, err))) {
        close_node(&base->source);
        return NULL;
    }
    base->idle = "no template yet";
    base->found.unit = "NPT";
    base->can_take = can_take;
    base->repeats_are_safe = true;
    node->wins = (adit_neptune_wins){.node = base, .link = node->link, .chain = &node->chain};
    return &base->source;
}
