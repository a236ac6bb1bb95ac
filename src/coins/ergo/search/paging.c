#include "coins/ergo/search/paging.h"

#include <math.h>

#include "os/random.h"

enum {
    GROUP = 128,
    THREADS_PER_UNIT = 4096,
    TRIES = 3 /* of which the best counts, since another coin or program may get in the way */
};

/* A card's own memory serves 40 rows or more in the time that it takes to compute one, and the
 * fastest bus about 5. Its regions are alike to within a few percent. */
#define LEAST_READS_A_ROW 10
#define WIDEST_SPREAD 4

/* A region that would cross from one buffer into the next ends with the first. */
static bool time_region(double *rate, adit_builder *builder, const adit_shelf *shelf,
                        unsigned region, adit_buffer *unused, adit_error *err)
{
    const adit_extent *extent = &shelf->extent;
    const uint64_t size = adit_max(extent->places / ADIT_REGIONS, 1);
    const uint64_t at = (uint64_t)extent->places * region / ADIT_REGIONS;
    const uint32_t part = (uint32_t)(at >> extent->part_shift);
    const uint64_t place = at - ((uint64_t)part << extent->part_shift);
    const uint64_t end = adit_min(place + size, adit_extent_part_places(extent, part));
    const adit_build_params params = {
        .first = (uint32_t)adit_random(),
        .place = (uint32_t)((end - adit_min(end, size)) * extent->row_size / 32),
        .count = (uint32_t)(adit_min(end, size) * extent->row_size / 32)};

    adit_device *dev = builder->lane.dev;
    const adit_arg args[] = {ADIT_VALUE(params), ADIT_BUFFER(shelf->parts[part]),
                             ADIT_BUFFER(unused)};
    const adit_launch launch = {
        adit_programs_kernel(builder->programs, ADIT_ENTRY_READ_BACK, false, false, err),
        (uint64_t)adit_device_describe(dev)->units * THREADS_PER_UNIT, GROUP, args,
        ADIT_COUNT(args)};
    double seconds;
    if (!launch.kernel || !adit_queue_run(dev, builder->lane.queue, &launch, &seconds, err))
        return false;
    *rate = fmax(*rate, (double)launch.threads * ADIT_READ_BACK_READS / fmax(seconds, 1e-6));
    return true;
}

bool adit_time_regions(double rates[ADIT_REGIONS], adit_builder *builder, const adit_shelf *shelf,
                       adit_error *err)
{
    adit_buffer *unused = adit_buffer_create(builder->lane.dev, 4, ADIT_ON_DEVICE, err);
    bool ok = unused != NULL;
    for (unsigned region = 0; region < ADIT_REGIONS; region++)
        rates[region] = 0;
    for (unsigned i = 0; ok && i < TRIES * ADIT_REGIONS; i++)
        ok = time_region(&rates[i % ADIT_REGIONS], builder, shelf, i % ADIT_REGIONS, unused, err);
    adit_buffer_release(builder->lane.dev, unused);
    return ok;
}

/* A short region may lie within the card's cache, so the measure is not the fastest region, but the
 * fastest that a quarter of them match. */
unsigned adit_paged_regions(const double rates[ADIT_REGIONS], double built)
{
    double usual = 0;
    for (unsigned i = 0; i < ADIT_REGIONS; i++) {
        unsigned matching = 0;
        for (unsigned j = 0; j < ADIT_REGIONS; j++)
            matching += rates[j] >= rates[i];
        usual = matching >= ADIT_REGIONS / 4 ? fmax(usual, rates[i]) : usual;
    }
    unsigned paged = 0;
    for (unsigned i = 0; i < ADIT_REGIONS; i++)
        paged += rates[i] < fmax(usual / WIDEST_SPREAD, built * LEAST_READS_A_ROW);
    return paged;
}
