/* Sums up a device run, for people and for scripts. `watch` is NULL unless the run was a soak. */
#ifndef ADIT_CHECK_VERDICT_H
#define ADIT_CHECK_VERDICT_H

#include "check/soak.h"

/* "skipped", "pass", "error" or "fail". */
const char *adit_grade_name(adit_grade grade);

/* A run passes if something passed and all else was skipped. One that was stopped before
 * every chosen check had run is an error. Unless it passed, `why` gives the gravest cause. */
adit_grade adit_device_run_grade(const adit_device_run *run, const adit_watch *watch,
                                 adit_error *why);

void adit_print_heading(const adit_device_run *run);
void adit_print_finding(const adit_device_run *run, size_t check);
void adit_print_verdict(const adit_device_run *run, const adit_watch *watch);

json_t *adit_device_run_json(const adit_device_run *run, const adit_watch *watch);

#endif
