#include "source/stratum/message.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/hex.h"
#include "base/text.h"
#include "net/json_span.h"

enum {
    SHORTEST_SECRET = 4, /* the customary password, "x", is none */
    TELLING_START = 8,   /* of a login */
    CODE_STALE = 21,
    CODE_LOW_DIFFICULTY = 23
};

static bool is_absent(const json_t *value)
{
    return !value || json_is_null(value);
}

const char *adit_stratum_string(const json_t *value)
{
    const char *text = json_string_value(value);
    return text && strlen(text) == json_string_length(value) ? text : NULL;
}

/* Pools write numbers bare or in strings. NAN if it is neither. */
static double read_number(const json_t *value)
{
    if (json_is_number(value))
        return json_number_value(value);
    const char *text = adit_stratum_string(value);
    if (!text || !*text || text[strspn(text, "0123456789.eE+-")])
        return NAN;
    char *end = NULL;
    const double number = strtod(text, &end);
    return *end || !isfinite(number) ? NAN : number;
}

bool adit_stratum_whole(uint64_t *whole, const json_t *value, uint64_t most)
{
    const double number = read_number(value);
    if (!(number >= 0 && number <= (double)most && number == floor(number)))
        return false;
    *whole = (uint64_t)number;
    return true;
}

static bool read_id(char id[ADIT_STRATUM_ID_SIZE], const json_t *value)
{
    if (!json_is_string(value) && !json_is_integer(value))
        return false;
    const size_t length = json_dumpb(value, id, ADIT_STRATUM_ID_SIZE, JSON_ENCODE_ANY);
    const bool fits = length > 0 && length < ADIT_STRATUM_ID_SIZE;
    id[fits ? length : 0] = '\0';
    return fits;
}

/* How much of `text` begins as `login` does, in any case, if that is enough to tell whose it is. */
static size_t login_at(const char *text, const char *login)
{
    const size_t account = strcspn(login, ".");
    size_t same = 0;
    while (login[same] && tolower((unsigned char)text[same]) == tolower((unsigned char)login[same]))
        same++;
    const bool telling =
        same >= TELLING_START || (same >= SHORTEST_SECRET && same >= account) || !login[same];
    return telling && (same >= SHORTEST_SECRET || !isalnum((unsigned char)text[same])) ? same : 0;
}

/* The length of the secret that `text` begins with, or 0. A pool may echo a login cut short, or
 * without its worker's name, or without a prefix like "solo:". */
static size_t secret_at(const char *text, const adit_endpoint *endpoint)
{
    const char *password = endpoint->password ? endpoint->password : "";
    const char *login = endpoint->login ? endpoint->login : "", *colon = strchr(login, ':');
    const size_t length = strlen(password);
    return (size_t)adit_max(
        length >= SHORTEST_SECRET && strncmp(text, password, length) == 0 ? length : 0,
        adit_max(login_at(text, login), colon ? login_at(text, colon + 1) : 0));
}

static void read_text(char text[ADIT_STRATUM_TEXT_SIZE], const char *from,
                      const adit_endpoint *endpoint)
{
    char copy[2 * ADIT_STRATUM_TEXT_SIZE];
    size_t used = 0;
    while (from && *from && used + 1 < sizeof copy) {
        const size_t secret = secret_at(from, endpoint);
        const bool hide = secret >= SHORTEST_SECRET ||
                          (secret > 0 && (used == 0 || !isalnum((unsigned char)copy[used - 1])));
        copy[used++] = *(hide ? "*" : from);
        from += hide ? secret : 1;
    }
    copy[used] = '\0';
    adit_text_clean(text, ADIT_STRATUM_TEXT_SIZE, copy);
}

/* Hex digits, with or without "0x" and leading zeros. */
static bool read_target(adit_u256 *target, const json_t *value)
{
    const char *hex = adit_stratum_string(value);
    char text[2 + 64 + 2];
    snprintf(text, sizeof text, "0x%s", !hex ? "" : strncmp(hex, "0x", 2) == 0 ? hex + 2 : hex);
    return strlen(text) <= 2 + 64 && adit_u256_parse(target, text, strlen(text)) &&
           adit_u256_bits(*target) > 0;
}

