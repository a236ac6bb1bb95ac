/* A real device whose back end a test may alter, and a small check to run on it. */
#ifndef ADIT_TESTS_FAULTY_DEVICE_H
#define ADIT_TESTS_FAULTY_DEVICE_H

#include "support.h"

#include "check/memory/rows.h"
#include "checking.h"
#include "device/backend.h"
#include "searching.h"

static const adit_backend *real;
static adit_backend faulty;
static adit_device_info device;
static unsigned calls; /* for the fault to count with */
static atomic_bool stop;

static inline void wrap(adit_api api)
{
    device = device_or_skip(api);
    real = device.backend;
    faulty = *real;
    device.backend = &faulty;
    device.largest_buffer = 2 * ADIT_MIB;
    calls = 0;
    stop = false;
}

static inline adit_check_settings small(const char *only)
{
    return (adit_check_settings){
        .only = only, .json = true, .memory_limit = 4 * ADIT_MIB, .groups = 8, .stop = &stop};
}

static inline const check_run *check(const char *only)
{
    return run_check(small(only), &device, 1);
}

static inline const json_t *item(const json_t *object, const char *key, size_t i)
{
    return json_array_get(json_object_get(object, key), i);
}

static inline bool launch_nothing(adit_device *dev, adit_queue *queue, const adit_launch *launch,
                                  adit_error *err)
{
    return dev && queue && launch && err;
}

#define STUCK_AT (3 * ADIT_MIB + 8 * 1001)

static inline bool is_fill(const adit_launch *launch)
{
    return launch->arg_count == 4;
}

/* Bit 13 of one word cannot be cleared. */
static inline bool launch_with_stuck_bit(adit_device *dev, adit_queue *queue,
                                         const adit_launch *launch, adit_error *err)
{
    const bool ok = real->launch(dev, queue, launch, err);
    const uint64_t start = 8 * *(const uint64_t *)launch->args[1].value;
    if (!ok || !is_fill(launch) || STUCK_AT - start >= launch->threads * sizeof(adit_row))
        return ok;
    adit_buffer *buffer = (adit_buffer *)launch->args[0].buffer;
    uint64_t word;
    assert_true(real->read(dev, queue, &word, buffer, STUCK_AT - start, 8, err));
    assert_true(adit_queue_finish(dev, queue, err));
    word |= 1 << 13;
    return real->write(dev, queue, buffer, STUCK_AT - start, &word, 8, err) &&
           adit_queue_finish(dev, queue, err);
}

#endif
