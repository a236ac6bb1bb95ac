#include "coins/ergo/pool/target.h"

#include <math.h>

#include "coins/ergo/search/autolykos.h"

enum {
    LOOSEST_GUESS = 250 /* bits; no pool asks for one share in every 64 hashes */
};

/* A header keeps the top three bytes of its difficulty, the sign bit included, and its target is
 * `whole` over that. Few other numbers have this form. Returns that difficulty, or 0. */
static double header_difficulty(adit_u256 target, adit_u256 whole)
{
    const adit_u256 difficulty = adit_u256_divide(whole, target, NULL);
    const unsigned bits = adit_u256_bits(difficulty), bytes = bits / 8 + 1;
    const unsigned lost = bytes > 3 ? 8 * (bytes - 3) : 0;
    const adit_u256 kept = adit_u256_shift_left(adit_u256_shift_right(difficulty, lost), lost);
    const bool fits = bits > 0 && adit_u256_compare(kept, difficulty) == 0 &&
                      adit_u256_compare(adit_u256_divide(whole, difficulty, NULL), target) == 0;
    return fits ? adit_u256_to_double(difficulty) : 0;
}

/* A node divides the curve's order, and some pools' software 2^256 - 1. */
static double network_difficulty(adit_u256 target)
{
    return fmax(header_difficulty(target, adit_autolykos_order()),
                header_difficulty(target, adit_u256_from_double(INFINITY)));
}

/* Any small difficulty has the form, and so has a power of two, which a pool may well choose. */
bool adit_ergo_is_block_target(adit_u256 target)
{
    int exponent;
    const double difficulty = network_difficulty(target);
    return difficulty >= 0x1p40 && frexp(difficulty, &exponent) != 0.5;
}

/* Exact for a whole factor. A fraction's part is shaved by more than doubles can err, so that the
 * product is never above the pool's own. */
static bool scale(adit_u256 *product, adit_u256 target, double factor)
{
    const double whole = floor(factor);
    const double rest = adit_u256_to_double(target) * (factor - whole) * (1 - 0x1p-48);
    return factor < 0x1p256 && adit_u256_multiply(product, target, adit_u256_from_double(whole)) &&
           adit_u256_add(product, *product, adit_u256_from_double(rest)) &&
           adit_u256_bits(*product) > 0;
}

bool adit_ergo_share_target(adit_u256 *share, adit_u256 target, double difficulty,
                            adit_difficulty_mode mode, adit_error *err)
{
    *share = target;
    if (mode == ADIT_DIFFICULTY_IGNORE || difficulty == 1)
        return true;
    adit_u256 product;
    const bool fits = scale(&product, target, difficulty);
    if (mode == ADIT_DIFFICULTY_MULTIPLY && !fits)
        return adit_fail(err, ADIT_E_PROTOCOL,
                         "its target times the difficulty, %g, is out of range; try without "
                         "--difficulty-mode multiply",
                         difficulty);
    if (mode == ADIT_DIFFICULTY_MULTIPLY ||
        (fits && adit_u256_bits(product) <= LOOSEST_GUESS && network_difficulty(target) > 0))
        *share = product;
    return true;
}
