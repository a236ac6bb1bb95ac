/* The messages of a Neptune node's own port, and its cookie. Nothing here touches the network.
 *
 * The cookie can spend the node's wallet. So the methods below are all that adit can call, and no
 * error repeats a digit of what the node says, lest it echo the cookie. */
#ifndef ADIT_COINS_NEPTUNE_NODE_PORT_MESSAGE_H
#define ADIT_COINS_NEPTUNE_NODE_PORT_MESSAGE_H

#include "coins/neptune/node/link.h"

struct evbuffer;

enum {
    ADIT_COOKIE_BYTES = 32
};

typedef enum adit_port_method {
    ADIT_PORT_NETWORK,
    ADIT_PORT_COOKIE_HINT, /* the last that needs no cookie */
    ADIT_PORT_BLOCK_DIGEST,
    ADIT_PORT_HEADER,
    ADIT_PORT_VALIDATE_ADDRESS,
    ADIT_PORT_PUZZLE,
    ADIT_PORT_FULL_PUZZLE,
    ADIT_PORT_NEW_TIP,
} adit_port_method;

typedef struct adit_port_request {
    adit_port_method method;
    uint64_t id;
    const adit_neptune_query *query; /* gives the arguments and the deadline */
    const char *network;             /* the node's own text for it */
    const uint8_t *cookie;
} adit_port_request;

/* Appends the whole frame, or nothing. */
bool adit_port_write(struct evbuffer *output, const adit_port_request *request);

/* The request that a frame's text answers. */
bool adit_port_read_id(uint64_t *id, adit_json_span reply);

typedef enum adit_port_result {
    ADIT_PORT_OK,
    ADIT_PORT_BAD_COOKIE,
    ADIT_PORT_FAILED
} adit_port_result;

/* Sets `value` to where the method's result begins, as adit_json_enter() does. */
adit_port_result adit_port_read_result(adit_json_span *value, adit_port_method method,
                                       adit_json_span reply, adit_error *err);

/* Whether a puzzle is the one that came with `template`, which may be NULL. */
bool adit_port_puzzle_is(adit_json_span puzzle, const adit_neptune_template *template);

/* From [BLOCK, PUZZLE]. */
const adit_neptune_template *adit_port_read_template(adit_json_span both, adit_error *err);

/* The cookie's file, from the node's hint. */
bool adit_port_read_hint(char *path, size_t size, adit_json_span hint, adit_error *err);

/* A failure says which user can read the file. It also fails if another user listens on `port`: any
 * program can answer as a node does, and hint at the real one's folder. */
bool adit_port_read_cookie(uint8_t cookie[ADIT_COOKIE_BYTES], const char *path, uint16_t port,
                           adit_error *err);

#endif
