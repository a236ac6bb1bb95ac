/* What each check implements, and what it has to work with.
 *
 * A check that returns true has passed. Otherwise its error code decides: ADIT_E_WRONG is a
 * failure, ADIT_E_UNAVAILABLE a skip, and any other an error. */
#ifndef ADIT_CHECK_PROBE_H
#define ADIT_CHECK_PROBE_H

#include <stdio.h>

#include "check/settings.h"
#include "report/json.h"

/* One run of one check on one device. */
typedef struct adit_probe {
    const adit_check_settings *settings;
    adit_device *dev;
    const adit_device_info *info;
    adit_queue *queue;
    uint64_t seed;         /* the round's number, so a first round is always the same */
    const char *artifacts; /* this device's folder; NULL for none */
    atomic_uint *progress; /* add to it every few seconds at least, or the device seems to hang */

    json_t *json;      /* the check's object in the report */
    FILE *detail;      /* whole lines for people, shown above the result */
    char summary[256]; /* what passed, in a line */
} adit_probe;

typedef bool adit_check_function(adit_probe *probe, adit_error *err);

adit_check_function adit_check_hashes, adit_check_memory, adit_check_shared_memory,
    adit_check_barrier, adit_check_sparse;

/* Sets `summary`, and is true. */
bool adit_probe_pass(adit_probe *probe, const char *format, ...) ADIT_PRINTF(2, 3);

/* The threads of a group for a kernel that takes any power of two. */
uint32_t adit_probe_group_size(const adit_probe *probe);

/* Reads from the start of a buffer once the queue's work is done, and waits. This counts as
 * progress. */
bool adit_probe_read(const adit_probe *probe, void *to, const adit_buffer *buffer, size_t size,
                     adit_error *err);

/* A 64-bit word as "0x" and 16 digits. */
json_t *adit_json_word(uint64_t word);

#endif
