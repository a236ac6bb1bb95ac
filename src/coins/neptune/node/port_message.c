#include "coins/neptune/node/port_message.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include <event2/buffer.h>

#include "os/files.h"

static const char *const methods[] = {
    [ADIT_PORT_NETWORK] = "Network",
    [ADIT_PORT_COOKIE_HINT] = "CookieHint",
    [ADIT_PORT_BLOCK_DIGEST] = "BlockDigest",
    [ADIT_PORT_HEADER] = "Header",
    [ADIT_PORT_VALIDATE_ADDRESS] = "ValidateAddress",
    [ADIT_PORT_PUZZLE] = "PowPuzzleExternalKey",
    [ADIT_PORT_FULL_PUZZLE] = "FullPowPuzzleExternalKey",
    [ADIT_PORT_NEW_TIP] = "ProvideNewTip",
};

enum {
    LEAST_BLOCK_DEADLINE =
        300 /* seconds; at a deadline the node drops the work, and so the block */
};

static bool write_token(struct evbuffer *out, const uint8_t *cookie)
{
    bool ok = true;
    for (size_t i = 0; i < ADIT_COOKIE_BYTES; i++)
        ok &= evbuffer_add_printf(out, "%s%u", i ? "," : "\"token\":{\"Cookie\":[", cookie[i]) >= 0;
    return ok && evbuffer_add_printf(out, "]},") >= 0;
}

static bool write_arguments(struct evbuffer *out, const adit_port_request *request)
{
    const adit_neptune_query *query = request->query;
    switch (request->method) {
    case ADIT_PORT_VALIDATE_ADDRESS:
        return evbuffer_add_printf(out, "\"address\":\"%s\",\"network\":%s", query->payee->address,
                                   request->network) >= 0;
    case ADIT_PORT_PUZZLE:
    case ADIT_PORT_FULL_PUZZLE:
        return evbuffer_add_printf(out, "\"guesser_fee_address\":%s", query->payee->parsed) >= 0;
    case ADIT_PORT_NEW_TIP:
        return evbuffer_add_printf(out, "\"pow\":%.*s,\"block_proposal\":",
                                   (int)query->solved->pow.length, query->solved->pow.text) >= 0 &&
               evbuffer_add(out, query->solved->block.text, query->solved->block.length) == 0;
    default:
        return (query->topic == ADIT_ASK_BLOCK_AT
                    ? evbuffer_add_printf(out, "\"block_selector\":%" PRIu64, query->height)
                    : evbuffer_add_printf(out, "\"block_selector\":\"tip\"")) >= 0;
    }
}

bool adit_port_write(struct evbuffer *output, const adit_port_request *request)
{
    const double deadline = fmax(ceil(request->query->timeout),
                                 request->method == ADIT_PORT_NEW_TIP ? LEAST_BLOCK_DEADLINE : 1);
    struct evbuffer *frame = evbuffer_new();
    if (!frame)
        return false;
    bool ok =
        evbuffer_add_printf(
            frame,
            "{\"Request\":{\"context\":{\"deadline\":{\"secs\":%.0f,\"nanos\":0},\"trace_context\":"
            "{\"trace_id\":[0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0],\"span_id\":0,"
            "\"sampling_decision\":\"Unsampled\"}},\"id\":%" PRIu64 ",\"message\":{\"%s\":{",
            deadline, request->id, methods[request->method]) >= 0 &&
        (request->method <= ADIT_PORT_COOKIE_HINT ||
         (write_token(frame, request->cookie) && write_arguments(frame, request))) &&
        evbuffer_add_printf(frame, "}}}}") >= 0;
    uint8_t length[4];
    adit_store_be(length, evbuffer_get_length(frame), sizeof length);
    ok = ok && evbuffer_prepend(frame, length, sizeof length) == 0 &&
         evbuffer_add_buffer(output, frame) == 0;
    evbuffer_free(frame);
    return ok;
}

bool adit_port_read_id(uint64_t *id, adit_json_span reply)
{
    return adit_json_u64(id, adit_json_member(reply, "request_id"));
}

/* The words of an error, without its marks and numbers. */
static void quote_words(char *words, size_t size, adit_json_span error)
{
    size_t used = 0;
    for (size_t i = 0; i < adit_min(error.length, 4096) && used + 1 < size; i++) {
        if (isalpha((unsigned char)error.text[i]))
            words[used++] = error.text[i];
        else if (used > 0 && words[used - 1] != ' ')
            words[used++] = ' ';
    }
    words[used - (used > 0 && words[used - 1] == ' ')] = '\0';
}

