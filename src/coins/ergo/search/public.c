#include "adit/autolykos2.h"

#include <math.h>
#include <string.h>

#include "coins/ergo/search/autolykos.h"
#include "coins/ergo/search/cpu.h"
#include "coins/ergo/search/reference.h"

static adit_u256 hit_of(uint32_t height, const uint8_t msg[32], const uint8_t nonce[8])
{
    adit_autolykos_work work = {.height = height, .rows = adit_autolykos_rows(height)};
    memcpy(work.msg, msg, sizeof work.msg);
    adit_simd fastest = ADIT_SIMD_PORTABLE;
    adit_simd_find(&fastest, NULL);
    return adit_autolykos_cpu_hit(fastest, &work, adit_load_be(nonce, 8));
}

uint32_t adit_autolykos2_rows(uint32_t height)
{
    return adit_autolykos_rows(height);
}

void adit_autolykos2_hit(uint8_t hit[32], uint32_t height, const uint8_t msg[32],
                         const uint8_t nonce[8])
{
    adit_u256_to_bytes(hit, hit_of(height, msg, nonce));
}

bool adit_autolykos2_verify(uint32_t height, const uint8_t msg[32], const uint8_t nonce[8],
                            const uint8_t target[32])
{
    return adit_u256_compare(hit_of(height, msg, nonce), adit_u256_from_bytes(target)) < 0;
}

/* The difficulty is a whole number over 2^places. Long division brings down that many zeros. */
bool adit_autolykos2_target(uint8_t target[32], double difficulty)
{
    memset(target, 0, 32);
    if (!(difficulty >= 1 && difficulty < 0x1p256))
        return false;
    int places = 0;
    while (ldexp(difficulty, places) != floor(ldexp(difficulty, places)))
        places++;
    const adit_u256 divisor = adit_u256_from_double(ldexp(difficulty, places));
    adit_u256 rest, whole = adit_u256_divide(adit_autolykos_order(), divisor, &rest);

    /* With places > 0, rest < divisor < 2^53 and places <= 52: nothing is shifted out. */
    rest = adit_u256_divide(adit_u256_shift_left(rest, (unsigned)places), divisor, NULL);
    adit_u256_add(&whole, adit_u256_shift_left(whole, (unsigned)places), rest);
    adit_u256_to_bytes(target, whole);
    return true;
}

double adit_autolykos2_difficulty(const uint8_t hit[32])
{
    const double number = adit_u256_to_double(adit_u256_from_bytes(hit));
    return number > 0 ? adit_u256_to_double(adit_autolykos_order()) / number : INFINITY;
}
