/* One card's entry in another miner's list, put into adit's units. */
#ifndef ADIT_CLI_SETTINGS_OTHER_MINERS_UNITS_H
#define ADIT_CLI_SETTINGS_OTHER_MINERS_UNITS_H

#include <stdbool.h>

#include "base/text.h"

typedef enum adit_conversion {
    ADIT_ENTRY_TAKEN,    /* `to` has it */
    ADIT_ENTRY_LEFT,     /* it says nothing of this option */
    ADIT_ENTRY_NEEDLESS, /* it asks for what adit does not do */
    ADIT_ENTRY_WRONG,    /* that miner would not take it */
} adit_conversion;

typedef adit_conversion adit_unit(adit_label *to, const char *from);

adit_unit adit_unit_amount;       /* a whole number; 0 is none */
adit_unit adit_unit_limit;        /* the same, but 0 is off */
adit_unit adit_unit_offset;       /* with or without a sign */
adit_unit adit_unit_watts;        /* N, or N% */
adit_unit adit_unit_percent;      /* N% with or without the sign */
adit_unit adit_unit_from_stock;   /* -30 is 70% */
adit_unit adit_unit_lock_or_undo; /* N, or X */

/* Pairs, for a flag that holds an offset or a lock. */
adit_unit adit_unit_without_at, adit_unit_with_at;
adit_unit adit_unit_with_sign, adit_unit_without_sign;

/* The four numbers of tc[LOW-HIGH]tm[LOW-HIGH]. */
adit_unit adit_unit_core_low, adit_unit_core_high, adit_unit_memory_low, adit_unit_memory_high;

adit_unit adit_unit_fan;        /* a percentage, -1, or a target that begins t: or tm: */
adit_unit adit_unit_fan_fields; /* CORE:JUNCTION:MEM:START:MIN:MAX */

/* An intensity that is a launch's size. N% is adit's own, and is taken. */
adit_unit adit_unit_launch_bits; /* 8 to 25, perhaps with a fraction */
adit_unit adit_unit_launch_size; /* any whole number */

adit_unit adit_unit_device;          /* as -d takes it, or ALL */
adit_unit adit_unit_decimal_device;  /* or BUS:DEVICE in decimal */
adit_unit adit_unit_excluded_device; /* the same, for a card to leave out */

adit_unit adit_unit_watchdog; /* off, exit or script */

#endif
