#include "coins/neptune/node/json.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/hex.h"
#include "coins/neptune/search/field.h"

const adit_neptune_form adit_neptune_rpc_form = {
    .path_a = "pathA",
    .path_b = "pathB",
    .prev_block = "prevBlockDigest",
    .cumulative_work = "cumulativeProofOfWork",
    .guesser = "guesserReceiverData",
    .receiver_digest = "receiverDigest",
    .lock_script_hash = "lockScriptHash",
    .transaction = "transactionKernel",
};

const adit_neptune_form adit_neptune_port_form = {
    .path_a = "path_a",
    .path_b = "path_b",
    .prev_block = "prev_block_digest",
    .cumulative_work = "cumulative_proof_of_work",
    .guesser = "guesser_receiver_data",
    .receiver_digest = "receiver_digest",
    .lock_script_hash = "lock_script_hash",
    .transaction = "transaction_kernel",
    .in_limbs = true,
};

/* Fails for a value that is not `wanted`, or is not there at all. */
static bool refuse(const json_t *json, const char *name, const char *wanted, adit_error *err)
{
    return adit_fail(err, ADIT_E_PROTOCOL, "\"%s\" %s be %s", name,
                     json ? "must" : "is missing; it must", wanted);
}

bool adit_neptune_read_digest(adit_digest *digest, const json_t *json, const char *name,
                              adit_error *err)
{
    uint8_t bytes[ADIT_DIGEST_BYTES];
    if (json_string_length(json) != 2 * sizeof bytes ||
        !adit_hex_decode(bytes, sizeof bytes, json_string_value(json)))
        return refuse(json, name, "a string of 80 hex digits, with no 0x", err);
    return adit_digest_from_bytes(digest, bytes) ||
           refuse(json, name, "five little-endian words, each below p = 2^64 - 2^32 + 1", err);
}

bool adit_neptune_read_digests(adit_digest *digests, size_t count, const json_t *json,
                               const char *name, adit_error *err)
{
    if (!json_is_array(json))
        return refuse(json, name, "an array of digests", err);
    if (json_array_size(json) != count)
        return adit_fail(err, ADIT_E_PROTOCOL, "\"%s\" must hold %zu digests, not %zu", name, count,
                         json_array_size(json));
    for (size_t i = 0; i < count; i++) {
        char element[64];
        snprintf(element, sizeof element, "%s[%zu]", name, i);
        if (!adit_neptune_read_digest(&digests[i], json_array_get(json, i), element, err))
            return false;
    }
    return true;
}

static bool read_number(adit_u256 *number, unsigned bits, const json_t *json, const char *name,
                        adit_error *err)
{
    if (adit_json_u256(number, json) && adit_u256_bits(*number) <= bits)
        return true;
    char wanted[40];
    snprintf(wanted, sizeof wanted, "a whole number below 2^%u", bits);
    return refuse(json, name, wanted, err);
}

bool adit_neptune_read_word(uint64_t *word, const json_t *json, const char *name, adit_error *err)
{
    adit_u256 number;
    if (!read_number(&number, 64, json, name, err))
        return false;
    *word = (uint64_t)number.limb[1] << 32 | number.limb[0];
    return *word < ADIT_FIELD_P || refuse(json, name, "below p = 2^64 - 2^32 + 1", err);
}

static bool read_path(adit_digest *path, const json_t *pow, const char *member, adit_error *err)
{
    char name[16];
    snprintf(name, sizeof name, "pow.%s", member);
    return adit_neptune_read_digests(path, ADIT_NEPTUNE_PATH_LENGTH, json_object_get(pow, member),
                                     name, err);
}

bool adit_neptune_read_pow(adit_neptune_pow *pow, const json_t *json, const adit_neptune_form *form,
                           adit_error *err)
{
    if (!json_is_object(json))
        return refuse(json, "pow", "an object with root, pathA, pathB and nonce", err);
    return adit_neptune_read_digest(&pow->root, json_object_get(json, "root"), "pow.root", err) &&
           read_path(pow->path_a, json, form->path_a, err) &&
           read_path(pow->path_b, json, form->path_b, err) &&
           adit_neptune_read_digest(&pow->nonce, json_object_get(json, "nonce"), "pow.nonce", err);
}

bool adit_neptune_read_paths(adit_neptune_paths *paths, const json_t *json, adit_error *err)
{
    if (!json_is_object(json))
        return refuse(json, "pow_mast_paths", "an object with pow, header and kernel", err);
    return adit_neptune_read_digests(paths->pow, ADIT_COUNT(paths->pow),
                                     json_object_get(json, "pow"), "pow_mast_paths.pow", err) &&
           adit_neptune_read_digests(paths->header, ADIT_COUNT(paths->header),
                                     json_object_get(json, "header"), "pow_mast_paths.header",
                                     err) &&
           adit_neptune_read_digests(paths->kernel, ADIT_COUNT(paths->kernel),
                                     json_object_get(json, "kernel"), "pow_mast_paths.kernel", err);
}

static bool word_member(uint64_t *word, const json_t *object, const char *name, adit_error *err)
{
    return adit_neptune_read_word(word, json_object_get(object, name), name, err);
}

static bool digest_member(adit_digest *digest, const json_t *object, const char *name,
                          adit_error *err)
{
    return adit_neptune_read_digest(digest, json_object_get(object, name), name, err);
}

static bool number_member(adit_u256 *number, unsigned limbs, const json_t *object, const char *name,
                          const adit_neptune_form *form, adit_error *err)
{
    const json_t *json = json_object_get(object, name);
    if (!form->in_limbs)
        return read_number(number, 32 * limbs, json, name, err);
    if (json_array_size(json) != limbs)
        return refuse(json, name, "an array of 32-bit words, of the usual length", err);
    *number = (adit_u256){0};
    for (size_t i = 0; i < limbs; i++) {
        adit_u256 limb;
        if (!read_number(&limb, 32, json_array_get(json, i), name, err))
            return false;
        number->limb[i] = limb.limb[0];
    }
    return true;
}

