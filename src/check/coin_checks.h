/* The check of the mining kernels, as a coin sees it. */
#ifndef ADIT_CHECK_COIN_CHECKS_H
#define ADIT_CHECK_COIN_CHECKS_H

#include "search/algorithm.h"

typedef struct adit_hashes_test adit_hashes_test;

/* Calls adit_hashes_run() for each way in which the coin can run `kernel` on the device. */
typedef bool adit_kernel_check(adit_hashes_test *test, adit_device *dev, const char *kernel,
                               adit_error *err);

typedef struct adit_check_coin {
    const adit_algorithm *algorithm;
    adit_kernel_check *check_kernel; /* NULL if there is one way, with no table */
} adit_check_coin;

/* Holds one kernel to the reference, and reports it with the word `table`. A wrong kernel does not
 * fail this call, so that the others run too: which of them are wrong is a clue. */
bool adit_hashes_run(adit_hashes_test *test, adit_device *dev, const adit_algorithm *algorithm,
                     const adit_search_options *options, const char *table, adit_error *err);

#endif
