/* Options whose values only the rest of the program can judge: algorithms, kernels and devices.
 * `of` is an array of ADIT_OPTIONS values. */
#ifndef ADIT_CLI_SETTINGS_CHOICES_H
#define ADIT_CLI_SETTINGS_CHOICES_H

#include "cli/settings/values.h"
#include "device/discovery.h"

/* By its name or its algorithm's. */
const adit_coin *adit_choose_coin(const char *name, adit_error *err);

/* Fills `search[i]` for each coin, pointing into `of`. --kernel applies to those that have such a
 * kernel, and must suit at least one. */
bool adit_choose_search(adit_search_options *search, const adit_coin *const *coins, size_t count,
                        const adit_value *of, adit_error *err);

/* Made-up work, unlike a proof to verify, cannot be at --height 0: that stands for the default. */
bool adit_check_work_height(const adit_value *of, adit_error *err);

/* Applies -d and --threads to the rig, for a measurement: a device that is missing fails it, and
 * --hybrid adds the CPU. */
bool adit_choose_devices(adit_device_list *chosen, const adit_value *of, adit_error *err);

/* The same for `adit mine` and `adit demo`, which go on without a missing device and log a warning.
 * Mining `for_pay` takes the CPU only by name; a dry run of it says so, and goes on. */
bool adit_choose_mining_devices(adit_device_list *chosen, const adit_value *of, bool for_pay,
                                adit_log *log, adit_error *err);

/* The log that -l, --no-color and --verbose ask for, with its console on `fd`. */
adit_log_options adit_choose_log(int fd, const adit_value *of);

#endif
