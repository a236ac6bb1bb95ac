/* What an engine leaves to the one in the next process, when a card's driver needs a restart: the
 * totals, and each card's record of failures. It is plain data. */
#ifndef ADIT_ENGINE_LEGACY_H
#define ADIT_ENGINE_LEGACY_H

#include "engine/account.h"
#include "engine/watchdog.h"

typedef struct adit_device_legacy {
    adit_label name; /* its PCI address, since the numbers move when a card is lost */
    adit_device_watch watch;
    bool paused_by_owner;
    adit_earnings earnings[ADIT_MAX_COINS];
} adit_device_legacy;

struct adit_legacy {
    double opened_at;
    size_t device_count;
    adit_device_legacy devices[ADIT_MAX_DEVICES];
    struct adit_coin_legacy {
        adit_health arrears;
        uint64_t earlier_blocks[ADIT_BLOCK_FATES];
        adit_source_totals sources[ADIT_MAX_ENDPOINTS];
    } coins[ADIT_MAX_COINS];
};

/* `accounts` has one for each coin. What `earlier`, which may be NULL, knew of a card that has gone
 * since is passed on too. */
void adit_legacy_leave(adit_legacy *legacy, const adit_legacy *earlier, const adit_watchdog *dog,
                       const adit_account *accounts);

/* Before any device's thread has started. */
void adit_legacy_take(const adit_legacy *legacy, adit_watchdog *dog, adit_account *accounts);

/* Adds the cards that the restart has lost to those that are missing. */
void adit_legacy_note_missing(const adit_legacy *legacy, adit_device_list *devices);

#endif
