#include "device/discovery.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device/backend.h"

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

/* Cards by address, cards without one, drivers' other devices, and the CPU. */
static uint64_t place_of(const adit_device_info *info)
{
    const adit_pci *pci = &info->pci;
    if (info->is_host)
        return UINT64_MAX;
    if (!info->is_gpu)
        return UINT64_MAX - 1;
    if (!pci->known)
        return UINT64_MAX - 2;
    return (uint64_t)pci->domain << 24 | pci->bus << 16 | pci->device << 8 | pci->function;
}

static size_t rank_of(const adit_device_info *info)
{
    size_t rank = 0;
    while (adit_backend_at(rank) && adit_backend_at(rank) != info->backend)
        rank++;
    return rank;
}

static int compare_devices(const void *left, const void *right)
{
    const adit_device_info *a = left, *b = right;
    if (place_of(a) != place_of(b))
        return place_of(a) < place_of(b) ? -1 : 1;
    if (a->backend != b->backend)
        return rank_of(a) < rank_of(b) ? -1 : 1;
    return (a->ordinal > b->ordinal) - (a->ordinal < b->ordinal);
}

/* Two back ends, or two drivers of one, may both offer one card. */
static bool is_second_view(const adit_device_info *info, const adit_device_info *before)
{
    if (before->backend->sole_gpu)
        return info->is_gpu;
    return !(info->backend == before->backend && info->backend->partitions) && info->is_gpu &&
           info->pci.known && place_of(info) == place_of(before);
}

static void write_label(adit_device_info *info)
{
    const char *kind = info->is_gpu ? "GPU" : "CPU";
    if (info->pci.known)
        snprintf(info->label, sizeof info->label, "%s %u (%.20s)", kind, info->index,
                 adit_pci_text(info->pci).text);
    else if (!info->is_gpu && !info->is_host)
        snprintf(info->label, sizeof info->label, "%s %u (%.20s)", kind, info->index,
                 info->backend->title);
    else
        snprintf(info->label, sizeof info->label, "%s %u", kind, info->index);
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

static void discover(adit_rig *rig, bool preview)
{
    memset(rig, 0, sizeof *rig);
    adit_device_list *list = &rig->devices;
    const adit_backend *backend;
    for (size_t i = 0; (backend = adit_backend_at(i)) != NULL; i++) {
        /* The last back end, the processor's, always has its place. */
        const size_t room = ADIT_MAX_DEVICES - list->count - (adit_backend_at(i + 1) != NULL);
        const size_t found = (preview && backend->preview ? backend->preview : backend->discover)(
            &list->at[list->count], room, &rig->absent[i]);
        list->count += found;
        rig->passed_over[i] = rig->absent[i];
        if (found > 0)
            rig->absent[i] = (adit_error){.code = ADIT_E_NONE};
    }
    adit_rig_arrange(rig);
}

void adit_rig_discover(adit_rig *rig)
{
    discover(rig, false);
}

void adit_rig_prepare(void)
{
    for (size_t i = 0; adit_backend_at(i); i++)
        if (adit_backend_at(i)->prepare)
            adit_backend_at(i)->prepare();
}

static bool has_previews(const adit_device_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->at[i].backend->preview)
            return true;
    return false;
}

/* A previewed device's ordinal holds only in the process that listed it, and its driver is best
 * loaded before the devices' threads start; hence the second look. */
bool adit_rig_choose(adit_device_list *chosen, adit_rig *rig, const char *selection,
                     unsigned threads, adit_error *err)
{
    discover(rig, true);
    if (adit_rig_select(chosen, rig, selection, threads, err) && !has_previews(chosen))
        return true;
    adit_rig_discover(rig);
    return adit_rig_select(chosen, rig, selection, threads, err);
}
