/* For LD_PRELOAD. Puts $STANDIN_FOLDER/pci in place of sysfs's PCI devices, so that no real one can
 * be reached, and makes pp_od_clk_voltage behave as amdgpu's: an edit changes a row of the table.
 * Each edit and commit adds a line to the file "changes". */
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

static FILE *open_real(const char *path, const char *mode)
{
    FILE *(*real)(const char *, const char *) = dlsym(RTLD_NEXT, "fopen");
    return real(path, mode);
}

#define fopen open_real /* cues are never diverted */
#include "cue.h"
#undef fopen

#define DEVICES "/sys/bus/pci/devices"

static const char *divert(char path[1024], const char *asked)
{
    if (strncmp(asked, DEVICES, strlen(DEVICES)) != 0)
        return asked;
    snprintf(path, 1024, "%s/pci%s", getenv("STANDIN_FOLDER"), asked + strlen(DEVICES));
    return path;
}

/* "s LEVEL MHZ [MV]", "m LEVEL MHZ [MV]" or "s OFFSET". */
static int edit(const char *path, const char *line)
{
    char table[4096] = "", clock, start[16], *rest;
    FILE *file = open_real(path, "r");
    table[fread(table, 1, sizeof table - 1, file)] = '\0';
    fclose(file);
    clock = line[0];
    const long level = strtol(line + 1, &rest, 10), megahertz = strtol(rest, &rest, 10);
    char *row = strstr(table, clock == 'm' ? "OD_MCLK:"
                              : megahertz  ? "OD_SCLK:"
                                           : "OD_SCLK_OFFSET:");
    snprintf(start, sizeof start, megahertz ? "\n%ld:" : "\n", level);
    if (!row || !(row = strstr(row, start)))
        return 0;
    row += strlen(start);
    file = open_real(path, "w");
    fprintf(file, megahertz ? "%.*s %ld%s" : "%.*s%ld%s", (int)(row - table), table,
            megahertz ? megahertz : level, strchr(row, 'M'));
    return fclose(file) == 0;
}

static ssize_t on_write(void *path, const char *bytes, size_t size)
{
    char line[64];
    snprintf(line, sizeof line, "%.*s", (int)size, bytes);
    tell("changes", "a", "%s", line);
    errno = EINVAL;
    return strcmp(line, "c\n") == 0 || edit(path, line) ? (ssize_t)size : 0;
}

static int on_close(void *path)
{
    free(path);
    return 0;
}

FILE *fopen(const char *filename, const char *modes)
{
    char room[1024];
    const char *path = divert(room, filename);
    if (path == filename || *modes == 'r')
        return open_real(path, modes);
    if (cue("no_root", 0)) {
        errno = EACCES;
        return NULL;
    }
    if (!strstr(path, "/pp_od_clk_voltage"))
        return open_real(path, modes);
    return fopencookie(strdup(path), modes,
                       (cookie_io_functions_t){.write = on_write, .close = on_close});
}

DIR *opendir(const char *name)
{
    DIR *(*real)(const char *) = dlsym(RTLD_NEXT, "opendir");
    char room[1024];
    return real(divert(room, name));
}
