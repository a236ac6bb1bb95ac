/* The owner's choice among the rig's devices: adit_rig_select(). */
#include "device/discovery.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    ITEM_SIZE = 32
};

typedef struct choice {
    const adit_rig *rig;
    adit_device_list *chosen;
    const adit_device_info *by_index[ADIT_MAX_DEVICES];
    const struct choice *excluded; /* may be NULL */
} choice;

static const struct {
    uint32_t id;
    const char *name;
} vendors[] = {
    {ADIT_VENDOR_NVIDIA, "NVIDIA"}, {ADIT_VENDOR_AMD, "AMD"}, {ADIT_VENDOR_INTEL, "Intel"}};

const char *adit_vendor_name(const adit_device_info *info)
{
    for (size_t i = 0; info->is_gpu && i < ADIT_COUNT(vendors); i++)
        if (info->maker == vendors[i].id)
            return vendors[i].name;
    return "";
}

/* Keeps the first way of reaching a card that is offered. */
static void take(choice *c, const adit_device_info *info)
{
    if (c->by_index[info->index] || (c->excluded && c->excluded->by_index[info->index]))
        return;
    c->by_index[info->index] = info;
    c->chosen->place_of[info->index] = (unsigned)c->chosen->place_count++;
}

/* `api` may be NULL, for any. */
static bool take_kind(choice *c, const char *api, bool is_gpu)
{
    const adit_device_list *list = &c->rig->devices;
    bool found = false;
    for (const adit_device_info *info = list->at; info < list->at + list->count; info++) {
        if (info->is_gpu == is_gpu && (!api || strcmp(adit_api_name(info), api) == 0)) {
            take(c, info);
            c->chosen->cpu_named |= info->is_host;
            c->chosen->places_fixed &= info->is_host;
            found = true;
        }
    }
    return found;
}

static void take_default(choice *c)
{
    const adit_device_list *list = &c->rig->devices;
    if (!take_kind(c, NULL, true) && list->count > 0 && list->at[list->count - 1].is_host)
        take(c, &list->at[list->count - 1]);
}

/* Adds the syntax to `err`, and is false. */
static bool explain(adit_error *err)
{
    adit_error_set(err, err->code, "%s; give indexes, PCI addresses", err->message);
    for (size_t i = 0; adit_api_at(i); i++)
        adit_error_set(err, err->code, "%s%s %s", err->message, adit_api_at(i + 1) ? "," : " or",
                       adit_api_at(i));
    return adit_fail(err, err->code, "%s, as in -d 0,2 or -d 0a:00.0,cpu", err->message);
}

void adit_missing_add(adit_missing_devices *missing, const char *name)
{
    for (size_t i = 0; i < missing->count; i++)
        if (strcmp(missing->names[i].text, name) == 0)
            return;
    if (missing->count < ADIT_COUNT(missing->names))
        snprintf(missing->names[missing->count++].text, sizeof(adit_label), "%s", name);
}

static adit_label index_text(unsigned index)
{
    adit_label label;
    snprintf(label.text, sizeof label.text, "%u", index);
    return label;
}

static bool read_hex(uint32_t *value, const char **text)
{
    size_t digits = strspn(*text, "0123456789abcdefABCDEF");
    *value = (uint32_t)strtoul(*text, NULL, 16);
    *text += digits;
    return digits >= 1 && digits <= 8;
}

static bool skip(const char **text, char c)
{
    bool there = **text == c;
    *text += there;
    return there;
}

bool adit_pci_parse(adit_pci *pci, const char *text)
{
    *pci = (adit_pci){.known = true};
    if (!read_hex(&pci->bus, &text) || !skip(&text, ':') || !read_hex(&pci->device, &text))
        return false;
    if (skip(&text, ':')) {
        pci->domain = pci->bus;
        pci->bus = pci->device;
        if (!read_hex(&pci->device, &text))
            return false;
    }
    return (!skip(&text, '.') || read_hex(&pci->function, &text)) && *text == '\0';
}

static bool can_exist(const adit_pci *pci)
{
    return pci->bus <= 0xff && pci->device <= 0x1f && pci->function <= 7;
}

bool adit_pci_same(adit_pci a, adit_pci b)
{
    return a.known && b.known && a.domain == b.domain && a.bus == b.bus && a.device == b.device &&
           a.function == b.function;
}

static void take_vendor(choice *c, const char *name)
{
    const adit_device_list *list = &c->rig->devices;
    bool found = false;
    for (const adit_device_info *info = list->at; info < list->at + list->count; info++) {
        if (strcmp(adit_vendor_name(info), name) == 0) {
            take(c, info);
            found = true;
        }
    }
    c->chosen->places_fixed = false;
    if (!found)
        adit_missing_add(&c->chosen->missing, name);
}

/* Counts that maker's cards alone, from 0. */
static void take_vendors_card(choice *c, const char *name, unsigned number)
{
    const adit_device_list *list = &c->rig->devices;
    c->chosen->by_number = true;
    unsigned passed = 0;
    for (const adit_device_info *info = list->at; info < list->at + list->count; info++) {
        const bool second_view = info > list->at && info->index == info[-1].index;
        if (!second_view && strcmp(adit_vendor_name(info), name) == 0 && passed++ == number) {
            take(c, info);
            return;
        }
    }
    adit_label missing;
    snprintf(missing.text, sizeof missing.text, "%s:%u", name, number);
    adit_missing_add(&c->chosen->missing, missing.text);
}

