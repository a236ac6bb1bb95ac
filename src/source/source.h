/* A source of work: a pool, a node, the demo, or several of those in order of priority. It turns
 * a protocol into jobs and takes solutions, and knows no device.
 *
 * A source lives on the event loop's thread. It reports through the listener from loop callbacks
 * only, never from inside its constructor, and a listener never closes it from inside a report. */
#ifndef ADIT_SOURCE_SOURCE_H
#define ADIT_SOURCE_SOURCE_H

#include "base/text.h"
#include "log/log.h"
#include "search/algorithm.h"

struct event_base;

typedef struct adit_source adit_source;

/* A nonce that the reference has confirmed. */
typedef struct adit_solution {
    const adit_job *job;
    uint64_t nonce;
    unsigned finder; /* the engine's own mark; a source only hands it back */
    bool is_block;   /* set by a node's source, in the solution that goes with the verdict */
} adit_solution;

typedef enum adit_verdict {
    ADIT_ACCEPTED,
    ADIT_STALE,      /* too late: refused as such, or not sent because its job was dead */
    ADIT_REJECTED,   /* refused for another reason */
    ADIT_UNANSWERED, /* sent, and no reply came */
    ADIT_VERDICTS
} adit_verdict;

/* Every block that a node takes is found, and later one of the other two. */
typedef enum adit_block_fate {
    ADIT_BLOCK_FOUND,
    ADIT_BLOCK_CONFIRMED,
    ADIT_BLOCK_ORPHANED,
    ADIT_BLOCK_FATES
} adit_block_fate;

/* Why a rig does not earn as it should: after the first two, the gravest first. */
typedef enum adit_cause {
    ADIT_HEALTHY,
    ADIT_CONNECTING,
    ADIT_SOURCE_DOWN,
    ADIT_SOURCE_UNFIT, /* it answers, and has no work or none worth doing */
    ADIT_TOO_HARD,
    ADIT_SHARES_LOST,
    ADIT_STALE_WORK,
    ADIT_DEVICE_MISSING,
    ADIT_DEVICE_FAILED,
    ADIT_DEVICE_STALLED,
    ADIT_SENSOR_LOST,
    ADIT_CAUSES
} adit_cause;

typedef struct adit_health {
    adit_cause cause;
    char words[400]; /* one inert line, which may quote a pool; "" while healthy */
} adit_health;

typedef struct adit_listener {
    void *context;

    /* The work from now on; NULL means that there is none, and devices must rest. The listener
     * holds the job if it wants to keep it. */
    void (*job)(void *context, const adit_job *job);

    /* Comes exactly once for each solution submitted: perhaps from inside submit(), at the latest
     * from inside close(). `reason` is untrusted text, or ""; `seconds` is the round trip, or 0. */
    void (*verdict)(void *context, const adit_solution *solution, adit_verdict verdict,
                    const char *reason, double seconds);

    /* The source has given up, since no retry can help: a fork, say. */
    void (*fatal)(void *context, const adit_error *err);

    /* Hashes a second, of the devices that are mining; NAN if none is, or until it is known. */
    double (*hashrate)(void *context);
} adit_listener;

typedef struct adit_source_status {
    char name[280]; /* "pool.example:3333": never a login, a password or a path */
    bool tls;
    bool connected;       /* logged in, or the node answers */
    bool active;          /* it is the one being mined for */
    bool failing;         /* by its own account: it is lost, or has no work worth doing */
    bool solo;            /* its target is the network's, so a solution is a block */
    char state[160];      /* in words: "mining", "connecting", "no template yet", the last error */
    double latency;       /* the last round trip in seconds; 0 if unknown */
    uint64_t last_job_ms; /* on the wall clock; 0 if there has been none */
    uint64_t jobs, reconnects;
    uint64_t work;      /* tells new work from the same again, whatever its name; 0 for none */
    adit_health health; /* the failover's judgement of it */

    /* Nodes only. */
    char pays[64]; /* the address that its blocks pay, as it may be shown; "" if not known */
    double reward; /* of the block that is being mined, in coins; 0 if not known */
    uint64_t blocks[ADIT_BLOCK_FATES];
    size_t blocks_waiting;  /* to be delivered, or for the node's word on them */
    size_t blocks_followed; /* found, and neither confirmed nor orphaned yet */
} adit_source_status;

typedef struct adit_source_ops {
    /* The source holds the job for as long as it needs it. */
    void (*submit)(adit_source *source, const adit_solution *solution);

    /* Optional. Every nonce of this job has been handed out: get more work if there is a way. */
    void (*exhausted)(adit_source *source, const adit_job *job);

    /* Describes up to `room` >= 1 pools or nodes, in order of priority; returns how many. */
    size_t (*status)(const adit_source *source, adit_source_status *statuses, size_t room);

    void (*close)(adit_source *source);

    /* Optional. A share would take `seconds`, which is too long: give an easier job if there may
     * be a way. */
    void (*ease)(adit_source *source, double seconds);

    /* Optional. Moves to `other`, a source of the same kind, the blocks that this one cannot
     * deliver and that one can. Returns how many: their verdicts now come from `other`. Those whose
     * height `other` has passed get theirs here. */
    size_t (*pass_blocks)(adit_source *source, adit_source *other);
} adit_source_ops;

/* Each source's struct starts with this. */
struct adit_source {
    const adit_source_ops *ops;
};

/* What every source is built on. The source copies it. */
typedef struct adit_source_host {
    struct event_base *loop;
    adit_log *log;
    adit_listener listener;
} adit_source_host;

#endif
