#ifndef ADIT_DEVICE_CONTROLS_CONTROL_H
#define ADIT_DEVICE_CONTROLS_CONTROL_H

/* In the order in which they are set: what guards a card comes before what strains it. */
typedef enum adit_control {
    ADIT_POWER_LIMIT, /* watts */
    ADIT_FAN,         /* percent */
    ADIT_CORE_LOCK,   /* the rest are MHz */
    ADIT_MEM_LOCK,
    ADIT_CORE_OFFSET,
    ADIT_MEM_OFFSET,
    ADIT_CONTROLS
} adit_control;

/* Its flag, without the dashes. */
static inline const char *adit_control_name(adit_control control)
{
    static const char *const names[ADIT_CONTROLS] = {"power-limit", "fan",         "core-lock",
                                                     "mem-lock",    "core-offset", "mem-offset"};
    return names[control];
}

#endif
