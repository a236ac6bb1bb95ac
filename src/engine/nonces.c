#include "engine/nonces.h"

#include "base/assert.h"
#include "os/random.h"

static adit_ledger_span *span_holding(adit_ledger *ledger, uint64_t space, uint64_t nonce)
{
    for (size_t i = 0; i < ledger->count; i++) {
        adit_ledger_span *span = &ledger->spans[i];
        if (span->space == space && span->first <= nonce && nonce <= span->last)
            return span;
    }
    return NULL;
}

/* Keeps the spans in the job's range from being forgotten, and returns where to look for free
 * nonces: in one of those spans, or at a random place if there are none. */
static uint64_t place_to_look(adit_ledger *ledger, const adit_job *job)
{
    const uint64_t random = adit_mix(ledger->seed + ++ledger->clock);
    const uint64_t width = job->last_nonce - job->first_nonce;
    uint64_t place = job->first_nonce + (width == UINT64_MAX ? random : random % (width + 1));

    for (size_t i = 0; i < ledger->count; i++) {
        adit_ledger_span *span = &ledger->spans[i];
        if (span->space != job->space || span->last < job->first_nonce ||
            span->first > job->last_nonce)
            continue;
        span->needed_at = ledger->clock;
        place = adit_min(span->last, job->last_nonce);
    }
    return place;
}

/* The first free nonce of the job from `from` on. */
static bool find_free(adit_ledger *ledger, uint64_t *nonce, const adit_job *job, uint64_t from)
{
    const adit_ledger_span *used;
    while ((used = span_holding(ledger, job->space, from))) {
        if (used->last >= job->last_nonce)
            return false;
        from = used->last + 1;
    }
    *nonce = from;
    return true;
}

/* The end of the run of free nonces that starts at `first`. */
static uint64_t last_free(const adit_ledger *ledger, const adit_job *job, uint64_t first)
{
    uint64_t last = job->last_nonce;
    for (size_t i = 0; i < ledger->count; i++) {
        const adit_ledger_span *span = &ledger->spans[i];
        if (span->space == job->space && span->first > first)
            last = adit_min(last, span->first - 1);
    }
    return last;
}

static adit_ledger_span *spare_span(adit_ledger *ledger)
{
    if (ledger->count < ADIT_LEDGER_SPANS)
        return &ledger->spans[ledger->count++];
    adit_ledger_span *oldest = &ledger->spans[0];
    for (size_t i = 1; i < ledger->count; i++)
        if (ledger->spans[i].needed_at < oldest->needed_at)
            oldest = &ledger->spans[i];
    return oldest;
}

uint32_t adit_ledger_take(adit_ledger *ledger, uint64_t *first, const adit_job *job,
                          uint32_t wanted)
{
    ADIT_ASSERT(wanted >= 1 && job->first_nonce <= job->last_nonce);
    if (!find_free(ledger, first, job, place_to_look(ledger, job)) &&
        !find_free(ledger, first, job, job->first_nonce))
        return 0;

    /* One less than the count, which for a whole space would not fit. */
    const uint64_t more = adit_min(wanted - 1, last_free(ledger, job, *first) - *first);
    ADIT_ASSERT(job->first_nonce <= *first && *first + more <= job->last_nonce);
    ADIT_ASSERT(!span_holding(ledger, job->space, *first + more));
    adit_ledger_span *span = *first > 0 ? span_holding(ledger, job->space, *first - 1) : NULL;
    if (!span) {
        span = spare_span(ledger);
        *span = (adit_ledger_span){.space = job->space, .first = *first};
    }
    span->last = *first + more;
    span->needed_at = ledger->clock;
    return (uint32_t)more + 1;
}
