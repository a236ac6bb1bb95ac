/* `adit verify autolykos2`. */
#include <string.h>
#include <strings.h>

#include "adit/autolykos2.h"
#include "base/hex.h"
#include "base/u256.h"
#include "coins/ergo/coin.h"
#include "coins/ergo/flags.h"

static bool read_hex(uint8_t *bytes, size_t size, const adit_call *call, size_t flag,
                     adit_error *err)
{
    const char *given = call->flags[flag].text, *name = adit_ergo_coin.options[flag].name;
    const char *text = strncasecmp(given, "0x", 2) == 0 ? given + 2 : given;
    if (adit_hex_decode(bytes, size, text))
        return true;
    const size_t digits = strspn(text, "0123456789abcdefABCDEF");
    if (text[digits])
        return adit_fail(err, ADIT_E_INPUT, "--%s takes %zu hex digits, and character %zu is none",
                         name, 2 * size, (size_t)(text - given) + digits + 1);
    return adit_fail(err, ADIT_E_INPUT, "--%s takes %zu hex digits, not %zu%s", name, 2 * size,
                     digits, flag == ADIT_ERGO_NONCE ? "; include the pool's prefix" : "");
}

static bool read_target(adit_u256 *target, const char *text, adit_error *err)
{
    return adit_u256_parse(target, text, strlen(text)) ||
           adit_fail(err, ADIT_E_INPUT,
                     "--target takes a whole number below 2^256: decimal digits, or hex after 0x");
}

static bool check_usage(const adit_call *call, adit_error *err)
{
    const char *usage = adit_ergo_coin.verify_usage;
    if (call->operand)
        return adit_fail(err, ADIT_E_INPUT, "autolykos2 takes flags and no file: adit %s", usage);
    const char *missing = !call->height.text                   ? "height"
                          : !call->flags[ADIT_ERGO_MSG].text   ? "msg"
                          : !call->flags[ADIT_ERGO_NONCE].text ? "nonce"
                                                               : NULL;
    return !missing || adit_fail(err, ADIT_E_INPUT, "--%s is missing: adit %s", missing, usage);
}

json_t *adit_ergo_verify(const adit_call *call, adit_error *err)
{
    const char *given_target = call->flags[ADIT_ERGO_TARGET].text;
    const uint32_t height = (uint32_t)call->height.number;
    uint8_t msg[32], nonce[8], hit[32], target_bytes[32];
    adit_u256 target;
    if (!check_usage(call, err) || !read_hex(msg, sizeof msg, call, ADIT_ERGO_MSG, err) ||
        !read_hex(nonce, sizeof nonce, call, ADIT_ERGO_NONCE, err) ||
        (given_target && !read_target(&target, given_target, err)))
        return NULL;

    char hex[2 * sizeof hit + 1];
    adit_autolykos2_hit(hit, height, msg, nonce);
    json_t *report = json_pack("{sI ss}", "rows", (json_int_t)adit_autolykos2_rows(height), "hit",
                               adit_hex_encode(hex, hit, sizeof hit));
    if (given_target) {
        adit_u256_to_bytes(target_bytes, target);
        json_object_set_new(report, "target",
                            json_string(adit_hex_encode(hex, target_bytes, sizeof target_bytes)));
        json_object_set_new(report, "valid",
                            json_boolean(adit_autolykos2_verify(height, msg, nonce, target_bytes)));
    }
    return report;
}
