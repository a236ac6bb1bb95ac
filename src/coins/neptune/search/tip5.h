/* Tip5, plainly: the reference that every kernel is held to.
 *
 * A state holds Montgomery words below p (see field.h). Digests and `values` hold values. */
#ifndef ADIT_COINS_NEPTUNE_SEARCH_TIP5_H
#define ADIT_COINS_NEPTUNE_SEARCH_TIP5_H

#include <stddef.h>

#include "coins/neptune/search/digest.h"
#include "coins/neptune/search/tip5_shape.h"

extern const uint64_t adit_tip5_round_constants[TIP5_ROUNDS][TIP5_LANES]; /* Montgomery words */
extern const uint8_t adit_tip5_lookup[256];
extern const uint16_t adit_tip5_mds[TIP5_LANES]; /* row i, column j is entry (i - j) mod 16 */

/* A round's two layers: the S-box of each lane, then the MDS matrix and the constants. */
uint64_t adit_tip5_sbox(size_t lane, uint64_t word);
void adit_tip5_mix(uint64_t state[TIP5_LANES], const uint64_t constants[TIP5_LANES]);

void adit_tip5_round(uint64_t state[TIP5_LANES], size_t round);
void adit_tip5_permute(uint64_t state[TIP5_LANES]);

/* Writes values into a state's lanes. */
void adit_tip5_load(uint64_t *lanes, const uint64_t *values, size_t count);

/* The sponge: overwrite the rate and permute; read a digest; absorb the rest of a message with
 * its padding, and read the digest. */
void adit_tip5_absorb(uint64_t state[TIP5_LANES], const uint64_t values[TIP5_RATE]);
adit_digest adit_tip5_squeeze(const uint64_t state[TIP5_LANES]);
adit_digest adit_tip5_finish(uint64_t state[TIP5_LANES], const uint64_t *values, size_t count);

adit_digest adit_tip5_hash_pair(adit_digest left, adit_digest right);
adit_digest adit_tip5_hash_varlen(const uint64_t *values, size_t count);

#endif
