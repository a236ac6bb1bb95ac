/* An AMD card's controls, through the files of Linux's amdgpu driver. A lock is the clock of the
 * highest level in pp_od_clk_voltage, which takes edits and then "c" to commit them:
 *
 *     OD_SCLK:           OD_SCLK:                 OD_SCLK_OFFSET:
 *     0: 500Mhz          6: 1300MHz 1100mV        0Mhz
 *     1: 2500Mhz         7: 1366MHz 1150mV        OD_RANGE:
 *     OD_RANGE:          (up to Vega 10)          SCLK_OFFSET: -500Mhz 1000Mhz
 *     SCLK: 500Mhz 2800Mhz                        (RDNA 4) */
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device/controls/panel.h"
#include "device/sensors/hwmon.h"

#define TABLE "pp_od_clk_voltage"
#define MODE "power_dpm_force_performance_level"

enum {
    FAN_MANUAL = 1,
    FAN_AUTOMATIC = 2,
    FULL_PWM = 255
};

typedef struct amdgpu {
    adit_panel panel;
    adit_hwmon *hwmon;
} amdgpu;

typedef struct page {
    char text[4096 + 1];
} page;

/* One clock's part of the table. */
typedef struct clock_levels {
    long top, megahertz, millivolts; /* of the highest level; millivolts are 0 if not listed */
    long below;                      /* the clock of the level before it */
    long least, most;
} clock_levels;

static FILE *open_file(const char *folder, const char *name, const char *mode)
{
    char path[1024];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return fopen(path, mode);
}

static bool refuse(const char *name, adit_error *err)
{
    if (errno == EACCES)
        return adit_fail(err, ADIT_E_UNAVAILABLE, "the driver allows that only to root");
    if (errno == ENOENT && strcmp(name, TABLE) == 0)
        return adit_fail(err, ADIT_E_UNAVAILABLE,
                         "the driver has no " TABLE "; boot with bit 0x4000 set in "
                         "amdgpu.ppfeaturemask");
    return adit_fail(err, ADIT_E_DEVICE, "the driver's %s: %s", name, strerror(errno));
}

/* Some cards pad their tables with zero bytes. */
static bool read_page(page *into, const char *folder, const char *name, adit_error *err)
{
    FILE *file = open_file(folder, name, "r");
    if (!file)
        return refuse(name, err);
    size_t length = 0;
    for (int c; length + 1 < sizeof into->text && (c = fgetc(file)) != EOF;)
        if (c)
            into->text[length++] = (char)c;
    into->text[length] = '\0';
    fclose(file);
    return true;
}

static bool read_number(double *number, const char *folder, const char *name, adit_error *err)
{
    page read;
    if (!read_page(&read, folder, name, err))
        return false;
    char *end;
    *number = strtod(read.text, &end);
    return end > read.text || adit_fail(err, ADIT_E_DEVICE, "the driver's %s is empty", name);
}

static bool write_line(const char *folder, const char *name, const char *line, adit_error *err)
{
    FILE *file = open_file(folder, name, "w");
    if (!file)
        return refuse(name, err);
    fprintf(file, "%s\n", line);
    return fclose(file) == 0 || refuse(name, err);
}

static bool write_number(const char *folder, const char *name, double number, adit_error *err)
{
    char line[32];
    snprintf(line, sizeof line, "%.0f", number);
    return write_line(folder, name, line, err);
}

/* The whole numbers in the line at `text`, which moves on to the next line. */
static size_t numbers_in(long numbers[3], const char **text)
{
    const char *at = *text, *end = at + strcspn(at, "\n");
    *text = end + (*end != '\0');
    size_t count = 0;
    while (count < 3 && (at += strcspn(at, "-0123456789")) < end) {
        char *after;
        numbers[count++] = strtol(at, &after, 10);
        at = after > at ? after : at + 1;
    }
    return count;
}

static const char *past(const char *text, const char *before, const char *name, const char *after)
{
    char heading[32];
    snprintf(heading, sizeof heading, "%s%s%s", before, name, after);
    const char *found = strstr(text, heading);
    return found ? found + strlen(heading) : NULL;
}

static bool parse_levels(clock_levels *levels, const char *table, adit_control control)
{
    const char *name = control == ADIT_CORE_LOCK  ? "SCLK"
                       : control == ADIT_MEM_LOCK ? "MCLK"
                                                  : "SCLK_OFFSET";
    const char *rows = past(table, "OD_", name, ":\n"), *range = past(table, "\n", name, ":");
    long row[3];
    if (control == ADIT_MEM_OFFSET || !rows || !range || numbers_in(row, &range) != 2)
        return false;
    *levels = (clock_levels){.top = -1, .least = row[0], .most = row[1]};
    if (control == ADIT_CORE_OFFSET) {
        const bool one = numbers_in(row, &rows) == 1; /* early kernels list two bounds here */
        levels->megahertz = row[0];
        return one;
    }
    for (size_t count; *rows != 'O' && (count = numbers_in(row, &rows)) >= 2;) {
        levels->below = levels->megahertz;
        levels->top = row[0];
        levels->megahertz = row[1];
        levels->millivolts = count == 3 ? row[2] : 0;
    }
    if (levels->below > levels->least)
        levels->least = levels->below;
    return levels->top >= 0;
}

