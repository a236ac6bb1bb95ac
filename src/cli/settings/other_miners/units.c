#include "cli/settings/other_miners/units.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/util.h"

#define DIGITS "0123456789"

ADIT_PRINTF(2, 3) static adit_conversion take(adit_label *to, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const int length = vsnprintf(to->text, sizeof to->text, format, args);
    va_end(args);
    return (size_t)length < sizeof to->text ? ADIT_ENTRY_TAKEN : ADIT_ENTRY_WRONG;
}

/* Reads up to six digits and then `after`, and moves past both. */
static bool scan(long *number, const char **text, const char *after)
{
    const size_t digits = strspn(*text, DIGITS);
    if (digits == 0 || digits > 6 || strncmp(*text + digits, after, strlen(after)) != 0)
        return false;
    *number = strtol(*text, NULL, 10);
    *text += digits + strlen(after);
    return true;
}

static bool is_whole(long *number, const char *text, const char *suffix)
{
    return scan(number, &text, suffix) && !*text;
}

static bool has_sign(const char *text)
{
    return *text == '+' || *text == '-';
}

static bool is_signed(long *number, const char *text)
{
    if (!is_whole(number, text + has_sign(text), ""))
        return false;
    *number *= *text == '-' ? -1 : 1;
    return true;
}

adit_conversion adit_unit_amount(adit_label *to, const char *from)
{
    long n;
    return !is_whole(&n, from, "") ? ADIT_ENTRY_WRONG : n ? take(to, "%ld", n) : ADIT_ENTRY_LEFT;
}

adit_conversion adit_unit_limit(adit_label *to, const char *from)
{
    const adit_conversion entry = adit_unit_amount(to, from);
    return entry == ADIT_ENTRY_LEFT ? take(to, "off") : entry;
}

adit_conversion adit_unit_offset(adit_label *to, const char *from)
{
    long n;
    return is_signed(&n, from) ? take(to, "%ld", n) : ADIT_ENTRY_WRONG;
}

adit_conversion adit_unit_watts(adit_label *to, const char *from)
{
    long n;
    return is_whole(&n, from, "%") ? take(to, "%ld%%", n) : adit_unit_amount(to, from);
}

adit_conversion adit_unit_percent(adit_label *to, const char *from)
{
    long n;
    if (!is_whole(&n, from, "%") && !is_whole(&n, from, ""))
        return ADIT_ENTRY_WRONG;
    return n ? take(to, "%ld%%", n) : ADIT_ENTRY_LEFT;
}

adit_conversion adit_unit_from_stock(adit_label *to, const char *from)
{
    long n;
    return is_signed(&n, from) && labs(n) <= 50 ? take(to, "%ld%%", 100 + n) : ADIT_ENTRY_WRONG;
}

adit_conversion adit_unit_lock_or_undo(adit_label *to, const char *from)
{
    return strcasecmp(from, "X") == 0 ? ADIT_ENTRY_LEFT : adit_unit_amount(to, from);
}

adit_conversion adit_unit_without_at(adit_label *to, const char *from)
{
    return *from == '@' ? ADIT_ENTRY_LEFT : adit_unit_offset(to, from);
}

adit_conversion adit_unit_with_at(adit_label *to, const char *from)
{
    return *from == '@' ? adit_unit_amount(to, from + 1) : ADIT_ENTRY_LEFT;
}

adit_conversion adit_unit_with_sign(adit_label *to, const char *from)
{
    return has_sign(from) ? adit_unit_offset(to, from) : ADIT_ENTRY_LEFT;
}

adit_conversion adit_unit_without_sign(adit_label *to, const char *from)
{
    return has_sign(from) ? ADIT_ENTRY_LEFT : adit_unit_amount(to, from);
}

static adit_conversion range_end(adit_label *to, const char *from, char sensor, bool upper)
{
    adit_conversion entry = ADIT_ENTRY_LEFT;
    while (*from) {
        if (strncmp(from, "tc[", 3) != 0 && strncmp(from, "tm[", 3) != 0)
            return ADIT_ENTRY_WRONG;
        const bool wanted = from[1] == sensor;
        long low, high;
        from += 3;
        if (!scan(&low, &from, "-") || !scan(&high, &from, "]"))
            return ADIT_ENTRY_WRONG;
        if (wanted)
            entry = take(to, "%ld", upper ? high : low);
    }
    return entry;
}

adit_conversion adit_unit_core_low(adit_label *to, const char *from)
{
    return range_end(to, from, 'c', false);
}

adit_conversion adit_unit_core_high(adit_label *to, const char *from)
{
    return range_end(to, from, 'c', true);
}

adit_conversion adit_unit_memory_low(adit_label *to, const char *from)
{
    return range_end(to, from, 'm', false);
}

adit_conversion adit_unit_memory_high(adit_label *to, const char *from)
{
    return range_end(to, from, 'm', true);
}

adit_conversion adit_unit_fan(adit_label *to, const char *from)
{
    if (strncmp(from, "t:", 2) == 0 || strncmp(from, "tm:", 3) == 0)
        return ADIT_ENTRY_NEEDLESS;
    return strcmp(from, "-1") == 0 ? ADIT_ENTRY_LEFT : adit_unit_amount(to, from);
}

/* Without a temperature to hold, the fan stays at its starting speed. */
adit_conversion adit_unit_fan_fields(adit_label *to, const char *from)
{
    if (from[strspn(from, DIGITS ":")])
        return ADIT_ENTRY_WRONG;
    if (strncmp(from, ":::", 3) != 0)
        return ADIT_ENTRY_NEEDLESS;
    const char *start = from + 3;
    long n;
    return scan(&n, &start, "") && n ? take(to, "%ld", n) : ADIT_ENTRY_LEFT;
}

adit_conversion adit_unit_launch_bits(adit_label *to, const char *from)
{
    if (strchr(from, '%'))
        return adit_unit_percent(to, from);
    char *end;
    const double bits = strtod(from, &end);
    const bool sound = !from[strspn(from, DIGITS ".")] && !*end && bits >= 8 && bits <= 25;
    return sound ? ADIT_ENTRY_NEEDLESS : ADIT_ENTRY_WRONG;
}

adit_conversion adit_unit_launch_size(adit_label *to, const char *from)
{
    long n;
    return is_whole(&n, from, "") ? ADIT_ENTRY_NEEDLESS : adit_unit_percent(to, from);
}

adit_conversion adit_unit_device(adit_label *to, const char *from)
{
    return strcasecmp(from, "all") == 0 ? ADIT_ENTRY_LEFT : take(to, "%s", from);
}

adit_conversion adit_unit_decimal_device(adit_label *to, const char *from)
{
    const char *rest = from;
    long bus, device;
    if (scan(&bus, &rest, ":") && is_whole(&device, rest, ""))
        return take(to, "%02lx:%02lx.0", (unsigned long)bus, (unsigned long)device);
    return adit_unit_device(to, from);
}

adit_conversion adit_unit_excluded_device(adit_label *to, const char *from)
{
    adit_label device;
    if (adit_unit_decimal_device(&device, from) != ADIT_ENTRY_TAKEN)
        return ADIT_ENTRY_WRONG;
    return take(to, "^%s", device.text);
}

adit_conversion adit_unit_watchdog(adit_label *to, const char *from)
{
    const bool needless = strcasecmp(from, "off") == 0 || strcasecmp(from, "script") == 0;
    return needless ? ADIT_ENTRY_NEEDLESS : take(to, "%s", from);
}
