#define _GNU_SOURCE /* sched_getaffinity */
#include "device/discovery.h"

#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device/backend.h"
#include "os/cgroup.h"

adit_label adit_pci_text(adit_pci pci)
{
    adit_label label = {"-"};
    if (!pci.known)
        return label;
    int at = pci.domain ? snprintf(label.text, sizeof label.text, "%04" PRIx32 ":", pci.domain) : 0;
    snprintf(label.text + at, sizeof label.text - (size_t)at, "%02x:%02x.%x", pci.bus & 0xff,
             pci.device & 0xff, pci.function & 0xf);
    return label;
}

/* Cards by address, cards without one, OpenCL's other devices, and the CPU. */
static uint64_t place_of(const adit_device_info *info)
{
    const adit_pci *pci = &info->pci;
    if (info->api == ADIT_CPU)
        return UINT64_MAX;
    if (!info->is_gpu)
        return UINT64_MAX - 1;
    if (!pci->known)
        return UINT64_MAX - 2;
    return (uint64_t)pci->domain << 24 | pci->bus << 16 | pci->device << 8 | pci->function;
}

static int compare_devices(const void *left, const void *right)
{
    const adit_device_info *a = left, *b = right;
    if (place_of(a) != place_of(b))
        return place_of(a) < place_of(b) ? -1 : 1;
    if (a->api != b->api)
        return a->api < b->api ? -1 : 1;
    return (a->ordinal > b->ordinal) - (a->ordinal < b->ordinal);
}

/* Two OpenCL drivers may both offer one card. Two CUDA devices at one address are partitions. */
static bool is_second_view(const adit_device_info *info, const adit_device_info *before)
{
    return info->api == ADIT_OPENCL && info->is_gpu && info->pci.known &&
           place_of(info) == place_of(before);
}

static void write_label(adit_device_info *info)
{
    const char *kind = info->is_gpu ? "GPU" : "CPU";
    if (info->pci.known)
        snprintf(info->label, sizeof info->label, "%s %u (%.20s)", kind, info->index,
                 adit_pci_text(info->pci).text);
    else
        snprintf(info->label, sizeof info->label, "%s %u%s", kind, info->index,
                 info->api == ADIT_OPENCL && !info->is_gpu ? " (OpenCL)" : "");
}

void adit_rig_arrange(adit_rig *rig)
{
    adit_device_info *at = rig->devices.at;
    qsort(at, rig->devices.count, sizeof *at, compare_devices);
    for (size_t i = 0; i < rig->devices.count; i++) {
        at[i].index = i == 0 ? 0 : at[i - 1].index + !is_second_view(&at[i], &at[i - 1]);
        write_label(&at[i]);
    }
}

static void count_in(adit_device_list *list, size_t found, adit_error *why)
{
    list->count += found;
    if (found > 0)
        *why = (adit_error){.code = ADIT_E_NONE};
}

/* Threads beyond these would only take turns, or be throttled together with the GPUs' threads. */
static uint32_t usable_cores(uint32_t online)
{
    uint64_t cores = adit_min(online, adit_cgroup_cores(""));
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        cores = adit_min(cores, (uint64_t)CPU_COUNT(&allowed));
#endif
    return (uint32_t)cores;
}

/* Each API leaves a place for those after it. */
static void discover(adit_rig *rig, bool preview)
{
    memset(rig, 0, sizeof *rig);
    adit_device_list *list = &rig->devices;
    adit_error *why = &rig->absent[ADIT_CUDA];
    count_in(list, adit_cuda_backend.discover(list->at, ADIT_MAX_DEVICES - 2, why), why);

    why = &rig->absent[ADIT_OPENCL];
    adit_device_info *next = &list->at[list->count];
    const size_t room = ADIT_MAX_DEVICES - 1 - list->count;
    count_in(
        list,
        (preview ? adit_opencl_backend.preview : adit_opencl_backend.discover)(next, room, why),
        why);

    adit_error never;
    adit_device_info *cpu = &list->at[list->count];
    list->count += adit_cpu_backend.discover(cpu, 1, &never);
    cpu->units = usable_cores(cpu->units);
    adit_rig_arrange(rig);
}

void adit_rig_discover(adit_rig *rig)
{
    discover(rig, false);
}

void adit_rig_prepare(void)
{
    adit_opencl_backend.prepare();
}

static bool uses_opencl(const adit_device_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->at[i].api == ADIT_OPENCL)
            return true;
    return false;
}

/* An OpenCL device's ordinal holds only in the process that listed it, and the drivers are best
 * loaded before the devices' threads start; hence the second look. */
bool adit_rig_choose(adit_device_list *chosen, adit_rig *rig, const char *selection,
                     unsigned threads, adit_error *err)
{
    discover(rig, true);
    if (adit_rig_select(chosen, rig, selection, threads, err) && !uses_opencl(chosen))
        return true;
    adit_rig_discover(rig);
    return adit_rig_select(chosen, rig, selection, threads, err);
}
