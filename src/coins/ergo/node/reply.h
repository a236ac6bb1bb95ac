/* What an Ergo node's replies mean. Nothing here touches the network. */
#ifndef ADIT_COINS_ERGO_NODE_REPLY_H
#define ADIT_COINS_ERGO_NODE_REPLY_H

#include "base/u256.h"
#include "coins/ergo/payee.h"
#include "net/http.h"
#include "source/source.h"

enum {
    ADIT_ERGO_ID_SIZE = 65 /* a block's id, in hex */
};

/* What is wrong with a reply. Several of these have more than one cause. */
typedef enum adit_ergo_symptom {
    ADIT_ERGO_OTHER,
    ADIT_ERGO_NOT_STARTED,
    ADIT_ERGO_TIMED_OUT,
    ADIT_ERGO_NO_ROUTE,
    ADIT_ERGO_NO_KEY,
    ADIT_ERGO_SOLVED,
    ADIT_ERGO_INVALID,
    ADIT_ERGO_NO_OUTSIDERS,
    ADIT_ERGO_VERSION_1, /* a candidate without a height */
} adit_ergo_symptom;

/* For a reply that one of the readers below has refused. */
adit_ergo_symptom adit_ergo_symptom_of(const adit_http_reply *reply);

typedef struct adit_ergo_candidate {
    uint8_t msg[32];
    uint32_t height;
    adit_u256 target; /* never zero */
    bool has_key;
    uint8_t key[ADIT_ERGO_KEY_SIZE]; /* that the block pays */

    /* A Stratum proxy serves a pool's job so: its solutions are shares, within a prefix. */
    bool is_a_pools;
    uint64_t first_nonce, last_nonce;
} adit_ergo_candidate;

/* From GET /mining/candidate. */
bool adit_ergo_read_candidate(adit_ergo_candidate *candidate, const adit_http_reply *reply,
                              adit_error *err);

typedef struct adit_ergo_info {
    char version[32], network[32];
    uint64_t launched; /* changes when the node is restarted; 0 if it does not tell */
    bool mining_off;
    bool alone;        /* it has no peers */
    bool behind;       /* its own headers, by more than a block or two in passing */
    bool outrun;       /* likewise by what a peer claims, which may be a lie */
    uint32_t height;   /* of its last full block */
    uint32_t best;     /* the greatest height that it has heard of */
    double difficulty; /* 0 if it does not tell */
} adit_ergo_info;

/* From GET /info. */
bool adit_ergo_read_info(adit_ergo_info *info, const adit_http_reply *reply, adit_error *err);

/* From GET /mining/rewardAddress. */
bool adit_ergo_read_payee(adit_ergo_payee *payee, const adit_http_reply *reply, adit_error *err);

/* What those two routes have told. */
typedef struct adit_ergo_survey {
    bool has_info;
    adit_ergo_info info;
    bool no_routes; /* the node itself says that it has no /info */
    bool has_key, lacks_key;
} adit_ergo_survey;

/* The cause of a symptom in place of a candidate, and the way out. NULL if there is nothing to add
 * to the reader's own message. */
const char *adit_ergo_diagnose(adit_ergo_symptom symptom, const adit_ergo_survey *survey);

typedef struct adit_ergo_verdict {
    adit_verdict verdict;
    bool doubted; /* the chain may yet show that the block is in it, or that a rival came first */
} adit_ergo_verdict;

/* From POST /mining/solution. `why` is empty for an accepted one. */
adit_ergo_verdict adit_ergo_read_verdict(const adit_http_reply *reply, adit_error *why);

/* From GET /blocks/at/HEIGHT: the best chain's block, which comes first; "" past the tip. */
bool adit_ergo_read_best_id(char id[ADIT_ERGO_ID_SIZE], const adit_http_reply *reply,
                            adit_error *err);

/* From GET /blocks/ID/header. */
bool adit_ergo_read_nonce(uint64_t *nonce, const adit_http_reply *reply, adit_error *err);

/* From GET /emission/at/HEIGHT: the ERG that a block's miner keeps, fees aside; 0 if unknown. */
double adit_ergo_read_reward(const adit_http_reply *reply);

#endif
