/* Whether an Ergo node is worth mining for. A survey reads /info, and then the reward address if
 * the node is ailing or /info is hidden: the address tells its network too. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "coins/ergo/node/state.h"
#include "os/clock.h"
#include "source/health.h"

/* In seconds. */
static const double period = 20, watchful_period = 2, urgent_period = 0.25, warning_period = 300;
/* Of its chain, before its peers are believed. A sound chain pauses for so long once a month. */
static const double longest_pause = 1200;
static const double longest_vetting = 5; /* of a node that serves candidates and fails the rest */

/* With ADIT_E_UNAVAILABLE, since its owner can mend the node while we run. */
static void refuse(adit_ergo_node *node, const adit_error *err)
{
    adit_ergo_chain_announce(node, true);
    adit_node_give_up(&node->base, err);
}

void adit_ergo_check_payee(adit_ergo_node *node)
{
    adit_node *base = &node->base;
    if (!node->candidate.has_key) {
        if (!node->said_no_payee)
            adit_node_say(base, ADIT_LOG_WARNING, "%s, whatever -u says",
                          node->candidate.is_a_pools
                              ? "it is a Stratum proxy: only its own log has the pool's verdicts, "
                                "and the pool pays the proxy's login"
                              : "its candidate does not say whom it pays: the node's owner");
        node->said_no_payee = true;
        *base->totals.pays = '\0';
        return;
    }
    char pays[ADIT_ERGO_ADDRESS_SIZE];
    adit_ergo_key_address(pays, node->candidate.key, node->network);
    if (strcmp(pays, base->totals.pays) == 0)
        return;
    snprintf(base->totals.pays, sizeof base->totals.pays, "%s", pays);
    if (!node->bound || adit_ergo_payee_has(&node->owner, node->candidate.key)) {
        adit_node_say(base, ADIT_LOG_INFO, "its blocks pay %s", pays);
        return;
    }
    adit_error err;
    adit_error_set(&err, ADIT_E_UNAVAILABLE,
                   "the node pays %s, not the address given with -u; set its "
                   "ergo.node.miningPubKeyHex to your key or, if that address is yours too, give "
                   "it with -u",
                   pays);
    refuse(node, &err);
}

static void vet(adit_ergo_node *node, adit_ergo_network network, const char *name)
{
    const bool asked_for =
        node->base.endpoint.testnet || (node->has_owner && node->owner.network != ADIT_ERGO_MAIN);
    node->network = network;
    node->unvetted_since = 0;
    node->vetted = network == ADIT_ERGO_MAIN || asked_for;
    if (node->vetted)
        return;
    adit_error err;
    adit_error_set(&err, ADIT_E_UNAVAILABLE,
                   "the node is on a test network (%s), whose coins are worthless; name a mainnet "
                   "node, or add --testnet to mine it anyway",
                   name);
    refuse(node, &err);
}

static void warn_if_unfit(adit_ergo_node *node, const adit_ergo_info *info)
{
    const char *before = node->base.unfit;
    const bool cut_off = info->alone && strcmp(info->network, "devnet") != 0;
    const bool stuck =
        node->climbed > 0 &&
        adit_now() - node->climbed >= adit_stall_limit(longest_pause, node->base.endpoint.timeout);
    const bool behind = info->behind || (info->outrun && stuck);
    node->base.unfit = behind ? "not synced" : cut_off ? "has no peers" : NULL;
    if (before && !node->base.unfit)
        adit_node_say(&node->base, ADIT_LOG_INFO, "the node is synced");
    if (!node->base.unfit ||
        (node->base.unfit == before && adit_now() - node->warned < warning_period))
        return;
    node->warned = adit_now();
    if (behind)
        adit_node_say(&node->base, ADIT_LOG_WARNING,
                      "the node is not synced: it is at height %" PRIu32 " of %" PRIu32
                      ", and a block found before it catches up is worthless",
                      info->height, info->best);
    else
        adit_node_say(&node->base, ADIT_LOG_WARNING,
                      "the node has no peers, so its blocks reach nobody; check its network");
}

static void end_survey(adit_ergo_node *node)
{
    const bool watch = node->base.unfit || node->interrupted;
    node->survey = node->next_survey;
    node->surveyed = node->survey_began;
    adit_node_channel *channel = &node->base.channels[ADIT_ERGO_SURVEY];
    if (channel->due > 0) /* or another was called for meanwhile */
        channel->due = adit_now() + (node->unvetted_since > 0 ? urgent_period
                                     : watch || !node->vetted ? watchful_period
                                                              : period);
}

