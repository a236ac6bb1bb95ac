/* Tries a pool or node without mining for it. */
#ifndef ADIT_SOURCE_TRIAL_H
#define ADIT_SOURCE_TRIAL_H

#include "source/endpoint.h"

/* Blocks, on a loop of its own, until a checked endpoint has taken the login and given work. Fails
 * at its first failure, or after `seconds`. SIGPIPE must be ignored. */
bool adit_source_try(const adit_endpoint *endpoint, double seconds, adit_error *err);

#endif
