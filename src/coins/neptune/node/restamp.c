#include "coins/neptune/node/restamp.h"

#include <inttypes.h>
#include <string.h>

enum {
    MOCK_BLOCK_MS = 100,     /* the least gap between blocks on testnet-mock */
    MOCK_RESET_MS = 1176000, /* a longer gap resets its difficulty */
    LEAD_MS = 30000          /* half of how far a stamp may run ahead of the judging node's clock */
};

static bool same_number(adit_u256 ours, adit_u256 theirs, const char *what, adit_error *err)
{
    char text[2][ADIT_U256_DECIMAL_SIZE];
    return adit_u256_compare(ours, theirs) == 0 ||
           adit_fail(err, ADIT_E_PROTOCOL, "the template's %s is %s, and adit's formula gives %s",
                     what, adit_u256_to_decimal(text[0], theirs),
                     adit_u256_to_decimal(text[1], ours));
}

bool adit_neptune_restamp_check(const adit_neptune_template *template,
                                const adit_neptune_header *parent, adit_error *err)
{
    const adit_neptune_header *theirs = &template->header;
    if (theirs->height != parent->height + 1)
        return adit_fail(err, ADIT_E_PROTOCOL,
                         "the template's height is %" PRIu64 ", and its parent's is %" PRIu64,
                         theirs->height, parent->height);
    if (parent->height == 0)
        return adit_fail(err, ADIT_E_PROTOCOL, "the first block has rules of its own");
    if (template->latest_ms == 0)
        return adit_fail(err, ADIT_E_PROTOCOL,
                         "the timestamp or the announcements of its transaction cannot be read");
    adit_neptune_header ours = *theirs;
    adit_neptune_restamp(&ours, parent, theirs->timestamp);
    if (!same_number(ours.difficulty, theirs->difficulty, "difficulty", err) ||
        !same_number(ours.cumulative_work, theirs->cumulative_work, "cumulative work", err))
        return false;
    adit_neptune_stamp stamp = template->stamp;
    adit_neptune_header_paths(&stamp.paths, &ours);
    if (memcmp(&stamp.paths, &template->stamp.paths, sizeof stamp.paths) != 0)
        return adit_fail(err, ADIT_E_PROTOCOL,
                         "the template's MAST paths do not follow from its header");
    if (!adit_digest_threshold(&stamp.threshold, ours.difficulty) ||
        adit_digest_compare(stamp.threshold, template->stamp.threshold) != 0)
        return adit_fail(err, ADIT_E_PROTOCOL,
                         "the template's threshold does not follow from its difficulty");
    return true;
}

adit_neptune_stamping adit_neptune_choose_stamps(const adit_neptune_template *template,
                                                 const adit_neptune_header *parent, char network,
                                                 uint64_t now_ms)
{
    const uint64_t span = ADIT_NEPTUNE_MAX_STAMPS - 1;
    const uint64_t gap = network == 'z' ? MOCK_BLOCK_MS : ADIT_NEPTUNE_MIN_BLOCK_MS;
    const uint64_t earliest = adit_max(
        adit_max(template->header.timestamp, template->transaction_ms), parent->timestamp + gap);
    const uint64_t reset = network == 'z' ? parent->timestamp + MOCK_RESET_MS - 1 : UINT64_MAX;
    const uint64_t latest = adit_min(template->latest_ms, reset);
    const uint64_t last = adit_max(adit_min(now_ms, latest), earliest + span);
    if (last > latest || last > now_ms + LEAD_MS)
        return (adit_neptune_stamping){.count = 0};
    return (adit_neptune_stamping){*parent, last - span, ADIT_NEPTUNE_MAX_STAMPS};
}
