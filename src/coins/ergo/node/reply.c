#include "coins/ergo/node/reply.h"

#include <string.h>

#include "base/hex.h"
#include "base/text.h"
#include "net/json_span.h"

enum {
    TOLERATED_LAG = 2 /* blocks */
};

static const char no_key[] =
    "it has no key to pay; set ergo.node.miningPubKeyHex or initialise its wallet, and restart it";

typedef struct known_error {
    const char *words; /* somewhere in the reply's `detail` */
    adit_ergo_symptom symptom;
    const char *meaning;
} known_error;

static const known_error known_errors[] = {
    {"Miner has not started", ADIT_ERGO_NOT_STARTED,
     "its miner has not started; it will once the node is synced and has received a fresh block"},
    {"Candidate generation failed", ADIT_ERGO_OTHER,
     "it could not make a candidate; if that lasts, read the node's log"},
    {"Block already solved", ADIT_ERGO_SOLVED, "a block had just been found"},
    {"Invalid block mined", ADIT_ERGO_INVALID,
     "the nonce fits none of its candidates (the node says: Invalid block mined)"},
    {"External miner support is inactive", ADIT_ERGO_NO_OUTSIDERS,
     "it takes no blocks from outside; set ergo.node.useExternalMiner = true, and restart it and "
     "adit"},
    {"Miner PK not initialized", ADIT_ERGO_NO_KEY, no_key},
    {"could not be found", ADIT_ERGO_NO_ROUTE,
     "the node has no such route; check the URL's path, and that ergo.node.mining is true"},
    {"timed out", ADIT_ERGO_TIMED_OUT, "its miner did not answer; read the node's log"},
};

static const char *string_member(const json_t *object, const char *name)
{
    const char *text = json_string_value(json_object_get(object, name));
    return text ? text : "";
}

static const known_error *recognise(const char *detail)
{
    for (size_t i = 0; i < ADIT_COUNT(known_errors); i++)
        if (strstr(detail, known_errors[i].words))
            return &known_errors[i];
    return NULL;
}

static bool is_java(const char *detail)
{
    static const char *const marks[] = {"Exception", "Rejection", "akka",  "java.",
                                        "scala.",    "scorex.",   "\tat ", "org.ergoplatform"};
    for (size_t i = 0; i < ADIT_COUNT(marks); i++)
        if (strstr(detail, marks[i]))
            return true;
    return false;
}

/* Fills `err` from a reply that is not a success. Returns whether the node itself wrote it. */
static bool read_failure(const adit_http_reply *reply, adit_error *err)
{
    if (reply->status == 0) {
        *err = reply->failure;
        return false;
    }
    json_t *json = adit_json_load(reply->body, reply->length, err);
    const char *detail = string_member(json, "detail");
    const known_error *known = recognise(detail);
    if (known)
        adit_error_set(err, ADIT_E_PROTOCOL, "%s", known->meaning);
    else
        adit_http_refuse_status(reply->status, "Ergo", err);
    if (is_java(detail) && !known)
        adit_error_set(err, ADIT_E_PROTOCOL, "%s; read the node's log", err->message);
    else if (*detail && !known)
        adit_error_set(err, ADIT_E_PROTOCOL, "%s (the node says: %.200s)", err->message, detail);
    const bool its_own = json_object_get(json, "detail") != NULL;
    json_decref(json);
    return its_own;
}

static bool is_absent(const json_t *object, const char *name)
{
    const json_t *member = json_object_get(object, name);
    return !member || json_is_null(member);
}

adit_ergo_symptom adit_ergo_symptom_of(const adit_http_reply *reply)
{
    if (reply->status == 0)
        return ADIT_ERGO_OTHER;
    adit_error ignored;
    json_t *json = adit_json_load(reply->body, reply->length, &ignored);
    const known_error *known = recognise(string_member(json, "detail"));
    const bool old = !is_absent(json, "msg") && !is_absent(json, "b") && is_absent(json, "h") &&
                     is_absent(json, "height");
    json_decref(json);
    return known ? known->symptom : old ? ADIT_ERGO_VERSION_1 : ADIT_ERGO_OTHER;
}

static json_t *load_success(const adit_http_reply *reply, adit_error *err)
{
    if (reply->status != 200) {
        read_failure(reply, err);
        return NULL;
    }
    json_t *json = adit_json_load(reply->body, reply->length, err);
    if (!json)
        adit_error_set(err, err->code,
                       "cannot read its reply: %s; check that this is the API of an Ergo node",
                       err->message);
    return json;
}

/* 0 if it is absent or no height. */
static uint32_t height_member(const json_t *object, const char *name)
{
    const json_int_t height = json_integer_value(json_object_get(object, name));
    return height > 0 && height <= INT32_MAX ? (uint32_t)height : 0;
}

