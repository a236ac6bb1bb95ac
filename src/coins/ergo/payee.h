/* Whom an Ergo block pays: a node's key as a wallet shows it, and an address as the key in it. */
#ifndef ADIT_COINS_ERGO_PAYEE_H
#define ADIT_COINS_ERGO_PAYEE_H

#include <stdint.h>

#include "coins/ergo/base58.h"

enum {
    ADIT_ERGO_KEY_SIZE = 33,
    ADIT_ERGO_ADDRESS_SIZE = 56, /* a wallet's, as text */
};

/* The high half of an address's first byte. */
typedef enum adit_ergo_network {
    ADIT_ERGO_MAIN = 0x00,
    ADIT_ERGO_TEST = 0x10, /* a devnet's too */
} adit_ergo_network;

typedef struct adit_ergo_payee {
    adit_ergo_network network;
    uint8_t content[ADIT_ERGO_LONGEST_ADDRESS]; /* a key, or a script */
    size_t size;
} adit_ergo_payee;

/* Reads the address in "ADDRESS", "ADDRESS.rig0" or "solo:ADDRESS". False if there is none whose
 * checksum holds. */
bool adit_ergo_payee_read(adit_ergo_payee *payee, const char *text);

/* Whether it is that key's wallet, or a script around the key, as a node's reward address is. */
bool adit_ergo_payee_has(const adit_ergo_payee *payee, const uint8_t key[ADIT_ERGO_KEY_SIZE]);

char *adit_ergo_key_address(char text[ADIT_ERGO_ADDRESS_SIZE],
                            const uint8_t key[ADIT_ERGO_KEY_SIZE], adit_ergo_network network);

#endif