bool adit_neptune_read_header(adit_neptune_header *header, const json_t *json,
                              const adit_neptune_form *form, adit_error *err)
{
    const json_t *guesser = json_object_get(json, form->guesser);
    return word_member(&header->version, json, "version", err) &&
           word_member(&header->height, json, "height", err) &&
           word_member(&header->timestamp, json, "timestamp", err) &&
           digest_member(&header->prev_block, json, form->prev_block, err) &&
           number_member(&header->cumulative_work, ADIT_NEPTUNE_WORK_LIMBS, json,
                         form->cumulative_work, form, err) &&
           number_member(&header->difficulty, ADIT_NEPTUNE_DIFFICULTY_LIMBS, json, "difficulty",
                         form, err) &&
           digest_member(&header->receiver_digest, guesser, form->receiver_digest, err) &&
           digest_member(&header->lock_script_hash, guesser, form->lock_script_hash, err);
}

/* Writes `mark` and a member's name; returns where it stopped, as the next two do. */
static char *write_name(char *at, char mark, const char *name)
{
    *at++ = mark;
    return stpcpy(stpcpy(stpcpy(at, "\""), name), "\":");
}

static char *write_digest(char *at, adit_digest digest)
{
    char hex[ADIT_DIGEST_HEX_SIZE];
    return stpcpy(stpcpy(stpcpy(at, "\""), adit_digest_to_hex(hex, digest)), "\"");
}

static char *write_digests(char *at, const adit_digest *digests, size_t count)
{
    for (size_t i = 0; i < count; i++)
        at = write_digest(stpcpy(at, i ? "," : "["), digests[i]);
    return stpcpy(at, "]");
}

char *adit_neptune_write_pow(char text[ADIT_NEPTUNE_POW_JSON_SIZE], const adit_neptune_pow *pow,
                             const adit_neptune_form *form)
{
    char *at = write_digest(write_name(text, '{', "root"), pow->root);
    at = write_digests(write_name(at, ',', form->path_a), pow->path_a, ADIT_COUNT(pow->path_a));
    at = write_digests(write_name(at, ',', form->path_b), pow->path_b, ADIT_COUNT(pow->path_b));
    stpcpy(write_digest(write_name(at, ',', "nonce"), pow->nonce), "}");
    return text;
}

char *adit_neptune_write_paths(char text[ADIT_NEPTUNE_PATHS_JSON_SIZE],
                               const adit_neptune_paths *paths)
{
    char *at = write_digests(write_name(text, '{', "pow"), paths->pow, ADIT_COUNT(paths->pow));
    at = write_digests(write_name(at, ',', "header"), paths->header, ADIT_COUNT(paths->header));
    at = write_digests(write_name(at, ',', "kernel"), paths->kernel, ADIT_COUNT(paths->kernel));
    stpcpy(at, "}");
    return text;
}

char *adit_neptune_write_header(char text[ADIT_NEPTUNE_HEADER_JSON_SIZE],
                                const adit_neptune_header *header, const adit_neptune_pow *pow)
{
    char pow_text[ADIT_NEPTUNE_POW_JSON_SIZE], hex[3][ADIT_DIGEST_HEX_SIZE];
    char decimal[2][ADIT_U256_DECIMAL_SIZE];
    snprintf(text, ADIT_NEPTUNE_HEADER_JSON_SIZE,
             "{\"version\":%" PRIu64 ",\"height\":%" PRIu64 ",\"prevBlockDigest\":\"%s\","
             "\"timestamp\":%" PRIu64 ",\"pow\":%s,\"cumulativeProofOfWork\":\"%s\","
             "\"difficulty\":\"%s\",\"guesserReceiverData\":{\"receiverDigest\":\"%s\","
             "\"lockScriptHash\":\"%s\"}}",
             header->version, header->height, adit_digest_to_hex(hex[0], header->prev_block),
             header->timestamp, adit_neptune_write_pow(pow_text, pow, &adit_neptune_rpc_form),
             adit_u256_to_decimal(decimal[0], header->cumulative_work),
             adit_u256_to_decimal(decimal[1], header->difficulty),
             adit_digest_to_hex(hex[1], header->receiver_digest),
             adit_digest_to_hex(hex[2], header->lock_script_hash));
    return text;
}

static bool read_question(adit_neptune_question *question, const json_t *json, adit_error *err)
{
    const json_t *threshold = json_object_get(json, "threshold");
    question->has_threshold = threshold && !json_is_null(threshold);
    return adit_neptune_read_pow(&question->pow, json_object_get(json, "pow"),
                                 &adit_neptune_rpc_form, err) &&
           adit_neptune_read_paths(&question->paths, json_object_get(json, "pow_mast_paths"),
                                   err) &&
           (!question->has_threshold ||
            adit_neptune_read_digest(&question->threshold, threshold, "threshold", err));
}

bool adit_neptune_read_question(adit_neptune_question *question, const char *text, size_t length,
                                adit_error *err)
{
    *question = (adit_neptune_question){0};
    if (length > 0 && memchr(text, '\0', length))
        return adit_fail(err, ADIT_E_INPUT, "it is UTF-16, or not text at all; save it as UTF-8");
    json_t *json = adit_json_load(text, length, err);
    const bool ok = json && read_question(question, json, err);
    json_decref(json);
    if (!ok && err->code == ADIT_E_PROTOCOL)
        err->code = ADIT_E_INPUT;
    return ok;
}
