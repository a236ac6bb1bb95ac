/* A device of table_rig.h with memory apart from the host's, and a copy of the next table there. */
#ifndef ADIT_TESTS_HOST_RIG_H
#define ADIT_TESTS_HOST_RIG_H

#include "table_rig.h"

#include "device/backend.h"

enum {
    BYTES = 32 * ROWS,
    CHUNK_ROWS = 32,
    AMPLE = 1 << 20
};

#define FAULT "run adit check" /* in every warning of damaged or wrong rows */
#define ON_CARDS(test) ON(opencl, test), ON(cuda, test)

static inline adit_host_copy *open_copy(void **state, uint64_t limit)
{
    device_or_skip(*(const adit_api *)*state); /* a later skip would leave the copy behind */
    adit_error err;
    adit_host_copy *copy = adit_host_copy_open(limit, &err);
    assert_ok(copy, &err);
    return copy;
}

static inline rig join(void **state, adit_host_copy *copy, uint64_t table_limit, const char *tune)
{
    const adit_search_options options = {.common = (adit_common *)copy, .tune = tune};
    rig r = open_rig_on(*(const adit_api *)*state, table_limit, &options);
    r.cache->room.separate_memory = true;
    return r;
}

/* Returns the rows that were copied. */
static inline uint64_t mine_block(rig *r, uint32_t height)
{
    turn_to(r, height);
    mine(r);
    return r->cache->takeover.copied;
}

static inline uint64_t taken(const rig *r)
{
    return adit_host_taken(r->cache->room.host);
}

/* Puts a copy of the device's back end in its place, for the test to alter. Returns the real one.
 */
static inline const adit_backend *take_over(const rig *r, adit_backend *copy)
{
    const adit_backend *real = r->dev->info.backend;
    *copy = *real;
    r->dev->info.backend = copy;
    return real;
}

#endif
