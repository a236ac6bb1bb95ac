#include "device/controls/record.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "os/files.h"
#include "os/host.h"

#define FORMAT "adit-controls 1\n"

enum {
    MAX_SIZE = 1024,
    LARGEST_VALUE = 100000
};

typedef struct boot_line {
    char text[80];
} boot_line;

static boot_line this_boot(void)
{
    char id[64] = "-";
    size_t length;
    if (adit_host.boot_id)
        adit_file_read(id, sizeof id - 1, &length, adit_host.boot_id);
    boot_line line;
    snprintf(line.text, sizeof line.text, "boot %.*s\n", (int)strcspn(id, "\n"), id);
    return line;
}

bool adit_record_locate(adit_record *record, adit_pci pci)
{
    *record = (adit_record){.lock = -1};
    char name[64];
    snprintf(name, sizeof name, "controls-%04x-%02x-%02x.%x", pci.domain, pci.bus, pci.device,
             pci.function);
    if (!adit_state_path(record->path, sizeof record->path, name))
        *record->path = '\0';
    return pci.known && adit_file_is_readable(record->path);
}

/* Reads one line and moves past it. */
static bool parse_line(adit_record *record, const char **text)
{
    for (adit_control control = 0; control < ADIT_CONTROLS; control++) {
        const size_t length = strlen(adit_control_name(control));
        if (strncmp(*text, adit_control_name(control), length) != 0)
            continue;
        char *end;
        const double value = strtod(*text + length, &end);
        const bool automatic = strncmp(end, " auto\n", 6) == 0;
        if (end == *text + length || !(fabs(value) < LARGEST_VALUE) ||
            (value < 0 && control < ADIT_CORE_OFFSET) ||
            (!automatic && strncmp(end, " set\n", 5) != 0))
            return false;
        record->moved[control] = true;
        record->before[control] = (adit_position){value, automatic};
        *text = strchr(end, '\n') + 1;
        return true;
    }
    return false;
}

static bool parse(adit_record *record, const char *text)
{
    if (strncmp(text, FORMAT "boot ", strlen(FORMAT "boot ")) != 0)
        return false;
    text += strlen(FORMAT);
    const boot_line boot = this_boot();
    if (strncmp(text, boot.text, strlen(boot.text)) != 0)
        return true;
    for (text += strlen(boot.text); *text;)
        if (!parse_line(record, &text))
            return false;
    return true;
}

bool adit_record_take(adit_record *record, adit_error *err)
{
    if (!*record->path)
        return adit_fail(err, ADIT_E_SYSTEM,
                         "there is no folder in which to note the old settings; set "
                         "XDG_STATE_HOME");
    char lock[sizeof record->path + 8], text[MAX_SIZE + 1] = "";
    snprintf(lock, sizeof lock, "%s.lock", record->path);
    record->lock = adit_file_lock(lock);
    if (record->lock < 0)
        return errno == EAGAIN ? adit_fail(err, ADIT_E_SYSTEM, "another adit is in charge of them")
                               : adit_fail(err, ADIT_E_SYSTEM,
                                           "cannot write %s: %s; XDG_STATE_HOME names another "
                                           "folder",
                                           lock, strerror(errno));
    size_t length;
    if (adit_file_read(text, MAX_SIZE, &length, record->path) ? parse(record, text)
                                                              : errno == ENOENT)
        return true;
    memset(record->moved, 0, sizeof record->moved);
    return adit_fail(err, ADIT_E_SYSTEM,
                     "%s is damaged, or from a later adit; check the card's settings and remove it",
                     record->path);
}

bool adit_record_save(const adit_record *record, adit_error *err)
{
    char text[MAX_SIZE];
    const int head = snprintf(text, sizeof text, FORMAT "%s", this_boot().text);
    int used = head;
    for (adit_control control = 0; control < ADIT_CONTROLS; control++)
        if (record->moved[control])
            used += snprintf(text + used, sizeof text - (size_t)used, "%s %.9g %s\n",
                             adit_control_name(control), record->before[control].value,
                             record->before[control].automatic ? "auto" : "set");
    const bool ok = used > head ? adit_file_replace(record->path, text, (size_t)used)
                                : remove(record->path) == 0 || errno == ENOENT;
    return ok ||
           adit_fail(err, ADIT_E_SYSTEM, "cannot write %s: %s", record->path, strerror(errno));
}

void adit_record_release(adit_record *record)
{
    adit_file_unlock(record->lock);
    record->lock = -1;
}
