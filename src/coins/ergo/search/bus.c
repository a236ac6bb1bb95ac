#include "coins/ergo/search/bus.h"

#include <math.h>

#include "os/random.h"

enum {
    GROUP = 128,
    AUDITED_ROWS = 1 << 17 /* then a fault that spoils one hash in 1,000 is found in one table */
};

enum {
    STORE,
    COPY
};

#define COPY_SECONDS 0.004
#define SLOW_STORE_SECONDS 0.002
#define SLOW_LINK (2.5e9 / 32) /* rows a second: above one lane of PCIe 4 */

enum {
    SAMPLE_BYTES = 4 << 20,
    SAMPLE_FETCHES = 4, /* in one timing, so that a coarse clock does not make a fast link slow */
    SAMPLE_TIMINGS = 3
};

bool adit_link_is_slow(double link)
{
    return link > 0 && link < SLOW_LINK;
}

static bool time_fetches(double *link, const adit_lane *lane, void *to, const adit_buffer *from,
                         size_t size, adit_error *err)
{
    double seconds;
    bool ok = adit_queue_mark(lane->dev, lane->queue, lane->starts[0], err);
    for (int i = 0; ok && i < SAMPLE_FETCHES; i++)
        ok = adit_queue_fetch(lane->dev, lane->queue, to, from, size, err);
    if (!ok || !adit_queue_mark(lane->dev, lane->queue, lane->ends[0], err) ||
        !adit_marker_wait(lane->dev, lane->ends[0], err) ||
        !adit_marker_seconds(lane->dev, &seconds, lane->starts[0], lane->ends[0], err))
        return false;
    *link = fmax(*link, (double)size / 32 * SAMPLE_FETCHES / fmax(seconds, 1e-6));
    return true;
}

bool adit_link_measure(double *link, const adit_builder *builder, adit_host_user *host,
                       adit_error *err)
{
    adit_device *dev = builder->lane.dev;
    const size_t size = adit_min(SAMPLE_BYTES, adit_device_describe(dev)->largest_buffer);
    if (!adit_host_reserve(host, size))
        return true;
    adit_buffer *near = adit_buffer_create(dev, size, ADIT_ON_DEVICE, err);
    adit_buffer *far = near ? adit_buffer_create(dev, size, ADIT_ON_HOST, err) : NULL;
    void *to = far ? adit_buffer_map(dev, far, err) : NULL;
    bool ok = to != NULL;
    for (int i = 0; ok && i < SAMPLE_TIMINGS && *link < SLOW_LINK; i++)
        ok = time_fetches(link, &builder->lane, to, near, size, err);
    adit_buffer_release(dev, far);
    adit_buffer_release(dev, near);
    adit_host_unreserve(host, size);
    return ok || err->code == ADIT_E_MEMORY;
}

static adit_device *dev_of(const adit_bus *bus)
{
    return bus->builder->programs->dev;
}

static adit_kernel *kernel_for(const adit_bus *bus, adit_entry entry, adit_error *err)
{
    return adit_programs_kernel(bus->builder->programs, entry, false, false, err);
}

static bool clear_faults(adit_bus *bus, adit_error *err)
{
    adit_queue *queue = bus->lanes[0].queue;
    return adit_queue_fill(dev_of(bus), queue, bus->faults, 0, sizeof(adit_row_faults), 0, err) &&
           adit_queue_finish(dev_of(bus), queue, err);
}

bool adit_bus_open(adit_bus *bus, adit_builder *builder, adit_host_user *host, adit_error *err)
{
    *bus = (adit_bus){.builder = builder, .host = host};
    adit_device *dev = dev_of(bus);
    const uint64_t load = adit_min(32 * ADIT_BUS_LOAD, adit_device_describe(dev)->largest_buffer);
    bus->load = (uint32_t)(load / 32);
    bool ok = (bus->faults = adit_buffer_create(dev, sizeof(adit_row_faults), ADIT_ON_DEVICE, err));
    for (size_t i = 0; ok && i < ADIT_BUS_LANES; i++)
        ok = adit_lane_open(&bus->lanes[i], dev, err) &&
             (bus->staging[i] = adit_buffer_create(dev, load, ADIT_ON_DEVICE, err));
    if (ok && kernel_for(bus, ADIT_ENTRY_RECEIVE, err) && clear_faults(bus, err))
        return true;
    adit_bus_close(bus);
    return false;
}

