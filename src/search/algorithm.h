/* A proof of work: its plain reference, and its search on a device. It knows no network and no
 * driver API. To run a search, use search/pipeline.h. */
#ifndef ADIT_SEARCH_ALGORITHM_H
#define ADIT_SEARCH_ALGORITHM_H

#include "base/value.h"
#include "device/device.h"
#include "log/log.h"
#include "search/job.h"
#include "search/knobs.h"

/* One algorithm's state on one device, confined to that device's thread. */
typedef struct adit_searcher adit_searcher;

/* What an algorithm's searchers on all the devices of a rig have in common. */
typedef struct adit_common adit_common;

typedef struct adit_search_options {
    adit_log *log;           /* may be NULL */
    const char *kernel;      /* a name that `kernel_name` gives; NULL picks the best */
    const adit_value *flags; /* the coin's own, which `open` reads and does not keep */
    const char *tune;        /* knobs set by hand, as adit_choice_parse() takes them; or NULL */
    adit_common *common;     /* from `open_common`; NULL if the searcher is on its own */
    bool no_prebuild;        /* never prepare for the next job ahead of time */
    bool leave_room;         /* another coin runs on the device at the same time */
    bool retune;             /* pay no heed to what earlier runs have timed */
} adit_search_options;

typedef struct adit_readiness {
    bool ready;           /* the job can be searched now */
    double progress;      /* of the table that it waits for, 0 to 1 */
    double table_seconds; /* spent on tables with the search held up, since the searcher opened */
    uint64_t steps;       /* grows whenever the device finishes a piece of table work */
    bool settling;        /* it is being tuned, or is working ahead, so its rate is yet to settle */
    uint64_t cost_class; /* changes with what a nonce costs; the height, unless `prepare` sets it */
    uint64_t outgrown_at;           /* the height from which a table that fits now will not; or 0 */
    const struct adit_tuner *tuner; /* of a search that is tuned as it runs; or NULL */
} adit_readiness;

/* One launch of a search. */
typedef struct adit_batch {
    const adit_job *job;
    uint64_t first;
    uint32_t count; /* 1 to 2^30 nonces; any first and count are valid */

    /* 0 takes the whole device. Otherwise a GPU launch has only this many threads for each of the
     * device's units, which loop over the nonces and leave the other places to another queue. */
    uint32_t threads_per_unit;

    adit_choice choice; /* these two are set by `choose` */
    bool rehearsal; /* it is run only to be timed: its hashes are not real, and it claims none */
} adit_batch;

/* How the launches of a search should follow each other. */
typedef struct adit_cadence {
    double seconds;  /* for each; 0 for the usual */
    bool one_by_one; /* none may overlap another */
    uint32_t least;  /* nonces; fewer would take as long */
} adit_cadence;

typedef enum adit_judgement {
    ADIT_SOLUTION,  /* meets the job's target */
    ADIT_NEAR_MISS, /* passes the kernel's filter, but not the whole comparison */
    ADIT_WRONG,     /* no correct kernel would claim it: a hardware error */
} adit_judgement;

struct adit_algorithm {
    const char *name; /* as -a takes it */
    const char *coin;
    uint64_t default_height; /* for demos and benchmarks */

    /* Hashes a nonce with the reference. Any thread may call it. */
    adit_judgement (*judge)(const adit_job *job, uint64_t nonce);

    /* Made-up work, the same for the same arguments. */
    adit_job *(*sample_job)(uint64_t height, uint64_t seed, double difficulty, adit_error *err);

    /* Made-up work that any device can prepare within a second, and that runs the same kernels as
     * real work: for checks against the reference. */
    adit_job *(*check_job)(uint64_t seed, double difficulty, adit_error *err);

    /* The i-th kernel that this device can run, or NULL past the last. With a NULL `info`, the
     * i-th kernel of any device. */
    const char *(*kernel_name)(const adit_device_info *info, size_t i);

    const adit_knob *knobs; /* that --tune can set; may be NULL */

    /* Optional. It outlives the searchers that are given it, whose threads all use it. */
    adit_common *(*open_common)(const adit_search_options *cards, size_t count, adit_error *err);
    void (*close_common)(adit_common *common);

    adit_searcher *(*open)(adit_device *dev, const adit_search_options *options, adit_error *err);
    void (*close)(adit_searcher *searcher);

    /* The kernel in use. The string is static. */
    const char *(*kernel_in_use)(const adit_searcher *searcher);

    /* Optional. Takes one short step towards being able to search `job`, or, once it can, towards
     * the job likely to follow. Call it before each launch and every few milliseconds between;
     * another job abandons what the last one no longer needs. `busy` says that launches for an
     * earlier job are unfinished, so what they read must stay. */
    bool (*prepare)(adit_searcher *searcher, adit_readiness *readiness, const adit_job *job,
                    bool busy, adit_error *err);

    /* Optional, for a search that is tuned as it runs. `choose` completes a batch of a ready job,
     * and loads what its launch will need. `finished` is told how each such batch went. `cadence`
     * is for the batch that would be chosen now. */
    bool (*choose)(adit_searcher *searcher, adit_batch *batch, adit_error *err);
    void (*finished)(adit_searcher *searcher, const adit_batch *batch, uint32_t hashes,
                     double seconds);
    adit_cadence (*cadence)(const adit_searcher *searcher);

    /* Puts a search for a ready job on the queue, and does not wait for it. `claims` holds a zeroed
     * adit_claims. Several launches, for different jobs, may be unfinished at once. */
    bool (*launch)(adit_searcher *searcher, adit_queue *queue, adit_buffer *claims,
                   const adit_batch *batch, adit_error *err);

    /* Optional, for checks. False for a nonce of the last launch's job that it has skipped. */
    bool (*evaluates)(const adit_searcher *searcher, const adit_job *job, uint64_t nonce);
};

/* `name` if the device can run the algorithm's kernel of that name, and otherwise NULL. */
const char *adit_algorithm_kernel(const adit_algorithm *algorithm, const adit_device_info *info,
                                  const char *name);

#endif
