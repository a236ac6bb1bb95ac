/* adit's declarations of the CUDA driver, and the further statuses that the stand-in returns.
 * tests/e2e/test_cuda_header.py holds all of them to the real cuda.h. */
#ifndef ADIT_TESTS_CUDA_STATUS_H
#define ADIT_TESTS_CUDA_STATUS_H

#include "device/cuda/driver.h"

enum {
    CU_INVALID_VALUE = 1,
    CU_INVALID_CONTEXT = 201,
    CU_ILLEGAL_ADDRESS = 700,
    CU_NOT_SUPPORTED = 801,
};

#endif