void adit_bus_close(adit_bus *bus)
{
    if (!adit_bus_is_open(bus))
        return;
    for (size_t i = 0; i < ADIT_BUS_LANES; i++) {
        adit_lane_close(&bus->lanes[i]);
        while (adit_lane_pending(&bus->lanes[i]) > 0)
            adit_host_return(bus->host, adit_lane_drop(&bus->lanes[i]).loan, 0);
        adit_buffer_release(dev_of(bus), bus->staging[i]);
    }
    adit_buffer_release(dev_of(bus), bus->faults);
    *bus = (adit_bus){0};
}

bool adit_bus_is_open(const adit_bus *bus)
{
    return bus->builder != NULL;
}

bool adit_bus_is_idle(const adit_bus *bus)
{
    return adit_lane_pending(&bus->lanes[0]) + adit_lane_pending(&bus->lanes[1]) == 0;
}

/* A copy that had to wait for a kernel says little about the bus, so the best one counts. */
static void book(adit_bus *bus, const adit_slice *done)
{
    adit_host_return(bus->host, done->loan, done->kind == STORE ? done->rows : 0);
    if (done->kind == STORE) {
        adit_batch_size_record(&bus->store_size, done->rows, done->seconds);
        return;
    }
    bus->rows_on_the_way -= done->rows;
    bus->rows_per_second =
        fmax(0.98 * bus->rows_per_second, done->rows / fmax(done->seconds, 1e-4));
}

bool adit_bus_collect(adit_bus *bus, uint64_t *steps, adit_error *err)
{
    for (size_t i = 0; i < ADIT_BUS_LANES;) {
        adit_slice done;
        if (!adit_lane_collect(&bus->lanes[i], &done, err))
            return false;
        if (done.rows > 0)
            book(bus, &done);
        *steps += done.rows > 0;
        i += done.rows == 0;
    }
    return true;
}

static size_t emptier_lane(const adit_bus *bus)
{
    return adit_lane_pending(&bus->lanes[1]) < adit_lane_pending(&bus->lanes[0]);
}

/* A block has to wait for these slices, so where they are long, few are queued. The search's claims
 * come back behind them, so a slow link carries one short slice at a time. */
bool adit_bus_store(adit_bus *bus, adit_passage *passage, adit_rows *rows, uint32_t height,
                    adit_error *err)
{
    const size_t i = emptier_lane(bus);
    adit_lane *lane = &bus->lanes[i];
    const double slice_seconds = adit_batch_size_seconds(&bus->store_size, bus->store_size.last);
    const bool long_slices = slice_seconds > ADIT_SLICE_SECONDS / 4;
    const bool slow = adit_link_is_slow(bus->link);
    *passage = ADIT_PASSAGE_FULL;
    if (adit_lane_pending(lane) >= (long_slices ? 2 : 3) || (slow && !adit_bus_is_idle(bus)))
        return true;
    uint8_t *to;
    adit_chunk *chunk = adit_host_borrow(bus->host, &to, rows->first, true);
    *passage = chunk ? ADIT_PASSAGE_BEGUN : ADIT_PASSAGE_GONE;
    if (!chunk)
        return true;

    const uint64_t timely =
        adit_builder_slice_rows(bus->builder, &bus->store_size, ADIT_SLICE_SECONDS);
    const uint64_t most =
        slow ? adit_min((uint64_t)ceil(bus->link * SLOW_STORE_SECONDS), bus->load) : bus->load;
    const uint32_t count = (uint32_t)adit_min(adit_min(timely, most), adit_rows_count(*rows));
    const adit_rows taken = {rows->first, rows->first + count};
    rows->first += count;
    return adit_lane_begin(lane, (adit_slice){.rows = count, .kind = STORE, .loan = chunk}, err) &&
           adit_builder_seal(bus->builder, lane->queue, bus->staging[i], height, taken, err) &&
           adit_queue_fetch(lane->dev, lane->queue, to, bus->staging[i], (size_t)32 * count, err) &&
           adit_lane_end(lane, err);
}

