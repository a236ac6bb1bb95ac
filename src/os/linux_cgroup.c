#include "os/cgroup.h"

#include <ctype.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/util.h"

#define NO_LIMIT UINT64_MAX

static FILE *open_in(const char *folder, const char *name)
{
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%s/%s", folder, name);
    return length < (int)sizeof path ? fopen(path, "re") : NULL;
}

/* Reads up to two numbers that follow `key` at the start of a line. "max" and -1 are no number. */
static bool read_numbers(uint64_t number[2], const char *folder, const char *name, const char *key)
{
    FILE *file = open_in(folder, name);
    if (!file)
        return false;
    char line[256];
    bool found = false;
    while (!found && fgets(line, sizeof line, file))
        found = strncmp(line, key, strlen(key)) == 0;
    fclose(file);
    if (!found)
        return false;

    char *text = line + strlen(key);
    text += strspn(text, " \t");
    if (!isdigit((unsigned char)*text))
        return false;
    number[0] = strtoull(text, &text, 10);
    number[1] = strtoull(text, NULL, 10);
    return true;
}

static uint64_t read_number(const char *folder, const char *name, const char *key,
                            uint64_t otherwise)
{
    uint64_t number[2];
    return read_numbers(number, folder, name, key) ? number[0] : otherwise;
}

static uint64_t cores_allowed(const char *group)
{
    uint64_t quota[2]; /* microseconds allowed, and out of how many */
    if (!read_numbers(quota, group, "cpu.max", "")) {
        if (!read_numbers(quota, group, "cpu.cfs_quota_us", ""))
            return NO_LIMIT;
        quota[1] = read_number(group, "cpu.cfs_period_us", "", 0);
    }
    return quota[1] ? quota[0] / quota[1] : NO_LIMIT;
}

/* A group's usage includes its idle page cache, which the kernel gives back when asked. */
static uint64_t bytes_allowed(const char *group)
{
    uint64_t limit = read_number(group, "memory.max", "", NO_LIMIT);
    uint64_t used = read_number(group, "memory.current", "", 0);
    uint64_t idle = read_number(group, "memory.stat", "inactive_file ", 0);
    if (limit == NO_LIMIT) {
        limit = read_number(group, "memory.limit_in_bytes", "", NO_LIMIT);
        used = read_number(group, "memory.usage_in_bytes", "", 0);
        idle = read_number(group, "memory.stat", "total_inactive_file ", 0);
    }
    used -= adit_min(used, idle);
    return limit - adit_min(limit, used);
}

static bool names_controller(const char *list, const char *controller)
{
    for (size_t length; *list; list += length + (list[length] == ',')) {
        length = strcspn(list, ",");
        if (length == strlen(controller) && strncmp(list, controller, length) == 0)
            return true;
    }
    return false;
}

typedef uint64_t limit_function(const char *group);

/* In a container the lower folders may be absent, and the group's own files are at the top. */
static uint64_t least_upwards(const char *root, const char *mount, char *path,
                              limit_function *limit)
{
    uint64_t least = NO_LIMIT;
    for (char *end = path + strlen(path); end; end = strrchr(path, '/')) {
        *end = '\0';
        char group[PATH_MAX];
        int length = snprintf(group, sizeof group, "%s/sys/fs/cgroup/%s%s", root, mount, path);
        if (length < (int)sizeof group)
            least = adit_min(least, limit(group));
    }
    return least;
}

static uint64_t least_in_groups(const char *root, const char *controller, limit_function *limit)
{
    FILE *file = open_in(root, "proc/self/cgroup");
    if (!file)
        return NO_LIMIT;
    uint64_t least = NO_LIMIT;
    char line[PATH_MAX];
    while (fgets(line, sizeof line, file)) { /* "4:cpu,cpuacct:/path", or "0::/path" */
        char *list = strchr(line, ':');
        char *path = list ? strchr(++list, ':') : NULL;
        if (!path)
            continue;
        *path++ = '\0';
        path[strcspn(path, "\n")] = '\0';
        if (!*list || names_controller(list, controller))
            least = adit_min(least, least_upwards(root, *list ? controller : "", path, limit));
    }
    fclose(file);
    return least;
}

uint64_t adit_cgroup_cores(const char *root)
{
    return adit_max(least_in_groups(root, "cpu", cores_allowed), 1);
}

uint64_t adit_cgroup_free_memory(const char *root)
{
    return least_in_groups(root, "memory", bytes_allowed);
}