static bool read_prefix(adit_stratum_prefix *prefix, const json_t *digits, const json_t *size)
{
    const char *hex = json_is_null(digits) && size ? "" : adit_stratum_string(digits);
    const size_t fixed = hex ? strlen(hex) / 2 : 0;
    uint8_t nonce[8] = {0};
    if (!hex || fixed >= sizeof nonce || !adit_hex_decode(nonce, fixed, hex))
        return false;
    const unsigned free_bytes = (unsigned)(sizeof nonce - fixed);
    if (!is_absent(size) && read_number(size) != free_bytes)
        return false;
    *prefix = (adit_stratum_prefix){adit_load_be(nonce, sizeof nonce), free_bytes};
    return true;
}

static bool mentions(const char *text, const char *phrase)
{
    for (; *text; text++) {
        if (strncasecmp(text, phrase, strlen(phrase)) == 0)
            return true;
    }
    return false;
}

/* Pools disagree about the codes more than about the words. */
static adit_stratum_outcome classify(const char *text, double code)
{
    static const struct {
        const char *phrase;
        adit_stratum_outcome outcome;
    } phrases[] = {
        {"low diff", ADIT_STRATUM_TOO_EASY},      {"low-diff", ADIT_STRATUM_TOO_EASY},
        {"lowdiff", ADIT_STRATUM_TOO_EASY},       {"difficulty too low", ADIT_STRATUM_TOO_EASY},
        {"above target", ADIT_STRATUM_TOO_EASY},  {"high-hash", ADIT_STRATUM_TOO_EASY},
        {"duplicate", ADIT_STRATUM_REFUSED},      {"unauthori", ADIT_STRATUM_REFUSED},
        {"stale", ADIT_STRATUM_TOO_LATE},         {"job not found", ADIT_STRATUM_TOO_LATE},
        {"unknown job", ADIT_STRATUM_TOO_LATE},   {"job expired", ADIT_STRATUM_TOO_LATE},
        {"block expired", ADIT_STRATUM_TOO_LATE}, {"outdated", ADIT_STRATUM_TOO_LATE},
    };
    for (size_t i = 0; i < ADIT_COUNT(phrases); i++) {
        if (mentions(text, phrases[i].phrase))
            return phrases[i].outcome;
    }
    if (code == CODE_STALE)
        return ADIT_STRATUM_TOO_LATE;
    return code == CODE_LOW_DIFFICULTY ? ADIT_STRATUM_TOO_EASY : ADIT_STRATUM_REFUSED;
}

/* {"code", "message"}, [code, text], [text, code], a bare text or a bare code. */
static void read_refusal(adit_stratum_message *message, const json_t *error,
                         const adit_endpoint *endpoint)
{
    const json_t *const parts[] = {error, json_object_get(error, "code"),
                                   json_object_get(error, "message"), json_array_get(error, 0),
                                   json_array_get(error, 1)};
    double code = NAN;
    const char *text = NULL;
    for (size_t i = 0; i < ADIT_COUNT(parts); i++) {
        const double number = read_number(parts[i]);
        if (isnan(code))
            code = number;
        if (!text && isnan(number))
            text = json_string_value(parts[i]);
    }
    message->outcome = classify(text ? text : "", code);
    if (text && *text)
        read_text(message->text, text, endpoint);
    else if (isnan(code))
        snprintf(message->text, sizeof message->text, "no reason given");
    else
        snprintf(message->text, sizeof message->text, "error %g", code);
}

static bool read_reply(adit_stratum_message *message, const json_t *root,
                       const adit_endpoint *endpoint, adit_error *err)
{
    const json_t *result = json_object_get(root, "result");
    const json_t *error = json_object_get(root, "error");
    if (!result && !error)
        return adit_fail(err, ADIT_E_PROTOCOL, "it is neither a request nor a reply");
    message->kind = ADIT_STRATUM_REPLY;
    adit_stratum_whole(&message->request, json_object_get(root, "id"), UINT64_C(1) << 53);
    const bool no_error = is_absent(error) || json_is_false(error);
    if (no_error)
        read_prefix(&message->prefix, json_array_get(result, 1), json_array_get(result, 2));
    if (no_error && json_is_array(result))
        message->outcome = ADIT_STRATUM_REFUSED; /* answers a subscription, and accepts nothing */
    else if (!no_error || !json_is_true(result))
        read_refusal(message, no_error ? json_object_get(root, "reject-reason") : error, endpoint);
    return true;
}