/* False unless `item` is "MAKER" or "MAKER:N". */
static bool take_by_vendor(choice *c, const char *item)
{
    const size_t length = strcspn(item, ":");
    const char *number = item + length + (item[length] == ':');
    const size_t digits = strspn(number, "0123456789");
    for (size_t i = 0; i < ADIT_COUNT(vendors); i++) {
        const char *name = vendors[i].name;
        if (strlen(name) != length || strncasecmp(item, name, length) != 0)
            continue;
        if (!item[length])
            take_vendor(c, name);
        else if (digits >= 1 && digits <= 2 && !number[digits])
            take_vendors_card(c, name, (unsigned)strtoul(number, NULL, 10));
        else
            return false;
        return true;
    }
    return false;
}

static bool take_item(choice *c, const char *item, adit_error *err)
{
    if (take_by_vendor(c, item))
        return true;
    const char *api;
    for (size_t i = 0; (api = adit_api_at(i)) != NULL; i++) {
        if (strcasecmp(item, api) == 0) {
            if (!take_kind(c, api, true) && !take_kind(c, api, false))
                adit_missing_add(&c->chosen->missing, api);
            return true;
        }
    }

    adit_pci pci;
    bool is_index = item[strspn(item, "0123456789")] == '\0';
    if (!is_index && !adit_pci_parse(&pci, item)) {
        adit_error_set(err, ADIT_E_INPUT, "-d: '%s' does not name a device", item);
        return explain(err);
    }
    const unsigned long long index = is_index ? strtoull(item, NULL, 10) : 0;
    if (is_index ? index >= ADIT_MAX_DEVICES : !can_exist(&pci))
        return adit_fail(err, ADIT_E_INPUT,
                         "-d %s: no such device can exist; indexes end at %d, and PCI addresses "
                         "at ff:1f.7",
                         item, ADIT_MAX_DEVICES - 1);

    const adit_device_list *list = &c->rig->devices;
    c->chosen->by_number |= is_index;
    bool found = false;
    for (size_t i = 0; i < list->count; i++) {
        const adit_device_info *info = &list->at[i];
        if (is_index ? index == info->index : adit_pci_same(pci, info->pci)) {
            take(c, info);
            found = true;
        }
    }
    if (!found)
        adit_missing_add(&c->chosen->missing,
                         (is_index ? index_text((unsigned)index) : adit_pci_text(pci)).text);
    return true;
}

/* Copies text[0, length) without the spaces around it. What is too long ends in "...", and so
 * names nothing. */
static void copy_item(char item[ITEM_SIZE], const char *text, size_t length)
{
    for (; length > 0 && isspace((unsigned char)*text); length--)
        text++;
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    bool fits = length < ITEM_SIZE;
    snprintf(item, ITEM_SIZE, "%.*s%s", fits ? (int)length : ITEM_SIZE - 4, text,
             fits ? "" : "...");
    adit_text_clean(item, ITEM_SIZE, item);
}

/* Takes the entries after a ^, or those without; `any` says whether there was one. */
static bool take_list(choice *c, bool *any, const char *text, bool marked, adit_error *err)
{
    *any = false;
    do {
        char item[ITEM_SIZE];
        size_t length = strcspn(text, ",");
        copy_item(item, text, length);
        text += length;
        if ((*item == '^') != marked)
            continue;
        *any = true;
        if (!item[marked]) {
            adit_error_set(err, ADIT_E_INPUT, "-d: the list has an empty entry");
            return explain(err);
        }
        const size_t missing = c->chosen->missing.count;
        if (!take_item(c, item + marked, err))
            return false;
        c->chosen->place_count += c->chosen->missing.count - missing;
    } while (skip(&text, ','));
    return true;
}

static void forget(adit_device_list *chosen)
{
    chosen->count = chosen->missing.count = chosen->place_count = 0;
    chosen->places_fixed = true;
    chosen->cpu_named = chosen->by_number = false;
}

bool adit_rig_select(adit_device_list *chosen, const adit_rig *rig, const char *selection,
                     unsigned threads, adit_error *err)
{
    choice excluded = {.rig = rig, .chosen = chosen}, c = excluded;
    c.excluded = &excluded;
    bool any = false;
    forget(chosen);
    if (selection && !take_list(&excluded, &any, selection, true, err))
        return false;
    forget(chosen);
    if (selection && !take_list(&c, &any, selection, false, err))
        return false;
    if (!any) {
        chosen->places_fixed = false;
        take_default(&c);
    }

    for (size_t i = 0; i < ADIT_MAX_DEVICES; i++)
        if (c.by_index[i])
            chosen->at[chosen->count++] = *c.by_index[i];
    if (chosen->count == 0)
        return adit_rig_all_found(chosen, rig, err) &&
               adit_fail(err, ADIT_E_UNAVAILABLE, "no device was found");

    adit_device_info *last = &chosen->at[chosen->count - 1];
    uint32_t others = (uint32_t)chosen->count - 1;
    if (last->is_host)
        last->units = threads ? threads : last->units > others ? last->units - others : 1;
    return true;
}

bool adit_rig_spare_cpu(adit_device_list *chosen, const adit_rig *rig, bool by_default,
                        adit_error *err)
{
    const adit_device_info *last = &chosen->at[chosen->count - 1];
    if (!last->is_host || chosen->cpu_named)
        return true;
    chosen->count--;
    if (by_default)
        return adit_rig_fail_no_gpu(rig, err);
    adit_missing_add(&chosen->missing, index_text(last->index).text);
    return chosen->count > 0 || adit_rig_all_found(chosen, rig, err);
}
