#include "coins/neptune/node/template.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const double units_per_coin = 4e30;
static const uint64_t transaction_life_ms = UINT64_C(3) * 24 * 3600 * 1000;

static json_t *load(adit_json_span value, const char *name, adit_error *err)
{
    json_t *json = adit_json_load(value.text, value.length, err);
    if (!json)
        adit_error_set(err, err->code, "\"%s\": %s", name,
                       value.text ? err->message : "it is missing");
    return json;
}

static bool is_usual_member(const char *name)
{
    static const char *const usual[] = {"digest",         "id",
                                        "prev_block",     "threshold",
                                        "pow_mast_paths", "total_guesser_reward",
                                        "version",        "lustration_status"};
    for (size_t i = 0; i < ADIT_COUNT(usual); i++)
        if (strcmp(name, usual[i]) == 0)
            return true;
    return false;
}

static void list_unknown_members(adit_neptune_template *template, json_t *metadata)
{
    for (void *at = json_object_iter(metadata); at; at = json_object_iter_next(metadata, at)) {
        const char *name = json_object_iter_key(at);
        const size_t used = strlen(template->unknown);
        if (!is_usual_member(name))
            snprintf(template->unknown + used, sizeof template->unknown - used, "%s\"%.40s\"",
                     used ? ", " : "", name);
    }
}

static bool read_members(adit_neptune_template *template, const json_t *header,
                         const json_t *metadata, adit_error *err)
{
    if (!adit_json_u256(&template->reward, json_object_get(metadata, "total_guesser_reward")))
        template->reward = (adit_u256){0};
    return adit_neptune_read_header(&template->header, header, template->form, err) &&
           adit_neptune_read_pow(&template->pow, json_object_get(header, "pow"), template->form,
                                 err) &&
           adit_neptune_read_paths(&template->stamp.paths,
                                   json_object_get(metadata, "pow_mast_paths"), err) &&
           (template->form == &adit_neptune_port_form ||
            adit_neptune_read_digest(&template->digest, json_object_get(metadata, "digest"),
                                     "digest", err)) &&
           adit_neptune_read_digest(&template->parent, json_object_get(metadata, "prev_block"),
                                    "prev_block", err) &&
           adit_neptune_read_digest(&template->stamp.threshold,
                                    json_object_get(metadata, "threshold"), "threshold", err);
}

/* The node's own port gives no digest to hold ours against. */
static bool check_digest(const adit_neptune_template *template, adit_error *err)
{
    const adit_digest hash = adit_neptune_block_hash(&template->pow, &template->stamp.paths);
    char theirs[ADIT_DIGEST_HEX_SIZE], ours[ADIT_DIGEST_HEX_SIZE];
    return template->form == &adit_neptune_port_form || adit_digest_equal(hash, template->digest) ||
           adit_fail(
               err, ADIT_E_WRONG,
               "the template's digest is %.16s..., but adit computes %.16s..., so it is not mined; "
               "if this lasts, a fork has probably changed the block hash: update adit",
               adit_digest_to_hex(theirs, template->digest), adit_digest_to_hex(ours, hash));
}

/* Reads up to four words of an announcement, in either form. Returns how many, or -1. */
static int read_announcement(uint64_t words[4], adit_json_span announcement)
{
    int count = 0;
    if (*announcement.text == '"') {
        if (announcement.length < 4 || (announcement.length - 4) % 16 != 0 ||
            memcmp(announcement.text, "\"0x", 3) != 0)
            return -1;
        for (; count < 4 && (size_t)count < (announcement.length - 4) / 16; count++) {
            char word[18] = "0x";
            adit_u256 number;
            memcpy(word + 2, announcement.text + 3 + 16 * count, 16);
            if (!adit_u256_parse(&number, word, sizeof word))
                return -1;
            words[count] = (uint64_t)number.limb[1] << 32 | number.limb[0];
        }
        return count;
    }
    adit_json_span message = adit_json_enter(announcement, "message");
    for (adit_json_span word; count < 4 && (word = adit_json_next(&message)).text; count++)
        if (!adit_json_u64(&words[count], word))
            return -1;
    return message.text ? count : -1;
}

