/* Autolykos v2, Ergo's proof of work, as sources and reports see it. */
#ifndef ADIT_COINS_ERGO_SEARCH_AUTOLYKOS_H
#define ADIT_COINS_ERGO_SEARCH_AUTOLYKOS_H

#include "coins/ergo/search/work.h"
#include "search/algorithm.h"

extern const adit_algorithm adit_autolykos2;

enum {
    ADIT_AUTOLYKOS_CHECK_ROWS = 4093 /* N in a check job */
};

/* A job over all nonces, named by nothing yet. `target` is not zero. */
adit_job *adit_autolykos_job(const uint8_t msg[32], uint32_t height, adit_u256 target,
                             adit_error *err);

/* The order of secp256k1: a difficulty and its target multiply to this. */
adit_u256 adit_autolykos_order(void);

#endif
