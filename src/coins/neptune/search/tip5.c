#include "coins/neptune/search/tip5.h"

#include <string.h>

#include "coins/neptune/search/field.h"

/* Constant n is the first 16 bytes of BLAKE3("Tip5", n), little-endian, modulo p. */
const uint64_t adit_tip5_round_constants[TIP5_ROUNDS][TIP5_LANES] = {
    {0x61ab60dce12a6137, 0xd9547ed03c2d8f14, 0xa1de063dce16c34a, 0x876c86765d4cf10b,
     0x889cfb95a3fe2af2, 0x43699f00e0086636, 0x7190db575712e44b, 0xd2b0d4b005bceb49,
     0xd483cd36b29f2156, 0x44882a5588310f48, 0x9f498aa3b091da34, 0x79338d4bf1ff20f5,
     0x52c5b216fc597178, 0x48adad93be758d99, 0xfec868b59853d114, 0xfb6b0d8a2cc48735},
    {0x20ef0328ebc0eeec, 0x5bba58025bdfe8e6, 0x27287a2602df87a9, 0x4e1934110c7397fa,
     0xa977eae0cf6133cb, 0x63fc191a6bef3d61, 0xaf39b21096b1f98d, 0x5933202ea3216fc1,
     0xbfcf71e4029fd62d, 0xcc520bfbfb4ad152, 0xf774f673e0c840b1, 0x0309bc69ad2abfa1,
     0x275f3cb27a336665, 0x2c8f905ae6ad794b, 0x61e609b31a9aa328, 0x5c92c93af0bb400b},
    {0x56411dbfe9bc674a, 0x5fc2a26b895bd10c, 0x3d9f2bf239dfe4f5, 0x5ca88c43f0c467e0,
     0x2e1c155235b5227b, 0x3220a672e82efadd, 0x4b861c4d0fdd1d04, 0xeb86ebd60308861f,
     0xbc3902de832913f5, 0x516bcbc01bf8f7c6, 0x738f27cfac69f270, 0xeac8ea36e798f708,
     0x4bf937c4aa81ef62, 0x220e67469498717d, 0x07e796f8f9fad5c4, 0xf2f6dd71e16d8ff5},
    {0x7d6e3a407aefd019, 0xe73743d7d4c162e9, 0xef802e57717a8a87, 0x336e6aa553bcde49,
     0xf3c8b2265e71152a, 0x6afb2112f02e0b04, 0x255319673d64ddb1, 0x3866d0ee91012a32,
     0xd22150224702d633, 0x12ee85b15e3f4dac, 0xfcd23eb4c9b208c8, 0xd727752f3d490349,
     0xaff543b3b670e77e, 0x17f192d4f48bc718, 0xb026adc00615dfdf, 0xe35c1017dcab5e5b},
    {0x6080bd0671014a42, 0x0b8a28b7fe9a2b22, 0xae9da4cacc26240d, 0xd9e5a26b732867a0,
     0x2d33784692fe65b8, 0xb7eee345dcb6de4c, 0x59dde50c8f0c9826, 0x5ee62a88e059226d,
     0xf6a203d0a302d668, 0x3b6ae69e93fb6a88, 0x2be69c3753fb6dbf, 0xdfff43cb9f9a0f27,
     0x5f4fdc6a15b64f4b, 0x97c0d760903d0ed1, 0x14148ebadb21a28b, 0xf2f24472b971e6c9},
};

#define LOOKUP4(b) TIP5_LOOKUP(b), TIP5_LOOKUP((b) + 1), TIP5_LOOKUP((b) + 2), TIP5_LOOKUP((b) + 3)
#define LOOKUP16(b) LOOKUP4(b), LOOKUP4((b) + 4), LOOKUP4((b) + 8), LOOKUP4((b) + 12)
#define LOOKUP64(b) LOOKUP16(b), LOOKUP16((b) + 16), LOOKUP16((b) + 32), LOOKUP16((b) + 48)

