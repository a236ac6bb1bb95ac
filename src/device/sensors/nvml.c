#include "device/sensors/nvml.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "device/sensors/heat_limits.h"
#include "os/dynlib.h"

/* NVML's types and constants. Every function returns 0 on success. */

enum {
    CLOCK_GRAPHICS = 0,
    CLOCK_MEMORY = 2,
    ECC_CORRECTED = 0,
    ECC_UNCORRECTED = 1,
    ECC_SINCE_LOAD = 0,
    SENSOR_CORE = 0,
    FIELD_MEMORY_TEMPERATURE = 82,
    TEMPERATURE_VERSION = 0x0100000c,

    THRESHOLD_SHUTDOWN = 0,
    THRESHOLD_SLOWDOWN = 1, /* the hardware's emergency brake */
    THRESHOLD_MEMORY_MAX = 2,
    THRESHOLD_CORE_MAX = 3, /* "maximum operating": the driver lowers the clocks to stay here */
    THRESHOLD_TARGET = 5,   /* "current acoustic": a GeForce boosts until it is this warm */

    REASON_POWER_CAP = 0x4,
    REASON_HARDWARE = 0x8,
    REASON_SOFTWARE_HEAT = 0x20,
    REASON_HARDWARE_HEAT = 0x40,
    REASON_POWER_BRAKE = 0x80,
};

typedef struct nvml_temperature {
    unsigned version;
    int sensor, celsius;
} nvml_temperature;

typedef struct nvml_memory {
    unsigned long long total, free, used;
} nvml_memory;

typedef struct nvml_field {
    unsigned id, scope;
    long long timestamp, latency;
    int type, status;
    union {
        double real;
        unsigned uint;
        unsigned long ulong;
        unsigned long long ullong;
        long long llong;
        int sint;
    } value;
} nvml_field;

_Static_assert(sizeof(nvml_field) == 40, "nvmlFieldValue_t");

typedef int get_uint(void *card, unsigned *value);
typedef int get_uint_of(void *card, int kind, unsigned *value);
typedef int get_wide(void *card, unsigned long long *value);

struct adit_nvml {
    void *card;
    int (*init)(void);
    int (*shutdown)(void);
    int (*find)(const char *address, void **card);

    /* Any of these may be NULL. */
    int (*temperature)(void *card, nvml_temperature *temperature);
    get_uint_of *old_temperature, *threshold, *clock;
    get_uint *milliwatts, *fan_percent, *display_active;
    get_wide *millijoules, *reasons, *old_reasons;
    int (*memory)(void *card, nvml_memory *memory);
    int (*ecc_errors)(void *card, int kind, int span, unsigned long long *count);
    int (*fields)(void *card, int count, nvml_field *fields);
};

static const adit_symbol symbols[] = {
    {"nvmlInit_v2", offsetof(adit_nvml, init), false},
    {"nvmlShutdown", offsetof(adit_nvml, shutdown), false},
    {"nvmlDeviceGetHandleByPciBusId_v2", offsetof(adit_nvml, find), false},
    {"nvmlDeviceGetTemperatureV", offsetof(adit_nvml, temperature), true},
    {"nvmlDeviceGetTemperature", offsetof(adit_nvml, old_temperature), true},
    {"nvmlDeviceGetTemperatureThreshold", offsetof(adit_nvml, threshold), true},
    {"nvmlDeviceGetClockInfo", offsetof(adit_nvml, clock), true},
    {"nvmlDeviceGetPowerUsage", offsetof(adit_nvml, milliwatts), true},
    {"nvmlDeviceGetDisplayActive", offsetof(adit_nvml, display_active), true},
    {"nvmlDeviceGetFanSpeed", offsetof(adit_nvml, fan_percent), true},
    {"nvmlDeviceGetTotalEnergyConsumption", offsetof(adit_nvml, millijoules), true},
    {"nvmlDeviceGetCurrentClocksEventReasons", offsetof(adit_nvml, reasons), true},
    {"nvmlDeviceGetCurrentClocksThrottleReasons", offsetof(adit_nvml, old_reasons), true},
    {"nvmlDeviceGetMemoryInfo", offsetof(adit_nvml, memory), true},
    {"nvmlDeviceGetTotalEccErrors", offsetof(adit_nvml, ecc_errors), true},
    {"nvmlDeviceGetFieldValues", offsetof(adit_nvml, fields), true},
};

adit_nvml *adit_nvml_open(const char *library, adit_pci pci)
{
    adit_error ignored;
    adit_nvml *nvml = adit_alloc(sizeof *nvml, &ignored);
    if (!nvml || !adit_dynlib_load(nvml, library, symbols, ADIT_COUNT(symbols), &ignored) ||
        nvml->init() != 0) {
        free(nvml);
        return NULL;
    }
    char address[48];
    snprintf(address, sizeof address, "%08X:%02X:%02X.%X", pci.domain, pci.bus, pci.device,
             pci.function);
    if (nvml->find(address, &nvml->card) == 0)
        return nvml;
    adit_nvml_close(nvml);
    return NULL;
}

void adit_nvml_close(adit_nvml *nvml)
{
    if (nvml)
        nvml->shutdown(); /* the library counts its users */
    free(nvml);
}

