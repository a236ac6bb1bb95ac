/* A made-up device and two made-up algorithms, which misbehave on demand. */
#ifndef ADIT_TESTS_FAKE_CARD_H
#define ADIT_TESTS_FAKE_CARD_H

#include <pthread.h>

#include "device/backend.h"
#include "search/algorithm.h"

/* A launch that a card was given, apart from its self-tests. */
typedef struct fake_launch {
    uint64_t space, first, count;
} fake_launch;

typedef struct fake_card {
    adit_backend backend;
    double rate; /* nonces a second */

    /* Faults, which a test may switch at any time. */
    atomic_bool stuck_opening, hung, absent;
    atomic_bool fails_self_test, blind;
    atomic_int launches_to_fail, claims_to_invent;
    atomic_bool table_held; /* no table gets finished, */
    atomic_bool table_hung; /* or even advances */

    /* What it has seen. */
    atomic_int opened, closed;
    atomic_uint_fast64_t nonces[2];  /* by algorithm */
    atomic_uint threads_per_unit[2]; /* of the last launch */
    atomic_bool leave_room;          /* as the last searcher was told */
    pthread_mutex_t lock;            /* guards the launches */
    size_t launch_count;
    fake_launch *launches;
} fake_card;

/* "first" and "second". Only the first needs a table. */
extern const adit_algorithm fake_algorithms[2];

void fake_card_init(fake_card *card, adit_device_info *info, unsigned index);
void fake_card_destroy(fake_card *card);

/* One nonce in `difficulty` solves it. */
adit_job *fake_job(size_t algorithm, uint64_t space, uint64_t difficulty);

#endif
