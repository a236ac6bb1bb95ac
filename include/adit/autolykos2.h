/* Checks Autolykos v2, Ergo's proof of work since height 417,792. No table is needed: one check
 * costs 2,148 BLAKE2b compressions, in the processor's vector instructions, allocates nothing and
 * cannot fail. Byte strings are in the order in which a node or pool writes them in hex; `hit` and
 * `target` are big-endian numbers. */
#ifndef ADIT_AUTOLYKOS2_H
#define ADIT_AUTOLYKOS2_H

#include <stdbool.h>
#include <stdint.h>

#include "adit/adit.h"

#ifdef __cplusplus
extern "C" {
#endif

/* N, the number of rows in the table at this height. */
ADIT_API uint32_t adit_autolykos2_rows(uint32_t height);

/* `height` is that of the block being mined. */
ADIT_API void adit_autolykos2_hit(uint8_t hit[32], uint32_t height, const uint8_t msg[32],
                                  const uint8_t nonce[8]);

/* Whether the hit is strictly below the target (a node's `b`). */
ADIT_API bool adit_autolykos2_verify(uint32_t height, const uint8_t msg[32], const uint8_t nonce[8],
                                     const uint8_t target[32]);

/* A difficulty is the expected number of hashes for one hit below its target. The two multiply to
 * q, the order of secp256k1.
 *
 * The target of a difficulty: exactly q / difficulty, rounded down, as a node computes `b`. False,
 * with a target of zero that no hit meets, unless the difficulty is from 1 to below 2^256. */
ADIT_API bool adit_autolykos2_target(uint8_t target[32], double difficulty);

/* The difficulty that a hit reaches, or that a target stands for: q / hit, to 14 digits; infinite
 * for zero. It is for accounts and display: judge a share by its target. */
ADIT_API double adit_autolykos2_difficulty(const uint8_t hit[32]);

#ifdef __cplusplus
}
#endif

#endif
