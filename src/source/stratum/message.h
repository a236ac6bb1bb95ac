/* One line from a pool, in any dialect, read into plain data. Keeps no state. */
#ifndef ADIT_SOURCE_STRATUM_MESSAGE_H
#define ADIT_SOURCE_STRATUM_MESSAGE_H

#include <jansson.h>

#include "base/u256.h"
#include "source/endpoint.h"

enum {
    ADIT_STRATUM_ID_SIZE = 256,
    ADIT_STRATUM_TEXT_SIZE = 200
};

typedef enum adit_stratum_kind {
    ADIT_STRATUM_JUNK,
    ADIT_STRATUM_REPLY,
    ADIT_STRATUM_JOB,
    ADIT_STRATUM_DIFFICULTY,
    ADIT_STRATUM_TARGET,
    ADIT_STRATUM_PREFIX,
    ADIT_STRATUM_RECONNECT,
    ADIT_STRATUM_NOTICE,
    ADIT_STRATUM_PING,
    ADIT_STRATUM_GET_VERSION,
    ADIT_STRATUM_UNKNOWN, /* a method that means nothing to us */
} adit_stratum_kind;

/* The leading bytes of the nonce, which the pool fixes. */
typedef struct adit_stratum_prefix {
    uint64_t first_nonce; /* the prefix, and then zeros */
    unsigned free_bytes;  /* 1 to 8; 0 for no valid prefix */
} adit_stratum_prefix;

typedef struct adit_stratum_job {
    char id[ADIT_STRATUM_ID_SIZE]; /* as JSON, to be echoed */
    uint32_t height;
    uint8_t header[128]; /* what is hashed, in the coin's own form, and then zeros */
    adit_u256 target;    /* zero only if `brief` */
    bool brief;          /* of a short form, which leaves its target to mining.set_target */
    bool clean;          /* earlier jobs are dead */
} adit_stratum_job;

/* A job as announced, with the terms that stood at that moment. This is its adit_job.origin. */
typedef struct adit_stratum_offer {
    adit_stratum_job job;
    adit_stratum_prefix prefix;
    double difficulty;
    uint64_t era;    /* a job of an earlier era is dead */
    bool multiplied; /* the share target is not the one announced */
    bool solo;       /* it is the network's own */
} adit_stratum_offer;

struct evbuffer;

/* The part of Stratum that each coin has its own way. */
typedef struct adit_pool_messages {
    const char *kind; /* for messages, with its article: "a ... pool" */

    /* Fills all of a zeroed job but its id, from the parameters of mining.notify. */
    bool (*read_job)(adit_stratum_job *job, const json_t *params, adit_error *err);

    /* A job over all nonces, at the target that a share must meet. Sets `multiplied` and
     * `solo`. */
    adit_job *(*make_job)(adit_stratum_offer *offer, adit_difficulty_mode mode, adit_error *err);

    /* The parameters of mining.submit that follow the login and the job's id. */
    void (*write_share)(struct evbuffer *output, const adit_stratum_offer *offer, uint64_t nonce);
} adit_pool_messages;

typedef enum adit_stratum_outcome {
    ADIT_STRATUM_OK,
    ADIT_STRATUM_TOO_LATE,
    ADIT_STRATUM_TOO_EASY,
    ADIT_STRATUM_REFUSED, /* for any other reason */
} adit_stratum_outcome;

typedef struct adit_stratum_message {
    adit_stratum_kind kind;
    char text[ADIT_STRATUM_TEXT_SIZE]; /* a notice, or the reason for a refusal: one inert line */

    uint64_t request;             /* REPLY: our id, or 0 if it names none */
    adit_stratum_outcome outcome; /* REPLY */
    adit_stratum_prefix prefix;   /* PREFIX, and a REPLY that holds one */
    adit_stratum_job job;
    double difficulty;             /* finite, and above zero */
    adit_u256 target;              /* never zero */
    char id[ADIT_STRATUM_ID_SIZE]; /* PING and GET_VERSION: as JSON, to be echoed */
    struct {
        char host[ADIT_HOST_SIZE]; /* not checked; "" for the same */
        uint16_t port;             /* 0 for the same */
        double wait;               /* not negative */
    } reconnect;
} adit_stratum_message;

/* On failure `kind` still says what the line tried to be, and `err` quotes nothing from it. Pools
 * echo what they refuse, so the endpoint's login and password are blanked out of `text`. */
bool adit_stratum_parse(adit_stratum_message *message, const char *line, size_t length,
                        const adit_endpoint *endpoint, adit_error *err);

/* NULL unless it is a string with no NUL inside. */
const char *adit_stratum_string(const json_t *value);

/* A number, bare or in a string, from 0 to `most`, which is at most 2^53. */
bool adit_stratum_whole(uint64_t *whole, const json_t *value, uint64_t most);

#endif
