/* What the sources for all coins' nodes have in common. A node pushes nothing, so each source is
 * a `step` function that looks at its state and sends the requests that are due. This part runs
 * the steps, holds found blocks until it is their turn, and judges whether the node is well. */
#ifndef ADIT_SOURCE_NODE_H
#define ADIT_SOURCE_NODE_H

#include "log/limiter.h"
#include "net/http.h"
#include "source/endpoint.h"
#include "source/found_blocks.h"

enum {
    ADIT_NODE_MAX_CHANNELS = 4,
    ADIT_NODE_MAX_WINS = 256,       /* waiting for their turn */
    ADIT_NODE_MAX_REPLY = 256 << 10 /* bytes, for a reply that states no limit of its own */
};

typedef struct adit_node adit_node;

/* One connection. A slow request in one channel does not hold up another's. */
typedef struct adit_node_channel {
    adit_node *node;
    adit_http *http; /* NULL for a source that has its own way to ask */
    bool busy;
    void (*done)(adit_node *node, const adit_http_reply *reply);
    double asked, due; /* when its last request went out, and when the next should */
    double vouched;    /* when the last request went out that adit_node_channel_well() followed */

    double troubled_since; /* 0 while it is well */
    adit_error trouble;
    adit_complaint complaint;
} adit_node_channel;

typedef struct adit_win {
    adit_solution solution;
    double found;
} adit_win;

/* Each node source's struct starts with this. */
struct adit_node {
    adit_source source;
    adit_source_host host;
    adit_endpoint endpoint;
    double timeout;
    void (*step)(adit_node *node);
    struct event *ticker;
    double ticked_at, woke_at; /* the second is when the process last came out of a standstill */
    adit_node_channel channels[ADIT_NODE_MAX_CHANNELS];

    const adit_job *job; /* what the listener was last given */
    const char *idle;    /* for the status: why a well node has no job */
    const char *unfit;   /* why another source should take over from a well node, or NULL */
    bool answered, given_up;
    adit_source_status totals; /* the source sets its `work`, and may clear `solo` */

    adit_win wins[ADIT_NODE_MAX_WINS]; /* the oldest first */
    size_t win_count;
    bool sending;         /* wins[0] is on its way to the node */
    unsigned attempts;    /* earlier ones to send it that may have reached the node */
    bool doubted;         /* the node called it invalid: it is stale if the chain has moved on */
    adit_error complaint; /* the node's answer to it, unless that was a success */
    double round_trip;    /* of that answer; 0 if none came */
    double last_answer;   /* when the last attempt to send a win ended */
    unsigned losses_in_a_row; /* wins rejected or unanswered */
    double last_loss;

    /* Optional: whether the node could take a win that another node's job gave. */
    bool (*can_take)(const adit_node *node, const adit_solution *win);
    bool repeats_are_safe; /* a win may go to a node that has had it already */

    adit_found_blocks found; /* the source sets its `unit` */
};

/* Fills a zeroed node. It needs adit_node_finish() even if this fails. */
bool adit_node_start(adit_node *node, const adit_source_ops *ops, void (*step)(adit_node *),
                     const adit_source_host *host, const adit_endpoint *endpoint, adit_error *err);

/* Gives each channel an HTTP client, for adit_node_channel_ask(). */
bool adit_node_open_http(adit_node *node, adit_error *err);

/* Gives every waiting win its verdict, and releases all but the node's own memory. */
void adit_node_finish(adit_node *node);

/* For adit_source_ops. */
void adit_node_submit(adit_source *source, const adit_solution *solution);
size_t adit_node_status(const adit_source *source, adit_source_status *statuses, size_t room);
size_t adit_node_pass_blocks(adit_source *source, adit_source *other);

/* `seconds`, or the time-out if the owner has set a shorter one. */
double adit_node_period(const adit_node *node, double seconds);

/* Logs a line that starts with the node's name. */
void adit_node_say(const adit_node *node, adit_tone tone, const char *format, ...)
    ADIT_PRINTF(3, 4);

/* Makes `job`, or NULL, the work from now on. A lost node offers none. Repeating it is free. */
void adit_node_offer(adit_node *node, const adit_job *job);

/* Withdraws the work, settles every win, reports the source as beyond help, and stops stepping. */
void adit_node_give_up(adit_node *node, const adit_error *err);

/* Gives the oldest win its verdict. */
void adit_node_settle(adit_node *node, adit_verdict verdict, const char *reason);

/* Whether there is a win, and the oldest cannot have reached the node yet. */
bool adit_node_win_waits(const adit_node *node);

/* Ends an attempt that began by setting `sending`, and makes `watch` due at once. `round_trip` is
 * 0 if no answer came. */
void adit_node_note_answer(adit_node *node, bool sent, double round_trip, adit_node_channel *watch);

/* Whether the channel is free and its next request is due. */
bool adit_node_channel_ready(const adit_node_channel *channel);

/* Sends a request; limits left at 0 take the node's. A step follows `done`. */
void adit_node_channel_ask(adit_node_channel *channel, adit_http_request request,
                           void (*done)(adit_node *node, const adit_http_reply *reply));

/* Drops the channel's request without a call to its `done`, and so without knowing whether it
 * reached the node. Not from inside that channel's `done`. False if there is no memory for it. */
bool adit_node_channel_abandon(adit_node_channel *channel);

/* The same as asking, for a source that asks by its own means. It begins, and when the reply comes
 * it ends; unless that returns false, it then deals with the reply and takes a step. */
void adit_node_channel_begin(adit_node_channel *channel);
bool adit_node_channel_end(adit_node_channel *channel, bool answered, double seconds);
void adit_node_step(adit_node *node);

/* Judges the last reply in a channel that mining depends on. Trouble that lasts a few seconds is
 * logged and loses the node; briefer trouble is ridden out. */
void adit_node_channel_well(adit_node_channel *channel, double next_in);
void adit_node_channel_trouble(adit_node_channel *channel, const adit_error *err);

#endif
