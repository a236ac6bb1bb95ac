#include "engine/health.h"

/* The one that is mined for; or else one that may be soon; or else the first. */
static const adit_source_status *source_in_use(const adit_source_status *sources, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (sources[i].active)
            return &sources[i];
    for (size_t i = 0; i < count; i++)
        if (sources[i].connected && sources[i].health.cause == ADIT_HEALTHY)
            return &sources[i];
    return sources;
}

adit_health adit_judge_coin(adit_health *arrears, const adit_source_status *sources, size_t count)
{
    if (count == 0)
        return adit_unhealthy(ADIT_CONNECTING, "there is no source yet");
    const adit_source_status *source = source_in_use(sources, count);
    if (adit_cause_needs_a_share(source->health.cause))
        *arrears = source->health;
    if (source->health.cause != ADIT_HEALTHY)
        return source->health;
    if (source->solo) /* no share is to be expected */
        arrears->cause = ADIT_HEALTHY;
    if (arrears->cause == ADIT_HEALTHY)
        return (adit_health){.cause = ADIT_HEALTHY};
    return adit_unhealthy(arrears->cause, "no share has been accepted since this: %s",
                          arrears->words);
}

static adit_health judge_device(const adit_device_snapshot *device)
{
    const char *label = device->info.label;
    if (device->state == ADIT_FAILED || device->state == ADIT_RECOVERING)
        return adit_unhealthy(ADIT_DEVICE_FAILED, "%s %s: %s", label,
                              device->state == ADIT_FAILED ? "is left out" : "is recovering",
                              device->fault);
    if (device->stalled_for > 0)
        return adit_unhealthy(ADIT_DEVICE_STALLED, "%s has work, and has finished none for %s",
                              label, adit_span_text(device->stalled_for).text);
    if (device->sensor_lost)
        return adit_unhealthy(ADIT_SENSOR_LOST, "%s: its temperature can no longer be read, so %s",
                              label,
                              device->state == ADIT_PAUSED ? "its pause has no end"
                                                           : "adit cannot guard it from heat");
    return (adit_health){.cause = ADIT_HEALTHY};
}

/* What costs a whole coin comes before what costs a card, and a start's delay comes last. */
static int gravity(adit_cause cause)
{
    return cause == ADIT_HEALTHY ? 0 : cause == ADIT_CONNECTING ? 1 : 1 + ADIT_CAUSES - (int)cause;
}

static void keep_graver(adit_health *worst, adit_health other)
{
    if (gravity(other.cause) > gravity(worst->cause))
        *worst = other;
}

adit_health adit_judge_rig(const adit_snapshot *snapshot)
{
    adit_health worst = {.cause = ADIT_HEALTHY};
    for (size_t i = 0; i < snapshot->coin_count; i++)
        keep_graver(&worst, snapshot->coins[i].health);
    for (size_t i = 0; i < snapshot->device_count; i++)
        keep_graver(&worst, judge_device(&snapshot->devices[i]));
    char missing[200];
    if (*adit_missing_text(missing, sizeof missing, &snapshot->missing))
        keep_graver(&worst, adit_unhealthy(ADIT_DEVICE_MISSING,
                                           "not found: %s; check the driver and the card's "
                                           "power, and restart adit",
                                           missing));
    return worst;
}