static bool read_levels(clock_levels *levels, const char *card, adit_control control,
                        adit_error *err)
{
    page table;
    return read_page(&table, card, TABLE, err) &&
           (parse_levels(levels, table.text, control) ||
            adit_fail(err, ADIT_E_UNAVAILABLE, "the card has no such control%s",
                      control >= ADIT_CORE_OFFSET ? "; give it a lock instead" : ""));
}

static bool read_mode(bool *automatic, const char *card, adit_error *err)
{
    page mode;
    if (!read_page(&mode, card, MODE, err))
        return false;
    *automatic = strcmp(mode.text, "auto\n") == 0;
    return true;
}

static bool read_clock(const char *card, adit_control control, adit_control_state *gauge,
                       adit_error *err)
{
    clock_levels levels;
    if (!read_levels(&levels, card, control, err))
        return false;
    *gauge = (adit_control_state){.now.value = (double)levels.megahertz,
                                  .least = (double)levels.least,
                                  .most = (double)levels.most};
    return read_mode(&gauge->now.automatic, card, err);
}

/* The driver's manual has the mode set to "manual" for edits. */
static bool write_clock(const char *card, adit_control control, adit_position to, adit_error *err)
{
    clock_levels levels;
    bool automatic;
    if (!read_levels(&levels, card, control, err) || !read_mode(&automatic, card, err))
        return false;
    char edit[80];
    const char clock = control == ADIT_MEM_LOCK ? 'm' : 's';
    if (control == ADIT_CORE_OFFSET)
        snprintf(edit, sizeof edit, "s %.0f", to.value);
    else if (levels.millivolts)
        snprintf(edit, sizeof edit, "%c %ld %.0f %ld", clock, levels.top, to.value,
                 levels.millivolts);
    else
        snprintf(edit, sizeof edit, "%c %ld %.0f", clock, levels.top, to.value);
    const bool ok = (!automatic || write_line(card, MODE, "manual", err)) &&
                    write_line(card, TABLE, edit, err) && write_line(card, TABLE, "c", err);
    return (!to.automatic || write_line(card, MODE, "auto", err)) && ok;
}

/* In microwatts. Older kernels do not tell the default. */
static bool read_power(const char *sensors, adit_control_state *gauge, adit_error *err)
{
    double now, least, most, standard;
    if (!read_number(&standard, sensors, "power1_cap_default", err))
        standard = 0;
    if (!read_number(&now, sensors, "power1_cap", err) ||
        !read_number(&least, sensors, "power1_cap_min", err) ||
        !read_number(&most, sensors, "power1_cap_max", err))
        return false;
    *gauge = (adit_control_state){
        {now / 1e6, false}, least / 1e6, most / 1e6, .standard = standard / 1e6};
    return true;
}

static bool read_fan(const char *sensors, adit_control_state *gauge, adit_error *err)
{
    double mode, pwm;
    if (!read_number(&mode, sensors, "pwm1_enable", err) ||
        !read_number(&pwm, sensors, "pwm1", err))
        return false;
    *gauge = (adit_control_state){{100 * pwm / FULL_PWM, mode == FAN_AUTOMATIC}, .most = 100};
    gauge->measured = mode == FAN_MANUAL; /* it follows the fan, which takes seconds */
    return true;
}

static bool write_fan(const char *sensors, adit_position to, adit_error *err)
{
    return write_number(sensors, "pwm1_enable", to.automatic ? FAN_AUTOMATIC : FAN_MANUAL, err) &&
           (to.automatic || write_number(sensors, "pwm1", to.value * FULL_PWM / 100, err));
}

static bool read_control(adit_panel *panel, adit_control control, adit_control_state *gauge,
                         adit_error *err)
{
    const adit_hwmon *hwmon = ((amdgpu *)panel)->hwmon;
    return control == ADIT_POWER_LIMIT ? read_power(hwmon->sensors, gauge, err)
           : control == ADIT_FAN       ? read_fan(hwmon->sensors, gauge, err)
                                       : read_clock(hwmon->card, control, gauge, err);
}

static bool write_control(adit_panel *panel, adit_control control, adit_position to,
                          adit_error *err)
{
    const adit_hwmon *hwmon = ((amdgpu *)panel)->hwmon;
    return control == ADIT_POWER_LIMIT
               ? write_number(hwmon->sensors, "power1_cap", to.value * 1e6, err)
           : control == ADIT_FAN ? write_fan(hwmon->sensors, to, err)
                                 : write_clock(hwmon->card, control, to, err);
}

static void close_panel(adit_panel *panel)
{
    adit_hwmon_close(((amdgpu *)panel)->hwmon);
    free(panel);
}

adit_panel *adit_amdgpu_panel_open(const char *devices, adit_pci pci)
{
    adit_error ignored;
    amdgpu *a = adit_alloc(sizeof *a, &ignored);
    if (!a)
        return NULL;
    *a = (amdgpu){{read_control, write_control, close_panel}, adit_hwmon_open(devices, pci)};
    page name;
    if (a->hwmon && read_page(&name, a->hwmon->sensors, "name", &ignored) &&
        strcmp(name.text, "amdgpu\n") == 0)
        return &a->panel;
    close_panel(&a->panel);
    return NULL;
}