/* A refusal that asking again will not change. */
static bool is_final(const adit_http_reply *reply)
{
    return reply->status != 0 && !adit_http_may_pass(reply->status);
}

static void on_payee(adit_node *base, const adit_http_reply *reply)
{
    adit_ergo_node *node = (adit_ergo_node *)base;
    adit_ergo_survey *survey = &node->next_survey;
    adit_ergo_payee payee;
    adit_error err;
    survey->has_key = adit_ergo_read_payee(&payee, reply, &err);
    survey->lacks_key = adit_ergo_symptom_of(reply) == ADIT_ERGO_NO_KEY;
    const bool serving = node->unvetted_since > 0;
    if (survey->has_key && !*survey->info.network) {
        vet(node, payee.network, "by its addresses");
    } else if (serving && node->candidate.is_a_pools) {
        vet(node, ADIT_ERGO_MAIN, "mainnet");
    } else if (serving && ((node->info_hidden && is_final(reply)) ||
                           adit_now() - node->unvetted_since >= longest_vetting)) {
        adit_node_say(base, ADIT_LOG_WARNING,
                      "cannot tell which network it is on, and takes it for mainnet; let /info "
                      "through to the node");
        vet(node, ADIT_ERGO_MAIN, "mainnet");
    }
    end_survey(node);
}

static void on_reward(adit_node *base, const adit_http_reply *reply)
{
    const double reward = adit_ergo_read_reward(reply);
    if (reward > 0 || is_final(reply))
        base->totals.reward = reward;
    else
        ((adit_ergo_node *)base)->priced_height = 0;
    end_survey((adit_ergo_node *)base);
}

/* For the earnings, and so only once for each height. */
static void price_or_end(adit_ergo_node *node)
{
    const uint32_t height = node->next_survey.info.height + 1;
    if (!node->next_survey.has_info || node->priced_height == height) {
        end_survey(node);
        return;
    }
    node->priced_height = height;
    snprintf(node->price_path, sizeof node->price_path, "/emission/at/%" PRIu32, height);
    adit_node_channel_ask(&node->base.channels[ADIT_ERGO_SURVEY],
                          (adit_http_request){.path = node->price_path}, on_reward);
}

static void take_info(adit_ergo_node *node, const adit_ergo_info *info)
{
    if (node->launched != 0 && node->launched != info->launched) {
        adit_job_release(node->previous);
        node->previous = NULL;
    }
    node->launched = info->launched;
    if (*info->network)
        vet(node, strcmp(info->network, "mainnet") == 0 ? ADIT_ERGO_MAIN : ADIT_ERGO_TEST,
            info->network);
    if (node->base.given_up)
        return;
    if (!node->introduced && *info->version)
        adit_node_say(&node->base, ADIT_LOG_INFO, "Ergo node %s on %s", info->version,
                      *info->network ? info->network : "an unknown network");
    node->introduced = true;
    warn_if_unfit(node, info);
}

static void on_info(adit_node *base, const adit_http_reply *reply)
{
    adit_ergo_node *node = (adit_ergo_node *)base;
    adit_ergo_survey *survey = &node->next_survey;
    adit_error err;
    *survey = (adit_ergo_survey){.no_routes = adit_ergo_symptom_of(reply) == ADIT_ERGO_NO_ROUTE};
    survey->has_info = adit_ergo_read_info(&survey->info, reply, &err);
    node->info_hidden = is_final(reply) && !*survey->info.network;
    if (survey->has_info)
        take_info(node, &survey->info);
    else
        adit_node_say(base, ADIT_LOG_DEBUG, "cannot tell whether it is synced: %s", err.message);
    if (base->given_up)
        return;
    const bool unknown = !node->vetted && (reply->status != 0 || node->unvetted_since > 0);
    if (unknown || node->symptom != ADIT_ERGO_OTHER)
        adit_node_channel_ask(&base->channels[ADIT_ERGO_SURVEY],
                              (adit_http_request){.path = "/mining/rewardAddress"}, on_payee);
    else
        price_or_end(node);
}

void adit_ergo_survey_since(adit_ergo_node *node, double time)
{
    if (node->survey_began < time)
        node->base.channels[ADIT_ERGO_SURVEY].due = 0;
}

void adit_ergo_survey_step(adit_ergo_node *node)
{
    adit_node_channel *channel = &node->base.channels[ADIT_ERGO_SURVEY];
    if (node->unvetted_since > 0)
        adit_ergo_survey_since(node, node->unvetted_since);
    if (!adit_node_channel_ready(channel))
        return;
    channel->due = node->survey_began = adit_now();
    adit_node_channel_ask(channel, (adit_http_request){.path = "/info"}, on_info);
}
