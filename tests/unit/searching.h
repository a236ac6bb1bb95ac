/* For tests that search: a device to search on, and the reference's verdict on a result. */
#ifndef ADIT_TESTS_SEARCHING_H
#define ADIT_TESTS_SEARCHING_H

#include "search/pipeline.h"

typedef enum adit_api {
    ADIT_CUDA,
    ADIT_OPENCL,
    ADIT_CPU,
} adit_api;

/* A cmocka test whose state points to `api`, a variable of type adit_api. */
#define ON(api, test)                                                                              \
    {                                                                                              \
        .name = #test " on " #api, .test_func = (test), .initial_state = (void *)&(api)            \
    }

/* Fails the test, with the error's message, unless `ok`. */
void assert_ok(bool ok, const adit_error *err);

/* The first device that `api` reaches; skips the test if there is none. */
adit_device_info device_or_skip(adit_api api);

/* Holds a result to the reference: the same nonces evaluated, and exactly its hits among them.
 * Returns the number of hits. */
size_t assert_exact(adit_pipeline *pipeline, const adit_result *result);

/* Searches a range on an empty pipeline, then assert_exact(). */
size_t assert_search_exact(adit_pipeline *pipeline, const adit_job *job, uint64_t first,
                           uint32_t count);

#endif
