/* The rig's devices, and the owner's choice among them. */
#ifndef ADIT_DEVICE_DISCOVERY_H
#define ADIT_DEVICE_DISCOVERY_H

#include "base/text.h"
#include "device/device.h"

enum {
    ADIT_MAX_DEVICES = 64,
    ADIT_MAX_APIS = 6
};

/* The back ends' words, the preferred first; NULL past the last. */
const char *adit_api_at(size_t index);

/* The entries of -d that found nothing, each once. */
typedef struct adit_missing_devices {
    size_t count;
    adit_label names[ADIT_MAX_DEVICES]; /* "0a:00.0", "2", "cuda" */
} adit_missing_devices;

typedef struct adit_device_list {
    size_t count;
    adit_device_info at[ADIT_MAX_DEVICES];

    /* Of a selection. */
    adit_missing_devices missing;
    bool cpu_named; /* by the word "cpu" */
    bool by_number; /* some entry is a number, which passes to another card when one is lost */

    /* The order in which -d names them, where a missing one keeps its place. */
    unsigned place_of[ADIT_MAX_DEVICES]; /* by index */
    size_t place_count;
    bool places_fixed; /* -d names each by itself, so their number is the same on any day */
} adit_device_list;

/* Every way to reach every device, in PCI order with the CPU last. A card that two APIs see
 * stands twice under one index, the preferred API first. */
typedef struct adit_rig {
    adit_device_list devices;
    adit_error absent[ADIT_MAX_APIS]; /* as in adit_api_at(): why it found nothing, if it says */
    adit_error passed_over[ADIT_MAX_APIS]; /* likewise, but also if it left out only some */
} adit_rig;

void adit_rig_discover(adit_rig *rig);

/* The second half of discovery: sorts, numbers and labels devices that stand in any order. */
void adit_rig_arrange(adit_rig *rig);

/* Applies -d: a comma list of indexes, PCI addresses, and names of APIs and makers; NULL means
 * every GPU, or the CPU if there is none. An entry after ^ is taken out of the others, or of that
 * default. No device is chosen twice. `threads` is for the CPU; 0 leaves room for the chosen GPUs'
 * threads. A card that is named twice runs through the API of its first mention, and the result is
 * in the rig's order. "amd:1" is the second of that maker's cards.
 *
 * A device that is not there now may be later, so it is only noted as missing; the failure, if none
 * is left, is ADIT_E_UNAVAILABLE. ADIT_E_INPUT is for a list that could suit no rig. */
bool adit_rig_select(adit_device_list *chosen, const adit_rig *rig, const char *selection,
                     unsigned threads, adit_error *err);

/* Takes the CPU out of a selection unless it was named. It got there for want of a GPU, or as the
 * heir to a lost card's index, and would earn next to nothing. `by_default` says that there was no
 * -d. Fails if no device is left. */
bool adit_rig_spare_cpu(adit_device_list *chosen, const adit_rig *rig, bool by_default,
                        adit_error *err);

/* Counts as missing each maker's API whose cards are in the machine, and offered by no API. */
void adit_rig_note_broken_drivers(adit_device_list *chosen, const adit_rig *rig);

/* Whether the card's maker has an API that does not offer it. If so, says why, and the cost. */
bool adit_rig_is_second_best(const adit_rig *rig, const adit_device_info *info, adit_error *why);

/* Adds a name, unless it is there. */
void adit_missing_add(adit_missing_devices *missing, const char *name);

/* Says why each API offers no GPU, and is false. */
bool adit_rig_fail_no_gpu(const adit_rig *rig, adit_error *err);

/* True if nothing is missing. Otherwise `err` says what is, why, and what there is. */
bool adit_rig_all_found(const adit_device_list *chosen, const adit_rig *rig, adit_error *err);

/* False if an unproven back end offers no device on a system that should have one. `err` then says
 * why, and how to report it. */
bool adit_rig_all_loaded(const adit_rig *rig, adit_error *err);

/* For a device that has failed. If its back end is unproven, `failure` gains how to
 * report that. If another reaches the same GPU, `info` becomes that view of it, `failure` says so,
 * and the result is true. */
bool adit_device_fall_back(adit_device_info *info, adit_error *failure);

/* "0a:00.0,2", cut to fit `size`. Returns `text`. */
char *adit_missing_text(char *text, size_t size, const adit_missing_devices *missing);

/* Lets adit_rig_choose() keep out of this process the drivers that it turns out not to need: they
 * hold tens of MiB each and cannot be unloaded. Call it at most once, before any thread starts. */
void adit_rig_prepare(void);

/* Discovery and then selection. */
bool adit_rig_choose(adit_device_list *chosen, adit_rig *rig, const char *selection,
                     unsigned threads, adit_error *err);

/* "NVIDIA", "AMD" or "Intel" for a GPU of theirs, as -d takes it in any case; otherwise "". */
const char *adit_vendor_name(const adit_device_info *info);

/* "0a:00.0", with the domain in front unless it is zero; "-" if unknown. */
adit_label adit_pci_text(adit_pci pci);

/* [domain:]bus:device[.function], as lspci and nvidia-smi print it. */
bool adit_pci_parse(adit_pci *pci, const char *text);

/* False if either is unknown. */
bool adit_pci_same(adit_pci a, adit_pci b);

#endif
