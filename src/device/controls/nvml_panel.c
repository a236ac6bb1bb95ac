/* An NVIDIA card's controls, through NVML. The offsets go through the "VfOffset" functions, which
 * older drivers have too, and not through those that take one performance state at a time. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "device/controls/panel.h"
#include "os/dynlib.h"

enum {
    UNSUPPORTED = 3,
    NO_PERMISSION = 4,
    NO_FUNCTION = 13,

    CLOCK_GRAPHICS = 0,
    CLOCK_MEMORY = 2,
    PERFORMANCE_STATES = 16,
    FAN_AUTOMATIC = 0,
};

typedef struct clock_functions {
    int (*lock)(void *card, unsigned least, unsigned most);
    int (*unlock)(void *card);
    int (*offset)(void *card, int *megahertz);
    int (*offset_range)(void *card, int *least, int *most);
    int (*set_offset)(void *card, int megahertz);
} clock_functions;

typedef struct nvml {
    adit_panel panel;
    void *card;
    int (*init)(void);
    int (*shutdown)(void);
    int (*find)(const char *address, void **card);

    /* Any of these may be NULL. Power is in milliwatts. */
    int (*power)(void *card, unsigned *limit);
    int (*default_power)(void *card, unsigned *limit);
    int (*power_range)(void *card, unsigned *least, unsigned *most);
    int (*set_power)(void *card, unsigned limit);
    int (*fan_count)(void *card, unsigned *count);
    int (*fan_range)(void *card, unsigned *least, unsigned *most);
    int (*fan_policy)(void *card, unsigned fan, unsigned *policy);
    int (*fan_target)(void *card, unsigned fan, unsigned *percent);
    int (*set_fan)(void *card, unsigned fan, unsigned percent);
    int (*free_fan)(void *card, unsigned fan);
    int (*clock)(void *card, int kind, unsigned *megahertz);
    int (*top_clock)(void *card, int kind, unsigned *megahertz);
    int (*state_range)(void *card, int kind, int state, unsigned *least, unsigned *most);
    clock_functions core, memory;
} nvml;

static const adit_symbol symbols[] = {
    {"nvmlInit_v2", offsetof(nvml, init), false},
    {"nvmlShutdown", offsetof(nvml, shutdown), false},
    {"nvmlDeviceGetHandleByPciBusId_v2", offsetof(nvml, find), false},
    {"nvmlDeviceGetPowerManagementLimit", offsetof(nvml, power), true},
    {"nvmlDeviceGetPowerManagementDefaultLimit", offsetof(nvml, default_power), true},
    {"nvmlDeviceGetPowerManagementLimitConstraints", offsetof(nvml, power_range), true},
    {"nvmlDeviceSetPowerManagementLimit", offsetof(nvml, set_power), true},
    {"nvmlDeviceGetNumFans", offsetof(nvml, fan_count), true},
    {"nvmlDeviceGetMinMaxFanSpeed", offsetof(nvml, fan_range), true},
    {"nvmlDeviceGetFanControlPolicy_v2", offsetof(nvml, fan_policy), true},
    {"nvmlDeviceGetTargetFanSpeed", offsetof(nvml, fan_target), true},
    {"nvmlDeviceSetFanSpeed_v2", offsetof(nvml, set_fan), true},
    {"nvmlDeviceSetDefaultFanSpeed_v2", offsetof(nvml, free_fan), true},
    {"nvmlDeviceGetClockInfo", offsetof(nvml, clock), true},
    {"nvmlDeviceGetMaxClockInfo", offsetof(nvml, top_clock), true},
    {"nvmlDeviceGetMinMaxClockOfPState", offsetof(nvml, state_range), true},
    {"nvmlDeviceSetGpuLockedClocks", offsetof(nvml, core.lock), true},
    {"nvmlDeviceResetGpuLockedClocks", offsetof(nvml, core.unlock), true},
    {"nvmlDeviceGetGpcClkVfOffset", offsetof(nvml, core.offset), true},
    {"nvmlDeviceGetGpcClkMinMaxVfOffset", offsetof(nvml, core.offset_range), true},
    {"nvmlDeviceSetGpcClkVfOffset", offsetof(nvml, core.set_offset), true},
    {"nvmlDeviceSetMemoryLockedClocks", offsetof(nvml, memory.lock), true},
    {"nvmlDeviceResetMemoryLockedClocks", offsetof(nvml, memory.unlock), true},
    {"nvmlDeviceGetMemClkVfOffset", offsetof(nvml, memory.offset), true},
    {"nvmlDeviceGetMemClkMinMaxVfOffset", offsetof(nvml, memory.offset_range), true},
    {"nvmlDeviceSetMemClkVfOffset", offsetof(nvml, memory.set_offset), true},
};

static bool check(int status, adit_error *err)
{
    switch (status) {
    case 0:
        return true;
    case NO_PERMISSION:
        return adit_fail(err, ADIT_E_UNAVAILABLE, "the driver allows that only to root");
    case UNSUPPORTED:
        return adit_fail(err, ADIT_E_UNAVAILABLE, "the card has no such control");
    case NO_FUNCTION:
        return adit_fail(err, ADIT_E_UNAVAILABLE, "the driver is too old for that");
    default:
        return adit_fail(err, ADIT_E_DEVICE, "NVML answered with error %d", status);
    }
}

