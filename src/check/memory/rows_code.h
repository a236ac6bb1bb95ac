#ifndef ADIT_CHECK_MEMORY_ROWS_CODE_H
#define ADIT_CHECK_MEMORY_ROWS_CODE_H

#include "device/device.h"

/* The kernels of rows.cl, for every kind of device. */
extern const adit_code adit_rows_code;

/* The CPU's forms, which take the same arguments. */
adit_cpu_function adit_cpu_fill_rows, adit_cpu_sum_rows;

/* The largest power of two that is not above `bytes`, or 0. */
uint64_t adit_power_of_two_within(uint64_t bytes);

#endif