static void read_transaction(adit_neptune_template *template, adit_json_span body)
{
    const adit_json_span transaction = adit_json_enter(body, template->form->transaction);
    uint64_t stamp = 0, words[4];
    if (!adit_json_u64(&stamp, adit_json_member(transaction, "timestamp")) || stamp > INT64_MAX)
        return;
    uint64_t latest = stamp + transaction_life_ms;
    adit_json_span list = adit_json_enter(transaction, "announcements");
    for (adit_json_span announcement; (announcement = adit_json_next(&list)).text;) {
        const int count = read_announcement(words, announcement);
        if (count < 0)
            return;
        if (count == 3 && words[0] == ADIT_NEPTUNE_RETIREMENT_0 &&
            words[1] == ADIT_NEPTUNE_RETIREMENT_1)
            latest = adit_min(latest, words[2]);
    }
    if (!list.text)
        return;
    template->transaction_ms = stamp;
    template->latest_ms = latest;
}

static bool fill(adit_neptune_template *template, adit_json_span raw_metadata, adit_error *err)
{
    const adit_json_span block = {template->block, template->length};
    const adit_json_span kernel = adit_json_enter(block, "kernel");
    template->header_text = adit_json_member(kernel, "header");
    json_t *header = load(template->header_text, "block.kernel.header", err);
    json_t *metadata = header ? load(raw_metadata, "metadata", err) : NULL;
    bool ok = metadata && read_members(template, header, metadata, err);
    if (!ok)
        adit_error_set(err, err->code,
                       "cannot read the template: %s; if the node is newer than adit, update adit",
                       err->message);
    ok = ok && check_digest(template, err);
    if (ok) {
        template->pow.word[ADIT_NEPTUNE_VERSION_WORD] = template->header.version;
        template->digest = adit_neptune_block_hash(&template->pow, &template->stamp.paths);
        template->is_summary =
            template->length <= ADIT_JSON_MAX_LOAD &&adit_json_enter(block, "proposal").text;
        list_unknown_members(template, metadata);
        read_transaction(template, adit_json_enter(kernel, "body"));
    }
    json_decref(header);
    json_decref(metadata);
    return ok;
}

const adit_neptune_template *adit_neptune_template_read(adit_json_span block,
                                                        adit_json_span metadata,
                                                        const adit_neptune_form *form,
                                                        adit_error *err)
{
    if (!block.text || memchr(block.text, '\0', block.length)) {
        adit_error_set(err, ADIT_E_PROTOCOL,
                       "cannot read the template: it has no block; if the node is newer than "
                       "adit, update adit");
        return NULL;
    }
    adit_neptune_template *template = adit_alloc(sizeof *template + block.length, err);
    if (!template)
        return NULL;
    atomic_init(&template->holders, 1);
    template->form = form;
    template->length = block.length;
    memcpy(template->block, block.text, block.length);
    if (fill(template, metadata, err))
        return template;
    free(template);
    return NULL;
}

const adit_neptune_template *adit_neptune_template_hold(const adit_neptune_template *template)
{
    if (template)
        atomic_fetch_add(&((adit_neptune_template *)template)->holders, 1);
    return template;
}

void adit_neptune_template_release(const adit_neptune_template *template)
{
    adit_neptune_template *own = (adit_neptune_template *)template;
    if (own && atomic_fetch_sub(&own->holders, 1) == 1)
        free(own);
}

void adit_neptune_template_set(const adit_neptune_template **place,
                               const adit_neptune_template *template)
{
    adit_neptune_template_hold(template);
    adit_neptune_template_release(*place);
    *place = template;
}

double adit_neptune_template_reward(const adit_neptune_template *template)
{
    return adit_u256_to_double(template->reward) / units_per_coin;
}