static double read_uint(const adit_nvml *nvml, get_uint *get)
{
    unsigned value;
    return get && get(nvml->card, &value) == 0 ? (double)value : NAN;
}

static double read_uint_of(const adit_nvml *nvml, get_uint_of *get, int kind)
{
    unsigned value;
    return get && get(nvml->card, kind, &value) == 0 ? (double)value : NAN;
}

static double core_celsius(const adit_nvml *nvml)
{
    nvml_temperature asked = {.version = TEMPERATURE_VERSION, .sensor = SENSOR_CORE};
    if (nvml->temperature && nvml->temperature(nvml->card, &asked) == 0)
        return asked.celsius;
    return read_uint_of(nvml, nvml->old_temperature, SENSOR_CORE);
}

static double field_value(const nvml_field *field)
{
    switch (field->type) {
    case 0:
        return field->value.real;
    case 1:
        return field->value.uint;
    case 2:
        return (double)field->value.ulong;
    case 3:
        return (double)field->value.ullong;
    case 4:
        return (double)field->value.llong;
    case 5:
        return field->value.sint;
    default:
        return NAN;
    }
}

static double memory_celsius(const adit_nvml *nvml)
{
    nvml_field field = {.id = FIELD_MEMORY_TEMPERATURE};
    if (!nvml->fields || nvml->fields(nvml->card, 1, &field) != 0 || field.status != 0)
        return NAN;
    const double celsius = field_value(&field);
    return celsius == 0 ? NAN : celsius; /* a card without the sensor may answer 0 */
}

static double joules(const adit_nvml *nvml)
{
    unsigned long long milli;
    return nvml->millijoules && nvml->millijoules(nvml->card, &milli) == 0 ? (double)milli / 1e3
                                                                           : NAN;
}

static double free_bytes(const adit_nvml *nvml)
{
    nvml_memory memory;
    return nvml->memory && nvml->memory(nvml->card, &memory) == 0 ? (double)memory.free : NAN;
}

static double ecc_errors(const adit_nvml *nvml, int kind)
{
    unsigned long long count;
    return nvml->ecc_errors && nvml->ecc_errors(nvml->card, kind, ECC_SINCE_LOAD, &count) == 0
               ? (double)count
               : NAN;
}

static unsigned throttle(const adit_nvml *nvml)
{
    get_wide *get = nvml->reasons ? nvml->reasons : nvml->old_reasons;
    unsigned long long reasons;
    if (!get || get(nvml->card, &reasons) != 0)
        return 0;
    return (reasons & (REASON_POWER_CAP | REASON_POWER_BRAKE) ? ADIT_THROTTLE_POWER : 0U) |
           (reasons & (REASON_SOFTWARE_HEAT | REASON_HARDWARE_HEAT) ? ADIT_THROTTLE_HEAT : 0U) |
           (reasons & REASON_HARDWARE ? ADIT_THROTTLE_HARDWARE : 0U);
}

adit_readings adit_nvml_read(const adit_nvml *nvml)
{
    const double fan =
        read_uint(nvml, nvml->fan_percent) / 100; /* as requested, so perhaps over 1 */
    return (adit_readings){
        .core_celsius = core_celsius(nvml),
        .junction_celsius = NAN,
        .memory_celsius = memory_celsius(nvml),
        .fan = fan > 1 ? 1 : fan,
        .watts = read_uint(nvml, nvml->milliwatts) / 1e3,
        .joules = joules(nvml),
        .core_hz = read_uint_of(nvml, nvml->clock, CLOCK_GRAPHICS) * 1e6,
        .memory_hz = read_uint_of(nvml, nvml->clock, CLOCK_MEMORY) * 1e6,
        .free_bytes = free_bytes(nvml),
        .ecc_corrected = ecc_errors(nvml, ECC_CORRECTED),
        .ecc_uncorrected = ecc_errors(nvml, ECC_UNCORRECTED),
        .throttle = throttle(nvml),
        .drives_display = read_uint(nvml, nvml->display_active) > 0,
    };
}

static double core_threshold(const adit_nvml *nvml, int kind)
{
    return adit_credible_ceiling(ADIT_PART_CORE, read_uint_of(nvml, nvml->threshold, kind));
}

/* The maximum operating temperature, and never more than the brake's. Laptops and cards without a
 * fan work at that maximum all day; one that lies far below the brake, or at the card's own target,
 * is of that kind and is raised. fmin() and fmax() pass over what is unknown. */
static double core_ceiling(const adit_nvml *nvml)
{
    const double brake = fmin(core_threshold(nvml, THRESHOLD_SLOWDOWN),
                              core_threshold(nvml, THRESHOLD_SHUTDOWN) - 3);
    const double most = core_threshold(nvml, THRESHOLD_CORE_MAX);
    if (isnan(most))
        return brake;
    const double clear_of_normal = fmax(brake - 5, core_threshold(nvml, THRESHOLD_TARGET) + 4);
    return fmin(fmax(most, clear_of_normal), brake);
}

adit_temperatures adit_nvml_ceilings(const adit_nvml *nvml)
{
    return (adit_temperatures){
        {core_ceiling(nvml), NAN, read_uint_of(nvml, nvml->threshold, THRESHOLD_MEMORY_MAX)}};
}
