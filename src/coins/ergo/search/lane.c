#include "coins/ergo/search/lane.h"

#include "base/assert.h"

bool adit_lane_open(adit_lane *lane, adit_device *dev, adit_error *err)
{
    lane->dev = dev;
    bool ok = (lane->queue = adit_queue_create(dev, ADIT_PRIORITY_HIGH, err));
    for (size_t i = 0; ok && i < ADIT_LANE_DEPTH; i++)
        ok = (lane->starts[i] = adit_marker_create(dev, err)) &&
             (lane->ends[i] = adit_marker_create(dev, err));
    return ok;
}

void adit_lane_close(adit_lane *lane)
{
    adit_queue_release(lane->dev, lane->queue);
    for (size_t i = 0; i < ADIT_LANE_DEPTH; i++) {
        adit_marker_release(lane->dev, lane->starts[i]);
        adit_marker_release(lane->dev, lane->ends[i]);
    }
}

adit_slice adit_lane_drop(adit_lane *lane)
{
    return lane->slices[lane->collected++ % ADIT_LANE_DEPTH];
}

unsigned adit_lane_pending(const adit_lane *lane)
{
    return (unsigned)(lane->queued - lane->collected);
}

bool adit_lane_begin(adit_lane *lane, adit_slice slice, adit_error *err)
{
    ADIT_ASSERT(adit_lane_pending(lane) < ADIT_LANE_DEPTH && slice.rows > 0);
    const size_t i = lane->queued++ % ADIT_LANE_DEPTH;
    lane->slices[i] = slice;
    return adit_queue_mark(lane->dev, lane->queue, lane->starts[i], err);
}

bool adit_lane_end(adit_lane *lane, adit_error *err)
{
    return adit_queue_mark(lane->dev, lane->queue, lane->ends[(lane->queued - 1) % ADIT_LANE_DEPTH],
                           err);
}

bool adit_lane_collect(adit_lane *lane, adit_slice *done, adit_error *err)
{
    const size_t i = lane->collected % ADIT_LANE_DEPTH;
    bool finished = false;
    *done = (adit_slice){0};
    if (adit_lane_pending(lane) > 0 && !adit_marker_poll(lane->dev, lane->ends[i], &finished, err))
        return false;
    if (!finished)
        return true;
    if (!adit_marker_seconds(lane->dev, &lane->slices[i].seconds, lane->starts[i], lane->ends[i],
                             err))
        return false;
    *done = adit_lane_drop(lane);
    return true;
}