const uint8_t adit_tip5_lookup[256] = {LOOKUP64(0), LOOKUP64(64), LOOKUP64(128), LOOKUP64(192)};

const uint16_t adit_tip5_mds[TIP5_LANES] = {TIP5_MDS_COLUMN};

uint64_t adit_tip5_sbox(size_t lane, uint64_t word)
{
    if (lane >= TIP5_LOOKUP_LANES) {
        /* R^3 = 1, so the seventh power of a Montgomery word is a Montgomery word. */
        const uint64_t square = adit_field_multiply(word, word);
        const uint64_t cube = adit_field_multiply(square, word);
        return adit_field_multiply(adit_field_multiply(square, square), cube);
    }
    uint64_t result = 0;
    for (unsigned shift = 0; shift < 64; shift += 8)
        result |= (uint64_t)adit_tip5_lookup[word >> shift & 0xff] << shift;
    return result;
}

void adit_tip5_mix(uint64_t state[TIP5_LANES], const uint64_t constants[TIP5_LANES])
{
    uint64_t twice[2 * TIP5_LANES];
    memcpy(twice, state, sizeof twice / 2);
    memcpy(twice + TIP5_LANES, state, sizeof twice / 2);
    for (size_t i = 0; i < TIP5_LANES; i++) {
        adit_u128 sum = constants[i];
        for (size_t j = 0; j < TIP5_LANES; j++)
            sum += (adit_u128)twice[TIP5_LANES + i - j] * adit_tip5_mds[j];
        state[i] = adit_field_reduce(sum);
    }
}

void adit_tip5_round(uint64_t state[TIP5_LANES], size_t round)
{
    for (size_t i = 0; i < TIP5_LANES; i++)
        state[i] = adit_tip5_sbox(i, state[i]);
    adit_tip5_mix(state, adit_tip5_round_constants[round]);
}

void adit_tip5_permute(uint64_t state[TIP5_LANES])
{
    for (size_t round = 0; round < TIP5_ROUNDS; round++)
        adit_tip5_round(state, round);
}

void adit_tip5_load(uint64_t *lanes, const uint64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        lanes[i] = adit_field_to_montgomery(values[i]);
}

void adit_tip5_absorb(uint64_t state[TIP5_LANES], const uint64_t values[TIP5_RATE])
{
    adit_tip5_load(state, values, TIP5_RATE);
    adit_tip5_permute(state);
}

adit_digest adit_tip5_squeeze(const uint64_t state[TIP5_LANES])
{
    adit_digest digest;
    for (size_t i = 0; i < ADIT_DIGEST_WORDS; i++)
        digest.word[i] = adit_field_from_montgomery(state[i]);
    return digest;
}

adit_digest adit_tip5_hash_pair(adit_digest left, adit_digest right)
{
    uint64_t values[TIP5_RATE], state[TIP5_LANES];
    memcpy(values, left.word, sizeof left.word);
    memcpy(values + ADIT_DIGEST_WORDS, right.word, sizeof right.word);
    for (size_t i = TIP5_RATE; i < TIP5_LANES; i++)
        state[i] = adit_field_to_montgomery(1);
    adit_tip5_absorb(state, values);
    return adit_tip5_squeeze(state);
}

adit_digest adit_tip5_finish(uint64_t state[TIP5_LANES], const uint64_t *values, size_t count)
{
    for (; count >= TIP5_RATE; count -= TIP5_RATE, values += TIP5_RATE)
        adit_tip5_absorb(state, values);
    uint64_t padded[TIP5_RATE] = {0};
    for (size_t i = 0; i < count; i++)
        padded[i] = values[i];
    padded[count] = 1;
    adit_tip5_absorb(state, padded);
    return adit_tip5_squeeze(state);
}

adit_digest adit_tip5_hash_varlen(const uint64_t *values, size_t count)
{
    uint64_t state[TIP5_LANES] = {0};
    return adit_tip5_finish(state, values, count);
}
