/* The six things that mining asks of a Neptune node, whichever of its ports is asked. */
#ifndef ADIT_COINS_NEPTUNE_NODE_LINK_H
#define ADIT_COINS_NEPTUNE_NODE_LINK_H

#include "coins/neptune/node/solved.h"
#include "source/endpoint.h"

typedef enum adit_neptune_topic {
    ADIT_ASK_NETWORK,
    ADIT_ASK_TIP,      /* its hash */
    ADIT_ASK_HEADER,   /* the tip's */
    ADIT_ASK_BLOCK_AT, /* the hash at a height */
    ADIT_ASK_TEMPLATE,
    ADIT_ASK_SUBMIT,
    ADIT_TOPICS
} adit_neptune_topic;

/* A link carries one query at a time in each of three channels. */
typedef enum adit_neptune_channel {
    ADIT_CHANNEL_CHAIN,
    ADIT_CHANNEL_TEMPLATES,
    ADIT_CHANNEL_BLOCKS,
    ADIT_NEPTUNE_CHANNELS
} adit_neptune_channel;

adit_neptune_channel adit_neptune_channel_of(adit_neptune_topic topic);

typedef enum adit_rpc_outcome {
    ADIT_RPC_RESULT,          /* to a submission: the node has queued the block */
    ADIT_RPC_NO_ANSWER,       /* from the node's own code: the network failed, or a proxy did */
    ADIT_RPC_INVALID_BLOCK,   /* not a valid child of the tip */
    ADIT_RPC_INVALID_ADDRESS, /* or one for another network */
    ADIT_RPC_REFUSED,         /* any other error */
} adit_rpc_outcome;

typedef struct adit_neptune_network {
    char name[32]; /* as JSON-RPC has it: "main", "testnet-mock" */
    char letter;   /* in its addresses; 0 for an unknown network */
} adit_neptune_network;

typedef struct adit_neptune_answer {
    adit_rpc_outcome outcome;
    adit_error err; /* for any outcome but a result */
    bool sent;      /* the query may have reached the node */
    bool reached;   /* something answered */
    double seconds;
    uint64_t date_ms; /* the node's clock, to the second; 0 if it does not tell */

    /* The result, by topic. */
    adit_neptune_network network;
    bool has_digest; /* false for a height past the tip */
    adit_digest digest;
    adit_neptune_header header;
    adit_neptune_pow pow;
    const adit_neptune_template *template; /* NULL if there is no proposal; hold it to keep it */
} adit_neptune_answer;

enum {
    ADIT_NEPTUNE_MAX_ADDRESS = 8192 /* characters */
};

/* An address to mine for, with what a link has learnt of it. It starts zeroed, but for `address`,
 * which is letters and digits. */
typedef struct adit_neptune_payee {
    char address[ADIT_NEPTUNE_MAX_ADDRESS + 1];
    char *parsed;        /* the address as the node's own port wants it */
    uint64_t connection; /* on which the node parsed it */
    const adit_neptune_template *latest;
} adit_neptune_payee;

/* Releases what the link put there, and zeroes it. */
void adit_neptune_payee_clear(adit_neptune_payee *payee);

typedef struct adit_neptune_query {
    adit_neptune_topic topic;
    uint64_t height;
    adit_neptune_payee *payee;         /* must stay until the answer */
    const adit_neptune_solved *solved; /* likewise */
    double timeout;                    /* seconds */

    /* Called once, from the loop. It may ask again, but must not close the link. */
    void (*done)(void *context, const adit_neptune_answer *answer);
    void *context;
} adit_neptune_query;

/* Each link's struct starts with this. Closing abandons the queries under way. */
typedef struct adit_neptune_link {
    const adit_neptune_form *form;
    void (*ask)(struct adit_neptune_link *link, const adit_neptune_query *query);
    void (*close)(struct adit_neptune_link *link);
} adit_neptune_link;

/* For a checked endpoint, which outlives the link. */
typedef adit_neptune_link *adit_neptune_link_opener(struct event_base *loop,
                                                    const adit_endpoint *endpoint, adit_error *err);
adit_neptune_link_opener adit_neptune_link_open; /* one of the next two, by the URL */
adit_neptune_link_opener adit_neptune_rpc_link_open, adit_neptune_port_link_open;

/* For the links: reads the value that answers one of the first four topics. */
bool adit_neptune_read_fact(adit_neptune_answer *answer, adit_neptune_topic topic,
                            adit_json_span value, const adit_neptune_form *form);

#endif
