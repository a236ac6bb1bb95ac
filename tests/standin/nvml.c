/* NVML with one card, at 8a:00.0. With OLD_DRIVER it has only the older names of two functions. */
#include <stdint.h>
#include <string.h>

#include "cue.h"

enum {
    BAD_ARGUMENT = 2,
    UNSUPPORTED = 3,
    NOT_FOUND = 6,
    NOT_LOADED = 9,
    LOST = 15,
};

static char the_card;

static int status_of(const void *card)
{
    return card != &the_card ? BAD_ARGUMENT : cue("lost", 0) ? LOST : 0;
}

int nvmlInit_v2(void)
{
    return cue("no_driver", 0) ? NOT_LOADED : 0;
}

int nvmlShutdown(void)
{
    return 0;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char *address, void **card)
{
    *card = &the_card;
    return strcmp(address, "00000000:8A:00.0") == 0 ? 0 : NOT_FOUND;
}

#ifdef OLD_DRIVER
int nvmlDeviceGetTemperature(void *card, int sensor, unsigned *celsius)
{
    *celsius = 59;
    return sensor == 0 ? status_of(card) : BAD_ARGUMENT;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(void *card, unsigned long long *reasons)
{
    *reasons = 0x1 | 0x8 | 0x40;
    return status_of(card);
}
#else
int nvmlDeviceGetTemperatureV(void *card, int32_t fields[3])
{
    fields[2] = (int32_t)cue("core", 58);
    return fields[0] == 0x0100000c && fields[1] == 0 ? status_of(card) : BAD_ARGUMENT;
}

/* A GeForce RTX 3060 Ti's, unless cued. A negative one is not supported. */
int nvmlDeviceGetTemperatureThreshold(void *card, int kind, unsigned *celsius)
{
    const long thresholds[] = {
        cue("shutdown", 98), cue("slowdown", 95), cue("memory_max", -1), cue("core_max", 93), 65,
        cue("target", 83)};
    if (kind < 0 || kind > 5 || thresholds[kind] < 0)
        return UNSUPPORTED;
    *celsius = (unsigned)thresholds[kind];
    return status_of(card);
}

int nvmlDeviceGetCurrentClocksEventReasons(void *card, unsigned long long *reasons)
{
    *reasons = 0x4;
    return status_of(card);
}

/* The field is ten 32-bit words: id, scope, two times, type, status and value. */
int nvmlDeviceGetFieldValues(void *card, int count, uint32_t *field)
{
    const long celsius = cue("memory", 72);
    field[6] = 1;
    field[7] = field[0] == 82 && celsius >= 0 ? 0 : UNSUPPORTED;
    field[8] = (uint32_t)celsius;
    field[9] = 0xdeadbeef;
    return count == 1 ? status_of(card) : BAD_ARGUMENT;
}

int nvmlDeviceGetPowerUsage(void *card, unsigned *milliwatts)
{
    *milliwatts = (unsigned)cue("milliwatts", 131500);
    return status_of(card);
}

int nvmlDeviceGetFanSpeed(void *card, unsigned *percent)
{
    *percent = (unsigned)cue("fan", 62);
    return status_of(card);
}

int nvmlDeviceGetTotalEnergyConsumption(void *card, unsigned long long *millijoules)
{
    *millijoules = 5000000000500;
    return status_of(card);
}

int nvmlDeviceGetClockInfo(void *card, int kind, unsigned *megahertz)
{
    static const unsigned clocks[] = {1410, 1400, 9501};
    *megahertz = clocks[kind];
    return status_of(card);
}

int nvmlDeviceGetMemoryInfo(void *card, unsigned long long total_free_used[3])
{
    total_free_used[0] = 12ULL << 30;
    total_free_used[1] = 11ULL << 30;
    total_free_used[2] = 1ULL << 30;
    return status_of(card);
}

int nvmlDeviceGetTotalEccErrors(void *card, int uncorrected, int lifetime,
                                unsigned long long *count)
{
    *count = lifetime ? 999 : uncorrected ? 1 : 7;
    return status_of(card);
}
#endif
