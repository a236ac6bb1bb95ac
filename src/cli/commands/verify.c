/* `adit verify`: one proof of work, by the reference. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "adit/autolykos2.h"
#include "base/hex.h"
#include "cli/commands/commands.h"
#include "cli/settings/choices.h"
#include "cli/settings/textfile.h"
#include "coins/ergo/search/autolykos.h"
#include "coins/neptune/node/json.h"

static bool read_hex(uint8_t *bytes, size_t size, const adit_value *of, adit_option_id id,
                     adit_error *err)
{
    const char *text = of[id].text;
    if (strncasecmp(text, "0x", 2) == 0)
        text += 2;
    if (adit_hex_decode(bytes, size, text))
        return true;
    const size_t digits = strspn(text, "0123456789abcdefABCDEF");
    if (text[digits])
        return adit_value_fail(err, &of[id], id, "takes %zu hex digits, and character %zu is none",
                               2 * size, (size_t)(text - of[id].text) + digits + 1);
    return adit_value_fail(err, &of[id], id, "takes %zu hex digits, not %zu%s", 2 * size, digits,
                           id == ADIT_OPT_NONCE ? "; include the pool's prefix" : "");
}

static bool read_target(adit_u256 *target, const adit_value *value, adit_error *err)
{
    return adit_u256_parse(target, value->text, strlen(value->text)) ||
           adit_value_fail(err, value, ADIT_OPT_TARGET,
                           "takes a whole number below 2^256: decimal digits, or hex after 0x");
}

/* Prints a report's members, as JSON or one to a line, and fails if `valid` is false. */
static bool conclude(json_t *report, const adit_arguments *arguments, const char *miss,
                     adit_error *err)
{
    const bool missed = json_is_false(json_object_get(report, "valid"));
    if (!report || adit_value_is_on(&arguments->values.of[ADIT_OPT_JSON])) {
        if (!adit_print_json(report, err))
            return false;
    } else {
        const char *key;
        json_t *value;
        json_object_foreach(report, key, value)
        {
            if (json_is_integer(value))
                printf("%-10s %" JSON_INTEGER_FORMAT "\n", key, json_integer_value(value));
            else
                printf("%-10s %s\n", key,
                       json_is_string(value) ? json_string_value(value)
                       : missed              ? "no"
                                             : "yes");
        }
        json_decref(report);
    }
    return !missed || adit_fail(err, ADIT_E_WRONG, "%s", miss);
}

static bool verify_autolykos(const adit_arguments *arguments, adit_error *err)
{
    static const adit_option_id needed[] = {ADIT_OPT_HEIGHT, ADIT_OPT_MSG, ADIT_OPT_NONCE};
    const adit_value *of = arguments->values.of;
    const char *usage = adit_command_at(ADIT_COMMAND_VERIFY)->usage[0];
    if (arguments->operand_count > 1)
        return adit_fail(err, ADIT_E_INPUT, "autolykos2 takes flags and no file: adit %s", usage);
    for (size_t i = 0; i < ADIT_COUNT(needed); i++)
        if (!of[needed[i]].text)
            return adit_value_fail(err, &of[needed[i]], needed[i], "is missing: adit %s", usage);

    const adit_value *given_target = &of[ADIT_OPT_TARGET];
    const uint32_t height = (uint32_t)of[ADIT_OPT_HEIGHT].number;
    uint8_t msg[32], nonce[8], hit[32], target_bytes[32];
    adit_u256 target;
    if (!read_hex(msg, sizeof msg, of, ADIT_OPT_MSG, err) ||
        !read_hex(nonce, sizeof nonce, of, ADIT_OPT_NONCE, err) ||
        (given_target->text && !read_target(&target, given_target, err)))
        return false;

    char hex[2 * sizeof hit + 1];
    adit_autolykos2_hit(hit, height, msg, nonce);
    json_t *report = json_pack("{sI ss}", "rows", (json_int_t)adit_autolykos2_rows(height), "hit",
                               adit_hex_encode(hex, hit, sizeof hit));
    if (given_target->text) {
        adit_u256_to_bytes(target_bytes, target);
        json_object_set_new(report, "target",
                            json_string(adit_hex_encode(hex, target_bytes, sizeof target_bytes)));
        json_object_set_new(report, "valid",
                            json_boolean(adit_autolykos2_verify(height, msg, nonce, target_bytes)));
    }
    return conclude(report, arguments, "the hit is not below the target", err);
}

static bool read_question(adit_neptune_question *question, const char *path, adit_error *err)
{
    char *text = adit_textfile_read(path, ADIT_JSON_MAX_LOAD, err);
    if (!text)
        return false;
    const bool ok = adit_neptune_read_question(question, text, strlen(text), err);
    free(text);
    return ok || adit_fail(err, err->code, "%s: %s", adit_textfile_name(path), err->message);
}

static bool verify_neptune(const adit_arguments *arguments, adit_error *err)
{
    const adit_value *of = arguments->values.of;
    const char *usage = adit_command_at(ADIT_COMMAND_VERIFY)->usage[1];
    for (adit_option_id id = ADIT_OPT_HEIGHT; id <= ADIT_OPT_TARGET; id++)
        if (of[id].text)
            return adit_value_fail(err, &of[id], id, "is for autolykos2: adit %s", usage);
    if (arguments->operand_count < 2)
        return adit_fail(err, ADIT_E_INPUT, "name a JSON file, or - for standard input: adit %s",
                         usage);
    adit_neptune_question question;
    if (!read_question(&question, arguments->operands[1], err))
        return false;

    char hex[ADIT_DIGEST_HEX_SIZE];
    const adit_digest hash = adit_neptune_block_hash(&question.pow, &question.paths);
    json_t *report = json_pack("{ss}", "hash", adit_digest_to_hex(hex, hash));
    if (question.has_threshold) {
        json_object_set_new(report, "threshold",
                            json_string(adit_digest_to_hex(hex, question.threshold)));
        json_object_set_new(report, "valid",
                            json_boolean(adit_digest_compare(hash, question.threshold) <= 0));
    }
    return conclude(report, arguments, "the hash is above the threshold", err);
}

bool adit_command_verify(const adit_arguments *arguments, adit_error *err)
{
    const adit_command_info *info = adit_command_at(ADIT_COMMAND_VERIFY);
    if (arguments->operand_count == 0)
        return adit_fail(err, ADIT_E_INPUT, "say what to verify: adit %s, or adit %s",
                         info->usage[0], info->usage[1]);
    const adit_algorithm *algorithm = adit_choose_algorithm(arguments->operands[0], err);
    if (!algorithm)
        return false;
    return algorithm == &adit_autolykos2 ? verify_autolykos(arguments, err)
                                         : verify_neptune(arguments, err);
}
