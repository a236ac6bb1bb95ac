#include "coins/ergo/pool/target.h"

#include <math.h>

#include "coins/ergo/search/autolykos.h"

enum {
    LOOSEST_GUESS = 250 /* bits; no pool asks for one share in every 64 hashes */
};

/* A header keeps the top three bytes of its difficulty, the sign bit included, and its target is
 * the curve's order over that. Few other numbers have this form. */
static bool is_network_target(adit_u256 target)
{
    const adit_u256 order = adit_autolykos_order();
    const adit_u256 difficulty = adit_u256_divide(order, target, NULL);
    const unsigned bits = adit_u256_bits(difficulty), bytes = bits / 8 + 1;
    const unsigned lost = bytes > 3 ? 8 * (bytes - 3) : 0;
    const adit_u256 kept = adit_u256_shift_left(adit_u256_shift_right(difficulty, lost), lost);
    return bits > 0 && adit_u256_compare(kept, difficulty) == 0 &&
           adit_u256_compare(adit_u256_divide(order, difficulty, NULL), target) == 0;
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
        (fits && adit_u256_bits(product) <= LOOSEST_GUESS && is_network_target(target)))
        *share = product;
    return true;
}