static bool read_job(adit_stratum_job *job, const json_t *params, const adit_pool_messages *coin,
                     adit_error *err)
{
    if (!read_id(job->id, json_array_get(params, 0)))
        return adit_fail(err, ADIT_E_PROTOCOL, "its id is missing, or over %d bytes long",
                         ADIT_STRATUM_ID_SIZE - 3);
    return coin->read_job(job, params, err);
}

static bool read_reconnect(adit_stratum_message *message, const json_t *params, adit_error *err)
{
    const json_t *host = json_array_get(params, 0), *port = json_array_get(params, 1);
    const char *name = is_absent(host) ? "" : adit_stratum_string(host);
    const bool same_port = is_absent(port) || (json_is_string(port) && !json_string_length(port));
    uint64_t number = 0;
    if (!name || strlen(name) >= sizeof message->reconnect.host ||
        !(same_port || adit_stratum_whole(&number, port, UINT16_MAX)))
        return adit_fail(err, ADIT_E_PROTOCOL, "it asks to reconnect to no valid host and port");
    memcpy(message->reconnect.host, name, strlen(name) + 1);
    message->reconnect.port = (uint16_t)number;
    message->reconnect.wait = fmax(read_number(json_array_get(params, 2)), 0);
    return true;
}

static adit_stratum_kind kind_of(const char *method)
{
    static const char *const methods[] = {
        [ADIT_STRATUM_JOB] = "mining.notify",
        [ADIT_STRATUM_DIFFICULTY] = "mining.set_difficulty",
        [ADIT_STRATUM_TARGET] = "mining.set_target",
        [ADIT_STRATUM_PREFIX] = "mining.set_extranonce",
        [ADIT_STRATUM_RECONNECT] = "client.reconnect",
        [ADIT_STRATUM_NOTICE] = "client.show_message",
        [ADIT_STRATUM_PING] = "mining.ping",
        [ADIT_STRATUM_GET_VERSION] = "client.get_version",
    };
    for (size_t kind = 0; kind < ADIT_COUNT(methods); kind++) {
        if (methods[kind] && strcmp(method, methods[kind]) == 0)
            return (adit_stratum_kind)kind;
    }
    return ADIT_STRATUM_UNKNOWN;
}

static bool read_message(adit_stratum_message *message, const json_t *root,
                         const adit_endpoint *endpoint, adit_error *err)
{
    const char *method = adit_stratum_string(json_object_get(root, "method"));
    if (!method || !*method)
        return read_reply(message, root, endpoint, err);
    const json_t *params = json_object_get(root, "params"), *first = json_array_get(params, 0);
    message->kind = kind_of(method);
    switch (message->kind) {
    case ADIT_STRATUM_JOB:
        return read_job(&message->job, params, endpoint->protocols->pool, err);
    case ADIT_STRATUM_DIFFICULTY:
        message->difficulty = read_number(first);
        return message->difficulty > 0 ||
               adit_fail(err, ADIT_E_PROTOCOL, "its difficulty is not a number above zero");
    case ADIT_STRATUM_TARGET:
        return read_target(&message->target, first) ||
               adit_fail(err, ADIT_E_PROTOCOL, "its target is not 1 to 64 hex digits above zero");
    case ADIT_STRATUM_PREFIX:
        return read_prefix(&message->prefix, first, json_array_get(params, 1)) ||
               adit_fail(err, ADIT_E_PROTOCOL, "its nonce prefix and size do not make 8 bytes");
    case ADIT_STRATUM_RECONNECT:
        return read_reconnect(message, params, err);
    case ADIT_STRATUM_NOTICE:
        read_text(message->text, json_string_value(first), endpoint);
        return true;
    case ADIT_STRATUM_PING:
    case ADIT_STRATUM_GET_VERSION:
        if (!read_id(message->id, json_object_get(root, "id")))
            snprintf(message->id, sizeof message->id, "null");
        return true;
    default:
        return true;
    }
}

bool adit_stratum_parse(adit_stratum_message *message, const char *line, size_t length,
                        const adit_endpoint *endpoint, adit_error *err)
{
    *message = (adit_stratum_message){.kind = ADIT_STRATUM_JUNK};
    json_t *root = adit_json_load(line, length, err);
    const bool usable = root && read_message(message, root, endpoint, err);
    json_decref(root);
    return usable;
}
