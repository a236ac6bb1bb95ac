#include "source/health.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

enum {
    /* In block times. A chain pauses for so long once in e^15 and e^30 blocks. */
    OLDEST_WORK = 15,
    OLDEST_HEIGHT = 30,

    LONGEST_GAP = 10, /* between shares, in their mean times; luck passes it once in e^10 */

    /* In shares. A stale one weighs half, since each new job makes some. */
    LONGEST_RUN = 5,
    LONGEST_SLOW_RUN = 2, /* once the owner's time is up */
    LONGEST_SOLO_RUN = 3,
    LARGEST_SHORTFALL = 20,
    CLEARING_STREAK = 5
};

/* Seconds. */
static const double longest_share_time = 3 * 3600;
static const double hard_patience = 15; /* for the rate to settle, and the pool to adjust */
static const double run_patience = 5;   /* one mishap can cost all the shares in flight */

const char *adit_cause_code(adit_cause cause)
{
    static const char *const codes[ADIT_CAUSES] = {
        [ADIT_HEALTHY] = "healthy",
        [ADIT_CONNECTING] = "connecting",
        [ADIT_SOURCE_DOWN] = "source_down",
        [ADIT_SOURCE_UNFIT] = "source_unfit",
        [ADIT_STALE_WORK] = "stale_work",
        [ADIT_TOO_HARD] = "too_hard",
        [ADIT_SHARES_LOST] = "shares_lost",
        [ADIT_DEVICE_MISSING] = "device_missing",
        [ADIT_DEVICE_FAILED] = "device_failed",
        [ADIT_DEVICE_STALLED] = "device_stalled",
        [ADIT_SENSOR_LOST] = "sensor_lost",
    };
    return codes[cause];
}

adit_health adit_unhealthy(adit_cause cause, const char *format, ...)
{
    adit_health health = {.cause = cause};
    char text[2 * sizeof health.words];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    adit_text_clean(health.words, sizeof health.words, text);
    return health;
}

bool adit_cause_needs_a_share(adit_cause cause)
{
    return cause == ADIT_TOO_HARD || cause == ADIT_SHARES_LOST;
}

double adit_stall_limit(double seconds, double timeout)
{
    return timeout > 0 ? fmin(seconds, 9 * timeout) : seconds;
}

adit_label adit_span_text(double seconds)
{
    static const struct {
        double seconds;
        const char *name;
    } units[] = {{31557600, "years"}, {86400, "days"}, {3600, "hours"}, {60, "minutes"}, {1, "s"}};
    size_t i = 0;
    while (i + 1 < ADIT_COUNT(units) && seconds < 2 * units[i].seconds)
        i++;
    adit_label label;
    snprintf(label.text, sizeof label.text, "%.4g %s", round(seconds / units[i].seconds),
             units[i].name);
    return label;
}

static void see_work(adit_yield *yield, uint64_t work)
{
    for (size_t i = 0; i < ADIT_REMEMBERED_WORK; i++)
        if (yield->work[i] == work)
            return;
    yield->work[yield->works++ % ADIT_REMEMBERED_WORK] = work;
    yield->work_age = 0;
}

static double weight_of(const struct adit_losses *losses)
{
    return losses->shares[ADIT_REJECTED] + losses->shares[ADIT_UNANSWERED] +
           losses->shares[ADIT_STALE] / 2.0;
}

void adit_yield_look(adit_yield *yield, const adit_look *look)
{
    if (yield->works > 0) {
        yield->work_age += look->elapsed;
        yield->height_age += look->elapsed;
    }
    if (weight_of(&yield->losses) > 0)
        yield->losses.age += look->elapsed;
    if (look->status->work != 0)
        see_work(yield, look->status->work);
    if (!look->job)
        return;
    yield->unheard = false;
    if (look->job->height != yield->height)
        yield->height_age = 0;
    yield->height = look->job->height;
    yield->share_time = look->rate > 0 ? look->job->difficulty / look->rate : 0;
    if (look->status->solo || yield->share_time <= longest_share_time)
        yield->hard_for = 0;
    else if (look->hashing)
        yield->hard_for += look->elapsed;
}

/* A run of losses adds only so much to the shortfall, so that one outage is soon made good, and a
 * pool that keeps losing more than half of the shares is not. */
