/* One line from an Ergo pool, in any dialect, read into plain data. Keeps no state. */
#ifndef ADIT_SOURCE_STRATUM_MESSAGE_H
#define ADIT_SOURCE_STRATUM_MESSAGE_H

#include "base/u256.h"
#include "net/url.h"

enum {
    ADIT_STRATUM_ID_SIZE = 256,
    ADIT_STRATUM_TEXT_SIZE = 200
};

typedef enum adit_stratum_kind {
    ADIT_STRATUM_JUNK,
    ADIT_STRATUM_REPLY,
    ADIT_STRATUM_JOB,
    ADIT_STRATUM_DIFFICULTY,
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
    uint8_t msg[32];
    adit_u256 target; /* never zero */
    bool clean;       /* earlier jobs are dead */
} adit_stratum_job;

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
    char id[ADIT_STRATUM_ID_SIZE]; /* PING and GET_VERSION: as JSON, to be echoed */
    struct {
        char host[ADIT_HOST_SIZE]; /* not checked; "" for the same */
        uint16_t port;             /* 0 for the same */
        double wait;               /* not negative */
    } reconnect;
} adit_stratum_message;

/* On failure `kind` still says what the line tried to be, and `err` quotes nothing from it. Pools
 * echo what they refuse, so `password`, which may be NULL, is blanked out of `text`. */
bool adit_stratum_parse(adit_stratum_message *message, const char *line, size_t length,
                        const char *password, adit_error *err);

#endif
