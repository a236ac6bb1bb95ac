/* The controls of nvml.c's card. Each is a file of $STANDIN_FOLDER, so that it outlasts the process
 * as a card's would, and each change adds a line to the file "changes". The cue "refuse_NAME" is
 * the status with which to refuse one, and "deaf_NAME" makes it succeed and do nothing. */
#include <unistd.h>

#include "cue.h"

enum {
    BAD_ARGUMENT = 2,
    FANS = 2,
};

static long cue_on(const char *prefix, const char *name)
{
    char whole[64];
    snprintf(whole, sizeof whole, "%s_%s", prefix, name);
    return cue(whole, 0);
}

static int change(const char *name, long value)
{
    while (cue("stuck", 0))
        usleep(10000);
    if (cue_on("refuse", name) || cue_on("deaf", name))
        return (int)cue_on("refuse", name);
    tell(name, "w", "%ld\n", value);
    tell("changes", "a", "%s %ld\n", name, value);
    return 0;
}

#define GETS(function, type, name, standard)                                                       \
    int function(void *card, type value[1])                                                        \
    {                                                                                              \
        *value = (type)cue(name, standard);                                                        \
        return card ? 0 : BAD_ARGUMENT;                                                            \
    }
#define RANGES(function, type, low, high)                                                          \
    int function(void *card, type least[1], type most[1])                                          \
    {                                                                                              \
        *least = (low), *most = (high);                                                            \
        return card ? 0 : BAD_ARGUMENT;                                                            \
    }
#define SETS(function, type, name)                                                                 \
    int function(void *card, type value)                                                           \
    {                                                                                              \
        return card ? change(name, (long)value) : BAD_ARGUMENT;                                    \
    }
#define LOCKS(lock, unlock, name)                                                                  \
    int lock(void *card, unsigned least, unsigned most)                                            \
    {                                                                                              \
        return card && least == most ? change(name, most) : BAD_ARGUMENT;                          \
    }                                                                                              \
    int unlock(void *card)                                                                         \
    {                                                                                              \
        return card ? change(name, 0) : BAD_ARGUMENT;                                              \
    }

GETS(nvmlDeviceGetPowerManagementLimit, unsigned, "power_limit", 200000)
GETS(nvmlDeviceGetPowerManagementDefaultLimit, unsigned, "default_limit", 200000)
RANGES(nvmlDeviceGetPowerManagementLimitConstraints, unsigned, 100000, 220000)
SETS(nvmlDeviceSetPowerManagementLimit, unsigned, "power_limit")

GETS(nvmlDeviceGetGpcClkVfOffset, int, "core_offset", 0)
RANGES(nvmlDeviceGetGpcClkMinMaxVfOffset, int, -1000, 1000)
SETS(nvmlDeviceSetGpcClkVfOffset, int, "core_offset")

GETS(nvmlDeviceGetMemClkVfOffset, int, "mem_offset", 0)
RANGES(nvmlDeviceGetMemClkMinMaxVfOffset, int, -2000, 6000)
SETS(nvmlDeviceSetMemClkVfOffset, int, "mem_offset")

LOCKS(nvmlDeviceSetGpuLockedClocks, nvmlDeviceResetGpuLockedClocks, "core_lock")
LOCKS(nvmlDeviceSetMemoryLockedClocks, nvmlDeviceResetMemoryLockedClocks, "mem_lock")

int nvmlDeviceGetMaxClockInfo(void *card, int kind, unsigned *megahertz)
{
    *megahertz = kind == 2 ? 9501 : 2100;
    return card ? 0 : BAD_ARGUMENT;
}

int nvmlDeviceGetMinMaxClockOfPState(void *card, int kind, int state, unsigned *least,
                                     unsigned *most)
{
    *least = kind != 2 ? 210 : state == 8 ? 405 : 9501;
    *most = kind != 2 ? 2100 : *least;
    return card && (state == 0 || state == 8) ? 0 : BAD_ARGUMENT;
}

/* A fan's file holds 0 while the driver is in charge. */
static const char *const fans[FANS] = {"fan0", "fan1"};

GETS(nvmlDeviceGetNumFans, unsigned, "fans", FANS)
RANGES(nvmlDeviceGetMinMaxFanSpeed, unsigned, 30, 100)

int nvmlDeviceGetFanControlPolicy_v2(void *card, unsigned fan, unsigned *policy)
{
    *policy = cue(fans[fan % FANS], 0) != 0;
    return card && fan < FANS ? 0 : BAD_ARGUMENT;
}

int nvmlDeviceGetTargetFanSpeed(void *card, unsigned fan, unsigned *percent)
{
    const long set = cue(fans[fan % FANS], 0);
    *percent = set ? (unsigned)set : 62;
    return card && fan < FANS ? 0 : BAD_ARGUMENT;
}

int nvmlDeviceSetFanSpeed_v2(void *card, unsigned fan, unsigned percent)
{
    return card && fan < FANS && percent ? change(fans[fan], percent) : BAD_ARGUMENT;
}

int nvmlDeviceSetDefaultFanSpeed_v2(void *card, unsigned fan)
{
    return card && fan < FANS ? change(fans[fan], 0) : BAD_ARGUMENT;
}