static bool read_prefix(adit_ergo_candidate *candidate, const json_t *json)
{
    const char *hex = string_member(json, "extraNonce1");
    const json_t *size = json_object_get(json, "extraNonce2Size");
    const size_t fixed = strlen(hex) / 2;
    uint8_t nonce[8] = {0};
    if (fixed >= sizeof nonce || !adit_hex_decode(nonce, fixed, hex) ||
        (json_is_integer(size) && json_integer_value(size) != (json_int_t)(sizeof nonce - fixed)))
        return false;
    candidate->is_a_pools = !is_absent(json, "extraNonce1");
    candidate->first_nonce = adit_load_be(nonce, sizeof nonce);
    candidate->last_nonce = candidate->first_nonce | UINT64_MAX >> 8 * fixed;
    return true;
}

static const char *candidate_fault(adit_ergo_candidate *candidate, const json_t *json)
{
    if (json_is_object(json) && json_object_size(json) == 0)
        return "it is empty; check that this is the API of an Ergo node or, if it is a Stratum "
               "proxy, that its pool has given it a job";
    if (!adit_hex_decode(candidate->msg, sizeof candidate->msg, string_member(json, "msg")))
        return "\"msg\" is not 64 hex digits; check that this is the API of an Ergo node";
    if (!adit_json_u256(&candidate->target, json_object_get(json, "b")) ||
        adit_u256_bits(candidate->target) == 0)
        return "the target \"b\" is not a whole number from 1 to 2^256 - 1";
    candidate->has_key = !is_absent(json, "pk");
    if (candidate->has_key &&
        !adit_hex_decode(candidate->key, sizeof candidate->key, string_member(json, "pk")))
        return "the key \"pk\" is not 66 hex digits";
    if (!read_prefix(candidate, json))
        return "\"extraNonce1\" and \"extraNonce2Size\" do not make a nonce of 8 bytes";
    if (is_absent(json, "h") && is_absent(json, "height"))
        return "it has no height, so it is for Autolykos v1, which adit does not mine";
    candidate->height = height_member(json, is_absent(json, "h") ? "height" : "h");
    return candidate->height ? NULL : "\"h\" is not a height";
}

bool adit_ergo_read_candidate(adit_ergo_candidate *candidate, const adit_http_reply *reply,
                              adit_error *err)
{
    json_t *json = load_success(reply, err);
    if (!json)
        return false;
    const char *fault = candidate_fault(candidate, json);
    json_decref(json);
    return !fault || adit_fail(err, ADIT_E_PROTOCOL, "its candidate cannot be mined: %s", fault);
}

bool adit_ergo_read_info(adit_ergo_info *info, const adit_http_reply *reply, adit_error *err)
{
    json_t *json = load_success(reply, err);
    if (!json)
        return false;
    adit_text_clean(info->version, sizeof info->version, string_member(json, "appVersion"));
    adit_text_clean(info->network, sizeof info->network, string_member(json, "network"));
    info->launched = (uint64_t)json_integer_value(json_object_get(json, "launchTime"));
    info->mining_off = json_is_false(json_object_get(json, "isMining"));
    const json_t *peers = json_object_get(json, "peersCount");
    info->alone = json_is_integer(peers) && json_integer_value(peers) == 0;
    info->height = height_member(json, "fullHeight");
    info->best = (uint32_t)adit_max(height_member(json, "headersHeight"),
                                    height_member(json, "maxPeerHeight"));
    info->behind = height_member(json, "headersHeight") > info->height + TOLERATED_LAG;
    adit_u256 difficulty;
    info->difficulty = adit_json_u256(&difficulty, json_object_get(json, "difficulty"))
                           ? adit_u256_to_double(difficulty)
                           : 0;
    info->outrun = info->best > info->height + TOLERATED_LAG;
    json_decref(json);
    return true;
}

bool adit_ergo_read_payee(adit_ergo_payee *payee, const adit_http_reply *reply, adit_error *err)
{
    json_t *json = load_success(reply, err);
    if (!json)
        return false;
    const bool read = adit_ergo_payee_read(payee, string_member(json, "rewardAddress"));
    json_decref(json);
    return read || adit_fail(err, ADIT_E_PROTOCOL, "its reward address is no Ergo address");
}

static const char *why_no_route(const adit_ergo_survey *survey)
{
    if (survey->no_routes)
        return "the URL's path is wrong: the node has nothing there; give its address alone, as in "
               "-o http://127.0.0.1:9053";
    if (!survey->has_info)
        return NULL;
    return survey->info.mining_off
               ? "it does not mine; set ergo.node.mining = true and restart it"
               : "it mines, but /mining/candidate does not reach it; check the proxy before it";
}