/* Calls a function that may be absent; false with `err` set unless it succeeds. */
#define CALL(function, ...) check((function) ? (function)(__VA_ARGS__) : NO_FUNCTION, err)

static bool read_power(const nvml *n, adit_control_state *gauge, adit_error *err)
{
    unsigned now = 0, standard = 0, least = 0, most = 0;
    if (!CALL(n->power, n->card, &now) || !CALL(n->default_power, n->card, &standard) ||
        !CALL(n->power_range, n->card, &least, &most))
        return false;
    *gauge = (adit_control_state){
        {now / 1e3, false}, least / 1e3, most / 1e3, .standard = standard / 1e3};
    return true;
}

/* The first fan speaks for all. */
static bool read_fan(const nvml *n, adit_control_state *gauge, adit_error *err)
{
    unsigned policy = 0, target = 0, least = 0, most = 0;
    if (!CALL(n->fan_range, n->card, &least, &most) || !CALL(n->fan_policy, n->card, 0, &policy) ||
        !CALL(n->fan_target, n->card, 0, &target))
        return false;
    *gauge = (adit_control_state){{target, policy == FAN_AUTOMATIC}, .least = least, .most = most};
    return true;
}

/* NVML does not tell whether a clock is locked, so it is taken to be free. */
static bool read_lock(const nvml *n, int kind, adit_control_state *gauge, adit_error *err)
{
    unsigned now = 0, top = 0;
    if (!CALL(n->clock, n->card, kind, &now) || !CALL(n->top_clock, n->card, kind, &top))
        return false;
    *gauge = (adit_control_state){{now, true}, .least = NAN, .most = top, .measured = true};
    for (int state = 0; n->state_range && state < PERFORMANCE_STATES; state++) {
        unsigned least, most;
        if (n->state_range(n->card, kind, state, &least, &most) == 0)
            gauge->least = fmin(gauge->least, least);
    }
    gauge->least = fmax(gauge->least, 0);
    return true;
}

static bool read_offset(const nvml *n, const clock_functions *clock, adit_control_state *gauge,
                        adit_error *err)
{
    int now = 0, least = 0, most = 0;
    if (!CALL(clock->offset, n->card, &now) || !CALL(clock->offset_range, n->card, &least, &most))
        return false;
    *gauge = (adit_control_state){{now, false}, .least = least, .most = most};
    return true;
}

static bool read_control(adit_panel *panel, adit_control control, adit_control_state *gauge,
                         adit_error *err)
{
    const nvml *n = (nvml *)panel;
    switch (control) {
    case ADIT_POWER_LIMIT:
        return read_power(n, gauge, err);
    case ADIT_FAN:
        return read_fan(n, gauge, err);
    case ADIT_CORE_LOCK:
    case ADIT_MEM_LOCK:
        return read_lock(n, control == ADIT_CORE_LOCK ? CLOCK_GRAPHICS : CLOCK_MEMORY, gauge, err);
    default:
        return read_offset(n, control == ADIT_CORE_OFFSET ? &n->core : &n->memory, gauge, err);
    }
}

/* One fan's refusal keeps the later ones from being set, but not from going back. */
static bool write_fans(const nvml *n, adit_position to, adit_error *err)
{
    unsigned count = 0;
    bool ok = CALL(n->fan_count, n->card, &count);
    for (unsigned fan = 0; fan < count && (ok || to.automatic); fan++)
        ok &= to.automatic ? CALL(n->free_fan, n->card, fan)
                           : CALL(n->set_fan, n->card, fan, (unsigned)to.value);
    return ok;
}

static bool write_lock(const nvml *n, const clock_functions *clock, adit_position to,
                       adit_error *err)
{
    const unsigned megahertz = (unsigned)to.value;
    return to.automatic ? CALL(clock->unlock, n->card)
                        : CALL(clock->lock, n->card, megahertz, megahertz);
}

static bool write_control(adit_panel *panel, adit_control control, adit_position to,
                          adit_error *err)
{
    const nvml *n = (nvml *)panel;
    const clock_functions *clock =
        control == ADIT_CORE_LOCK || control == ADIT_CORE_OFFSET ? &n->core : &n->memory;
    switch (control) {
    case ADIT_POWER_LIMIT:
        return CALL(n->set_power, n->card, (unsigned)lround(to.value * 1e3));
    case ADIT_FAN:
        return write_fans(n, to, err);
    case ADIT_CORE_LOCK:
    case ADIT_MEM_LOCK:
        return write_lock(n, clock, to, err);
    default:
        return CALL(clock->set_offset, n->card, (int)to.value);
    }
}

static void close_panel(adit_panel *panel)
{
    ((nvml *)panel)->shutdown(); /* the library counts its users */
    free(panel);
}

adit_panel *adit_nvml_panel_open(const char *library, adit_pci pci)
{
    adit_error ignored;
    nvml *n = adit_alloc(sizeof *n, &ignored);
    if (!n || !adit_dynlib_load(n, library, symbols, ADIT_COUNT(symbols), &ignored) ||
        n->init() != 0) {
        free(n);
        return NULL;
    }
    n->panel = (adit_panel){read_control, write_control, close_panel};
    char address[48];
    snprintf(address, sizeof address, "%08X:%02X:%02X.%X", pci.domain, pci.bus, pci.device,
             pci.function);
    if (n->find(address, &n->card) == 0)
        return &n->panel;
    close_panel(&n->panel);
    return NULL;
}
