#include "os/host.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "base/util.h"
#include "os/cgroup.h"

/* Finds the first line of a file that begins with `key`, and copies what follows the key. */
static bool read_field(char *value, size_t size, const char *path, const char *key)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return false;
    char line[512];
    bool found = false;
    while (!found && fgets(line, sizeof line, file))
        found = strncmp(line, key, strlen(key)) == 0;
    fclose(file);
    if (found) {
        line[strcspn(line, "\n")] = '\0';
        const char *rest = line + strlen(key);
        adit_text_clean(value, size, rest + strspn(rest, " \t:"));
    }
    return found;
}

static bool read_number(uint64_t *number, const char *path, const char *key)
{
    char text[32];
    if (!read_field(text, sizeof text, path, key) || !isdigit((unsigned char)text[0]))
        return false;
    *number = strtoull(text, NULL, 10);
    return true;
}

void adit_host_processor(char *name, size_t size)
{
    if (!read_field(name, size, "/proc/cpuinfo", "model name"))
        snprintf(name, size, "CPU");
}

uint64_t adit_host_memory(void)
{
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
}

uint64_t adit_host_free_memory(void)
{
    uint64_t kib;
    const bool known = read_number(&kib, "/proc/meminfo", "MemAvailable");
    return adit_min(known ? kib * 1024 : adit_host_memory() / 2, adit_cgroup_free_memory(""));
}