static const char *why_not_started(const adit_ergo_info *info)
{
    if (info->alone)
        return "it waits for a fresh block before it mines, and has no peers to send one; check "
               "its network or, on a private one, set ergo.node.offlineGeneration = true";
    if (info->height == 0)
        return "it has only begun to sync; wait until it has caught up";
    return "it is synced, and waits for a fresh block before it mines; wait for the network's next";
}

const char *adit_ergo_diagnose(adit_ergo_symptom symptom, const adit_ergo_survey *survey)
{
    if (symptom == ADIT_ERGO_NO_ROUTE)
        return why_no_route(survey);
    if (survey->lacks_key)
        return no_key;
    if (symptom == ADIT_ERGO_TIMED_OUT && survey->has_key)
        return "it has a key, but makes no candidate; set ergo.node.useExternalMiner = true or, if "
               "that is set, see what overloads the node";
    if (symptom == ADIT_ERGO_TIMED_OUT || !survey->has_info)
        return NULL;
    if (survey->info.outrun)
        return "it is still syncing; wait until it has caught up";
    if (symptom == ADIT_ERGO_NOT_STARTED)
        return why_not_started(&survey->info);
    if (symptom != ADIT_ERGO_VERSION_1)
        return NULL;
    return strcmp(survey->info.network, "mainnet") == 0
               ? "it has only begun to sync; check that it has peers, and wait"
               : "a new chain's first block is for Autolykos v1, which adit does not mine; let the "
                 "node mine it, with ergo.node.useExternalMiner = false, then set that to true";
}

/* A Stratum proxy answers everything with status 200. */
static bool says_fail(const adit_http_reply *reply)
{
    adit_error ignored;
    json_t *json = adit_json_load(reply->body, reply->length, &ignored);
    const bool failed = strcmp(string_member(json, "status"), "fail") == 0;
    json_decref(json);
    return failed;
}

adit_ergo_verdict adit_ergo_read_verdict(const adit_http_reply *reply, adit_error *why)
{
    *why = (adit_error){0};
    if (reply->status == 200 && says_fail(reply)) {
        adit_error_set(why, ADIT_E_PROTOCOL, "the proxy did not take it; read the proxy's log");
        return (adit_ergo_verdict){ADIT_REJECTED, false};
    }
    if (reply->status == 200)
        return (adit_ergo_verdict){ADIT_ACCEPTED, false};
    const bool its_own = read_failure(reply, why);
    switch (adit_ergo_symptom_of(reply)) {
    case ADIT_ERGO_NOT_STARTED:
        return (adit_ergo_verdict){ADIT_STALE, false};
    case ADIT_ERGO_SOLVED:
        return (adit_ergo_verdict){ADIT_STALE, true};
    case ADIT_ERGO_TIMED_OUT:
        return (adit_ergo_verdict){ADIT_UNANSWERED, true};
    case ADIT_ERGO_NO_OUTSIDERS:
        return (adit_ergo_verdict){ADIT_REJECTED, false};
    default:
        if (!its_own && (reply->status == 0 || adit_http_may_pass(reply->status)))
            return (adit_ergo_verdict){ADIT_UNANSWERED, true};
        return (adit_ergo_verdict){ADIT_REJECTED, reply->status >= 500};
    }
}

bool adit_ergo_read_best_id(char id[ADIT_ERGO_ID_SIZE], const adit_http_reply *reply,
                            adit_error *err)
{
    json_t *json = load_success(reply, err);
    if (!json)
        return false;
    const char *first = json_string_value(json_array_get(json, 0));
    uint8_t bytes[32];
    const bool found = first && adit_hex_decode(bytes, sizeof bytes, first);
    const bool empty = json_is_array(json) && json_array_size(json) == 0;
    json_decref(json);
    *id = '\0';
    if (found)
        adit_hex_encode(id, bytes, sizeof bytes);
    return found || empty || adit_fail(err, ADIT_E_PROTOCOL, "its reply is no list of block ids");
}

bool adit_ergo_read_nonce(uint64_t *nonce, const adit_http_reply *reply, adit_error *err)
{
    json_t *json = load_success(reply, err);
    if (!json)
        return false;
    uint8_t bytes[8];
    const bool read = adit_hex_decode(bytes, sizeof bytes,
                                      string_member(json_object_get(json, "powSolutions"), "n"));
    json_decref(json);
    if (!read)
        return adit_fail(err, ADIT_E_PROTOCOL, "its header has no nonce");
    *nonce = adit_load_be(bytes, sizeof bytes);
    return true;
}

double adit_ergo_read_reward(const adit_http_reply *reply)
{
    adit_error ignored;
    json_t *json = load_success(reply, &ignored);
    const json_int_t nano = json_integer_value(json_object_get(json, "minerReward"));
    json_decref(json);
    return nano > 0 ? (double)nano / 1e9 : 0;
}
