#include "base/u256.h"

#include <math.h>
#include <string.h>

#include "base/assert.h"
#include "base/hex.h"
#include "base/util.h"

enum {
    LIMBS = ADIT_U256_LIMBS
};

adit_u256 adit_u256_from_u64(uint64_t value)
{
    return (adit_u256){{(uint32_t)value, (uint32_t)(value >> 32)}};
}

adit_u256 adit_u256_from_bytes(const uint8_t bytes[32])
{
    adit_u256 value;
    for (size_t i = 0; i < LIMBS; i++)
        value.limb[i] = (uint32_t)adit_load_be(bytes + 28 - 4 * i, 4);
    return value;
}

void adit_u256_to_bytes(uint8_t bytes[32], adit_u256 value)
{
    for (size_t i = 0; i < LIMBS; i++)
        adit_store_be(bytes + 28 - 4 * i, value.limb[i], 4);
}

adit_u256 adit_u256_from_double(double value)
{
    adit_u256 result = {{0}};
    if (value >= 0x1p256)
        memset(&result, 0xff, sizeof result);
    else if (value >= 1)
        for (int i = 0; i < LIMBS; i++)
            result.limb[i] = (uint32_t)fmod(ldexp(value, -32 * i), 0x1p32);
    return result;
}

double adit_u256_to_double(adit_u256 value)
{
    double result = 0;
    for (size_t i = LIMBS; i-- > 0;)
        result = result * 0x1p32 + value.limb[i];
    return result;
}

bool adit_u256_parse(adit_u256 *value, const char *text, size_t length)
{
    const bool hex = length > 2 && text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
    const unsigned base = hex ? 16 : 10;
    adit_u256 result = {{0}};
    for (size_t i = hex ? 2 : 0; i < length; i++) {
        const int digit = adit_hex_digit(text[i]);
        if (digit < 0 || (unsigned)digit >= base ||
            !adit_u256_multiply(&result, result, adit_u256_from_u64(base)) ||
            !adit_u256_add(&result, result, adit_u256_from_u64((uint64_t)digit)))
            return false;
    }
    *value = result;
    return length > 0;
}

char *adit_u256_to_decimal(char text[ADIT_U256_DECIMAL_SIZE], adit_u256 value)
{
    size_t start = ADIT_U256_DECIMAL_SIZE - 1;
    text[start] = '\0';
    do {
        adit_u256 digit;
        value = adit_u256_divide(value, adit_u256_from_u64(10), &digit);
        text[--start] = (char)('0' + digit.limb[0]);
    } while (adit_u256_bits(value) > 0);
    return memmove(text, text + start, ADIT_U256_DECIMAL_SIZE - start);
}

int adit_u256_compare(adit_u256 a, adit_u256 b)
{
    for (size_t i = LIMBS; i-- > 0;)
        if (a.limb[i] != b.limb[i])
            return a.limb[i] < b.limb[i] ? -1 : 1;
    return 0;
}

unsigned adit_u256_bits(adit_u256 value)
{
    for (unsigned i = LIMBS; i-- > 0;)
        if (value.limb[i])
            return 32 * i + 32 - (unsigned)__builtin_clz(value.limb[i]);
    return 0;
}

bool adit_u256_add(adit_u256 *sum, adit_u256 a, adit_u256 b)
{
    uint64_t carry = 0;
    for (size_t i = 0; i < LIMBS; i++, carry >>= 32) {
        carry += (uint64_t)a.limb[i] + b.limb[i];
        sum->limb[i] = (uint32_t)carry;
    }
    return carry == 0;
}

bool adit_u256_subtract(adit_u256 *difference, adit_u256 a, adit_u256 b)
{
    uint64_t borrow = 0;
    for (size_t i = 0; i < LIMBS; i++) {
        const uint64_t limb = (uint64_t)a.limb[i] - b.limb[i] - borrow;
        difference->limb[i] = (uint32_t)limb;
        borrow = limb >> 63;
    }
    return borrow == 0;
}

bool adit_u256_multiply(adit_u256 *product, adit_u256 a, adit_u256 b)
{
    uint32_t wide[2 * LIMBS] = {0};
    for (size_t i = 0; i < LIMBS; i++) {
        uint64_t carry = 0;
        for (size_t j = 0; j < LIMBS; j++, carry >>= 32) {
            carry += (uint64_t)a.limb[i] * b.limb[j] + wide[i + j]; /* at most 2^64 - 1 */
            wide[i + j] = (uint32_t)carry;
        }
        wide[i + LIMBS] = (uint32_t)carry;
    }
    adit_u256 high;
    memcpy(product->limb, wide, sizeof product->limb);
    memcpy(high.limb, wide + LIMBS, sizeof high.limb);
    return adit_u256_bits(high) == 0;
}

adit_u256 adit_u256_divide(adit_u256 dividend, adit_u256 divisor, adit_u256 *remainder)
{
    ADIT_ASSERT(adit_u256_bits(divisor) > 0);
    adit_u256 quotient = {{0}};
    for (int bit = (int)adit_u256_bits(dividend) - (int)adit_u256_bits(divisor); bit >= 0; bit--) {
        adit_u256 rest;
        if (adit_u256_subtract(&rest, dividend, adit_u256_shift_left(divisor, (unsigned)bit))) {
            dividend = rest;
            quotient.limb[bit / 32] |= UINT32_C(1) << bit % 32;
        }
    }
    ADIT_ASSERT(adit_u256_compare(dividend, divisor) < 0);
    if (remainder)
        *remainder = dividend;
    return quotient;
}

/* The 32 bits of `value` from position `from` up, with zeros outside it. */
static uint32_t bits_at(const adit_u256 *value, int64_t from)
{
    if (from <= -32 || from >= 256)
        return 0;
    if (from < 0)
        return value->limb[0] << -from;
    const int64_t i = from / 32;
    const uint64_t above = i + 1 < LIMBS ? value->limb[i + 1] : 0;
    return (uint32_t)((above << 32 | value->limb[i]) >> from % 32);
}

static adit_u256 shift(adit_u256 value, int64_t right)
{
    adit_u256 result;
    for (int64_t i = 0; i < LIMBS; i++)
        result.limb[i] = bits_at(&value, 32 * i + right);
    return result;
}

adit_u256 adit_u256_shift_left(adit_u256 value, unsigned bits)
{
    return shift(value, -(int64_t)bits);
}

adit_u256 adit_u256_shift_right(adit_u256 value, unsigned bits)
{
    return shift(value, bits);
}