void adit_yield_verdict(adit_yield *yield, adit_verdict verdict, const char *reason)
{
    struct adit_losses *losses = &yield->losses;
    if (verdict != ADIT_ACCEPTED) {
        losses->shares[verdict]++;
        losses->span = losses->age;
        losses->streak = 0;
        adit_text_clean(losses->reason, sizeof losses->reason, reason);
        return;
    }
    const double shortfall = losses->shortfall + fmin(weight_of(losses), LONGEST_RUN) - 1;
    losses->shortfall =
        ++losses->streak >= CLEARING_STREAK ? 0 : fmin(fmax(shortfall, 0), 2 * LARGEST_SHORTFALL);
    losses->age = losses->span = 0;
    for (size_t i = 0; i < ADIT_VERDICTS; i++)
        losses->shares[i] = 0;
}

void adit_yield_pardon(adit_yield *yield)
{
    yield->losses = (struct adit_losses){0};
}

/* A block can lose a race, and some bridges never answer one. */
static bool loses_every_share(const adit_yield *yield, bool solo)
{
    const struct adit_losses *losses = &yield->losses;
    if (solo)
        return losses->shares[ADIT_REJECTED] >= LONGEST_SOLO_RUN;
    const double weight = weight_of(losses);
    const double patience = adit_stall_limit(run_patience, yield->timeout / 4);
    const bool overdue = losses->age >= fmax(patience, LONGEST_GAP * yield->share_time);
    return (weight >= LONGEST_RUN && (losses->span >= patience || overdue)) ||
           (weight >= LONGEST_SLOW_RUN &&
            losses->age >= adit_stall_limit(INFINITY, yield->timeout) - yield->timeout);
}

/* A hopeless target comes first, since under it no share can make up for the lost ones. */
static adit_health judge_shares(const adit_yield *yield, const adit_source_status *status)
{
    const struct adit_losses *losses = &yield->losses;
    const char *reason = *losses->reason ? losses->reason : "no reason given";
    if (yield->hard_for >= adit_stall_limit(hard_patience, yield->timeout / 3))
        return adit_unhealthy(ADIT_TOO_HARD,
                              "%s sets so hard a target that a share would take this rig %s; use a "
                              "port with a lower difficulty",
                              status->name, adit_span_text(yield->share_time).text);
    if (loses_every_share(yield, status->solo))
        return adit_unhealthy(ADIT_SHARES_LOST,
                              "%s accepts no %s: %u rejected, %u unanswered and %u stale in a row "
                              "(%s)",
                              status->name, status->solo ? "blocks" : "shares",
                              losses->shares[ADIT_REJECTED], losses->shares[ADIT_UNANSWERED],
                              losses->shares[ADIT_STALE], reason);
    if (!status->solo && losses->shortfall >= LARGEST_SHORTFALL)
        return adit_unhealthy(ADIT_SHARES_LOST, "%s loses more shares than it accepts (%s)",
                              status->name, reason);
    return (adit_health){.cause = ADIT_HEALTHY};
}

static adit_health judge_work(const adit_yield *yield, const adit_source_status *status)
{
    if (yield->work_age >= adit_stall_limit(OLDEST_WORK * yield->block_time, yield->timeout))
        return adit_unhealthy(ADIT_STALE_WORK,
                              "%s has had no new work for %s; its node may be stuck or cut off",
                              status->name, adit_span_text(yield->work_age).text);
    if (yield->height_age >= OLDEST_HEIGHT * yield->block_time)
        return adit_unhealthy(ADIT_STALE_WORK,
                              "%s has been at height %" PRIu64
                              " for %s; its node may be stuck or cut off",
                              status->name, yield->height, adit_span_text(yield->height_age).text);
    return (adit_health){.cause = ADIT_HEALTHY};
}

adit_health adit_judge_source(const adit_yield *yield, const adit_source_status *status)
{
    if (status->failing)
        return adit_unhealthy(status->connected ? ADIT_SOURCE_UNFIT : ADIT_SOURCE_DOWN, "%s: %s",
                              status->name, status->state);
    if (!status->connected)
        return adit_unhealthy(ADIT_CONNECTING, "%s: %s", status->name, status->state);
    const adit_health shares = judge_shares(yield, status);
    if (shares.cause != ADIT_HEALTHY)
        return shares;
    const adit_health work = judge_work(yield, status);
    if (work.cause != ADIT_HEALTHY && yield->unheard)
        return adit_unhealthy(ADIT_CONNECTING, "%s: %s", status->name, status->state);
    return work;
}