adit_port_result adit_port_read_result(adit_json_span *value, adit_port_method method,
                                       adit_json_span reply, adit_error *err)
{
    const adit_json_span message = adit_json_enter(reply, "message");
    const adit_json_span result = adit_json_enter(adit_json_enter(message, "Ok"), methods[method]);
    *value = adit_json_enter(result, "Ok");
    if (value->text)
        return ADIT_PORT_OK;
    char words[120];
    quote_words(words, sizeof words, adit_json_member(result.text ? result : message, "Err"));
    if (strstr(words, "InvalidCookie")) {
        adit_error_set(err, ADIT_E_PROTOCOL,
                       "the node does not take the cookie; give --node-cookie the file .cookie in "
                       "this node's data folder");
        return ADIT_PORT_BAD_COOKIE;
    }
    if (method == ADIT_PORT_COOKIE_HINT)
        adit_error_set(err, ADIT_E_PROTOCOL,
                       "the node does not tell where its cookie is (%s); give --node-cookie the "
                       "file .cookie in its data folder",
                       words);
    else if (*words)
        adit_error_set(err, ADIT_E_PROTOCOL, "the node refuses %s (%s); its log may say why",
                       methods[method], words);
    else
        adit_error_set(err, ADIT_E_PROTOCOL,
                       "cannot read its reply to %s; if the node is newer than adit, update adit",
                       methods[method]);
    return ADIT_PORT_FAILED;
}

bool adit_port_puzzle_is(adit_json_span puzzle, const adit_neptune_template *template)
{
    const adit_json_span text = adit_json_member(puzzle, "pow_mast_paths");
    adit_error ignored;
    adit_neptune_paths paths;
    json_t *json = adit_json_load(text.text, text.length, &ignored);
    const bool same = template && adit_neptune_read_paths(&paths, json, &ignored) &&
                      memcmp(&paths, &template->stamp.paths, sizeof paths) == 0;
    json_decref(json);
    return same;
}

const adit_neptune_template *adit_port_read_template(adit_json_span both, adit_error *err)
{
    const adit_json_span block = adit_json_next(&both), puzzle = adit_json_next(&both);
    return adit_neptune_template_read(block, puzzle, &adit_neptune_port_form, err);
}

bool adit_port_read_hint(char *path, size_t size, adit_json_span hint, adit_error *err)
{
    const adit_json_span text =
        adit_json_member(adit_json_enter(hint, "data_directory"), "data_dir");
    json_t *json = adit_json_load(text.text, text.length, err);
    const char *folder = json_string_value(json);
    const bool ok = folder && strlen(folder) == json_string_length(json) &&
                    (size_t)snprintf(path, size, "%s/.cookie", folder) < size;
    json_decref(json);
    return ok || adit_fail(err, ADIT_E_PROTOCOL,
                           "cannot read where the node keeps its cookie; give --node-cookie the "
                           "file .cookie in its data folder");
}

bool adit_port_read_cookie(uint8_t cookie[ADIT_COOKIE_BYTES], const char *path, uint16_t port,
                           adit_error *err)
{
    if (adit_port_is_a_strangers(port, path))
        return adit_fail(err, ADIT_E_SYSTEM,
                         "another user than the owner of the cookie, %.400s, listens on this port, "
                         "so adit does not send it; give -o the node's own --rpc-port",
                         path);
    size_t length = 0;
    const bool read = adit_file_read(cookie, ADIT_COOKIE_BYTES, &length, path);
    const int cause = read ? EFBIG : errno;
    if (read && length == ADIT_COOKIE_BYTES)
        return true;
    char owner[64];
    if (cause == EACCES)
        return adit_fail(
            err, ADIT_E_SYSTEM,
            "only the user %s can read the node's cookie, %.400s; run adit as that user, or run "
            "`adit relay` as that user and mine with -o http://127.0.0.1:9790",
            adit_file_owner(owner, sizeof owner, path), path);
    return adit_fail(
        err, ADIT_E_SYSTEM,
        "cannot read the node's cookie, %.400s: %s; give --node-cookie the file .cookie in the "
        "node's data folder",
        path, cause == EFBIG || cause == EINVAL ? "it is not a file of 32 bytes" : strerror(cause));
}
