/* What the parts of the source for an Ergo node share. Each has a channel, and a step of its own:
 *
 *   node.c    reads candidates, and offers them as jobs
 *   survey.c  learns the node's network, whom it pays, and what ails it
 *   submit.c  posts wins, and gives them their verdicts
 *   chain.c   looks for them in the chain */
#ifndef ADIT_COINS_ERGO_NODE_STATE_H
#define ADIT_COINS_ERGO_NODE_STATE_H

#include "coins/ergo/node/reply.h"
#include "source/node.h"

enum {
    ADIT_ERGO_CANDIDATES,
    ADIT_ERGO_SOLUTIONS,
    ADIT_ERGO_SURVEY,
    ADIT_ERGO_CHAIN
};

enum {
    ADIT_ERGO_MAX_POSTED = 16
};

/* A nonce that may have reached the node, and has not been announced as a block. */
typedef struct adit_ergo_posted {
    adit_found_block block;
    double taken;  /* when the node or its chain said that it is a block, or 0 */
    bool priced;   /* its reward has been asked for */
    bool beaten;   /* the best chain has another block at its height */
    double looked; /* when the chain was last asked about it */
    uint64_t tips; /* the count of tips then */
} adit_ergo_posted;

/* Times are adit_now()'s. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the members are grouped by part */
typedef struct adit_ergo_node {
    adit_node base;

    /* Candidates. The node takes nonces for its last two at one height. */
    adit_ergo_candidate candidate;
    const adit_job *current, *previous;
    double changed;            /* when `current` was first seen */
    double climbed;            /* when its height was */
    bool interrupted;          /* the node has been out of sight since `current` was last seen */
    bool knocking;             /* the last request was on a new connection, for a waiting win */
    adit_ergo_symptom symptom; /* of the last reply */
    double ailing_since;       /* when that symptom first showed */
    bool undiagnosed;          /* `ailment` waits for a survey before it is reported */
    adit_error ailment;

    /* The survey. */
    adit_ergo_survey survey, next_survey;
    double survey_began, surveyed; /* the start of the one under way, and of the last whole one */
    bool vetted;                   /* its network is known, or cannot be */
    double unvetted_since;         /* since when it has served candidates without that */
    adit_ergo_network network;
    bool info_hidden;  /* by a proxy */
    uint64_t launched; /* as /info last gave it */
    bool has_owner;    /* the login is an address */
    bool bound;        /* by the login, to pay `owner` */
    adit_ergo_payee owner;
    uint32_t priced_height; /* for which the reward was last asked */
    char price_path[32];
    bool introduced, said_no_payee;
    double warned;

    /* Wins. */
    uint64_t won_height; /* a block of ours is on its way into the chain there; or 0 */
    double won_at;
    adit_verdict presumed;    /* for a win in doubt, unless the chain shows otherwise */
    adit_ergo_symptom answer; /* what the node said to that win */
    double watched_since;     /* it has served candidates since then, with that win in doubt */
    double kept;              /* when the last win that is in the log was found */
    unsigned voided_in_a_row;

    /* The chain. */
    adit_ergo_posted posted[ADIT_ERGO_MAX_POSTED]; /* the oldest first */
    size_t posted_count;
    adit_chain_sighting question; /* the one under way */
    char id[ADIT_ERGO_ID_SIZE];
    char path[96];
    bool said_no_chain;
} adit_ergo_node;

/* Makes a survey due now, unless one has begun since `time`. */
void adit_ergo_survey_since(adit_ergo_node *node, double time);
void adit_ergo_survey_step(adit_ergo_node *node);

/* Says whom the current candidate pays, and gives the node up if that is not the owner. */
void adit_ergo_check_payee(adit_ergo_node *node);

/* For adit_node.can_take: the same node may be named twice, by two routes. */
bool adit_ergo_can_take(const adit_node *base, const adit_solution *win);

/* Only as a candidate arrives on a new connection: posts the oldest win that fits. */
void adit_ergo_post_win(adit_ergo_node *node);
void adit_ergo_submit_step(adit_ergo_node *node);

/* Logs the oldest win with the command that posts it, once, if it can still be a block. */
void adit_ergo_keep_win(adit_ergo_node *node);

/* Whether the oldest win may have reached the node, and awaits the chain's word. */
bool adit_ergo_in_doubt(const adit_ergo_node *node);

/* Starts to look for a posted nonce in the chain. `taken` is whether the node accepted it. */
void adit_ergo_chain_expect(adit_ergo_node *node, const adit_solution *solution, bool taken);

/* NULL if it is no longer looked for. */
adit_ergo_posted *adit_ergo_chain_find(adit_ergo_node *node, const adit_solution *solution);

/* Announces the blocks whose id and reward are known or overdue; with `all`, the others too. */
void adit_ergo_chain_announce(adit_ergo_node *node, bool all);
void adit_ergo_chain_step(adit_ergo_node *node);

#endif