static bool copy_loads(adit_bus *bus, size_t i, const uint8_t *from, adit_rows rows,
                       const adit_table *table, adit_error *err)
{
    const adit_lane *lane = &bus->lanes[i];
    adit_kernel *kernel = kernel_for(bus, ADIT_ENTRY_RECEIVE, err);
    bool ok = kernel != NULL;
    while (ok && adit_rows_count(rows) > 0) {
        adit_buffer *part;
        const adit_build_params params = adit_table_take(table, &part, &rows, bus->load);
        const adit_arg args[] = {ADIT_VALUE(params), ADIT_BUFFER(part), ADIT_BUFFER(bus->faults),
                                 ADIT_BUFFER(bus->staging[i])};
        const adit_launch launch = {kernel, params.count, GROUP, args, ADIT_COUNT(args)};
        const size_t size = (size_t)32 * params.count;
        ok = adit_queue_write(lane->dev, lane->queue, bus->staging[i], 0, from, size, err) &&
             adit_queue_launch(lane->dev, lane->queue, &launch, err);
        from += size;
    }
    return ok;
}

bool adit_bus_copy(adit_bus *bus, adit_passage *passage, adit_rows *rows, const adit_table *table,
                   adit_error *err)
{
    const size_t i = emptier_lane(bus);
    adit_lane *lane = &bus->lanes[i];
    *passage = ADIT_PASSAGE_FULL;
    if (adit_lane_pending(lane) == ADIT_LANE_DEPTH)
        return true;
    uint8_t *from;
    adit_chunk *chunk = adit_host_borrow(bus->host, &from, rows->first, false);
    *passage = chunk ? ADIT_PASSAGE_BEGUN : ADIT_PASSAGE_GONE;
    if (!chunk)
        return true;

    const uint64_t timely =
        adit_round_up((uint64_t)(bus->rows_per_second * COPY_SECONDS) + 1, bus->load);
    const uint32_t count = (uint32_t)adit_min(timely, adit_rows_count(*rows));
    const adit_rows taken = {rows->first, rows->first + count};
    rows->first += count;
    bus->rows_on_the_way += count;
    return adit_lane_begin(lane, (adit_slice){.rows = count, .kind = COPY, .loan = chunk}, err) &&
           copy_loads(bus, i, from, taken, table, err) && adit_lane_end(lane, err);
}

bool adit_bus_audit(adit_bus *bus, adit_row_faults *faults, const adit_table *table,
                    adit_error *err)
{
    adit_device *dev = dev_of(bus);
    adit_queue *queue = bus->lanes[0].queue;
    adit_rows rows = adit_table_rows(table, ADIT_NEAR);
    const uint32_t stride = (uint32_t)adit_div_up(adit_rows_count(rows), AUDITED_ROWS);
    rows.first += (uint32_t)(adit_random() % stride);

    adit_kernel *kernel = kernel_for(bus, ADIT_ENTRY_AUDIT, err);
    bool ok = kernel != NULL;
    while (ok && adit_rows_count(rows) > 0) {
        adit_buffer *part;
        adit_build_params params = adit_table_take(table, &part, &rows, UINT32_MAX);
        params.stride = stride;
        params.count = (uint32_t)adit_div_up(params.count, stride);
        const adit_arg args[] = {ADIT_VALUE(params), ADIT_BUFFER(part), ADIT_BUFFER(bus->faults)};
        const adit_launch launch = {kernel, params.count, GROUP, args, ADIT_COUNT(args)};
        ok = adit_queue_launch(dev, queue, &launch, err);
    }
    /* The wait comes first, since a driver's own, inside the read, would spin. */
    return ok && adit_queue_finish(dev, queue, err) &&
           adit_queue_read(dev, queue, faults, bus->faults, 0, sizeof *faults, err) &&
           clear_faults(bus, err);
}
