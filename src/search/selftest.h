/* Holds a kernel to the reference, on made-up work. */
#ifndef ADIT_SEARCH_SELFTEST_H
#define ADIT_SEARCH_SELFTEST_H

#include "search/pipeline.h"

enum {
    ADIT_SELFTEST_SHORT = 192 /* nonces: enough before mining, and quick on any device */
};

/* Searches `count` nonces of a check job on an empty pipeline, and waits. Fails with ADIT_E_WRONG
 * unless the claims are exactly the reference's among the nonces that the kernel evaluates. */
bool adit_selftest(adit_pipeline *pipeline, const adit_algorithm *algorithm, uint64_t seed,
                   uint32_t count, adit_error *err);

#endif
