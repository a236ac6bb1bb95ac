#include "cli/settings/config.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/settings/card_values.h"
#include "cli/settings/config_syntax.h"
#include "cli/settings/suggest.h"
#include "os/paths.h"
#include "os/textfile.h"

typedef struct reader {
    adit_values *values;
    const char *file;
    adit_config_cursor cursor; /* just after the key being read */
} reader;

/* A value as the command line would have it. One byte too many is kept, to be refused as such. */
typedef struct spelling {
    char text[ADIT_MAX_VALUE + 2];
} spelling;

static bool refuse(const reader *r, const char *problem, adit_error *err)
{
    return adit_fail(err, ADIT_E_INPUT, "%s, line %u: %s", r->file, r->cursor.line, problem);
}

static bool refuse_key(const reader *r, const char *key, adit_error *err)
{
    const adit_word shown = adit_word_shown(key);
    const adit_option_id id = adit_option_named(key, strlen(key));
    const char *advice = adit_explain_foreign(key), *nearest = adit_suggest_key(key);
    if (id != ADIT_OPTIONS && !adit_option_is_key(id))
        adit_error_set(err, ADIT_E_INPUT, "\"%s\" cannot be set in a file; remove it", key);
    else if (advice && !(nearest && strcmp(nearest, "pools") == 0))
        adit_error_set(err, ADIT_E_INPUT,
                       "\"%s\" is another miner's key: %s (keys are the long flags without --)",
                       shown.text, adit_with_coins(advice).text);
    else if (nearest)
        adit_error_set(err, ADIT_E_INPUT, "unknown key \"%s\"; did you mean \"%s\"?", shown.text,
                       nearest);
    else
        adit_error_set(err, ADIT_E_INPUT,
                       "unknown key \"%s\"; the keys are the long flags of `adit mine --help`",
                       shown.text);
    return refuse(r, err->message, err);
}

/* Appends one JSON value, if it is of a kind that the option takes. */
static bool spell_scalar(spelling *to, adit_option_type type, const json_t *json)
{
    const size_t used = strlen(to->text), room = sizeof to->text - used;
    const bool numeric = type == ADIT_TYPE_WHOLE || type == ADIT_TYPE_NUMBER;
    if (json_is_string(json))
        snprintf(to->text + used, room, "%s", json_string_value(json));
    else if (json_is_boolean(json) && type == ADIT_TYPE_SWITCH)
        snprintf(to->text + used, room, "%s", json_is_true(json) ? "true" : "false");
    else if (json_is_integer(json) && type != ADIT_TYPE_SWITCH)
        snprintf(to->text + used, room, "%lld", json_integer_value(json));
    else if (json_is_real(json) && numeric)
        snprintf(to->text + used, room, "%.15g", json_real_value(json));
    else
        return false;
    return true;
}

static void append(spelling *to, const char *text)
{
    const size_t used = strlen(to->text);
    snprintf(to->text + used, sizeof to->text - used, "%s", text);
}

static bool spell_entry(spelling *to, adit_option_type type, const json_t *json)
{
    if (json_is_null(json))
        append(to, "-");
    return json_is_null(json) || spell_scalar(to, type, json);
}

/* A list in the order of the devices, or an object whose keys are PCI addresses. */
static bool spell_cards(spelling *to, reader *r, adit_option_id id, json_t *json)
{
    const adit_option_type type = adit_option_at(id)->type;
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(json); i++) {
        append(to, i ? adit_card_separator(id) : "");
        ok = spell_entry(to, type, json_array_get(json, i));
    }
    const char *key;
    const json_t *entry;
    json_object_foreach(json, key, entry)
    {
        adit_config_advance(&r->cursor, ":");
        append(to, *to->text ? adit_card_separator(id) : "");
        append(to, key);
        append(to, "=");
        ok = ok && spell_entry(to, type, entry);
    }
    return ok;
}

static bool spell(spelling *to, adit_option_type type, const json_t *json)
{
    if (!json_is_array(json) || type != ADIT_TYPE_LIST)
        return spell_scalar(to, type, json);
    for (size_t i = 0; i < json_array_size(json); i++) {
        append(to, i ? "," : "");
        if (!spell_scalar(to, type, json_array_get(json, i)))
            return false;
    }
    return true;
}

/* A service starts in another folder than its owner's shell, so paths go by the file's. */
static bool anchor_path(const reader *r, adit_value *value, adit_option_id id, adit_error *err)
{
    const bool is_login_file = id == ADIT_OPT_USER && value->text[0] == '@';
    const char *path = value->text + is_login_file;
    const size_t folder = adit_path_folder_length(r->file);
    if ((adit_option_at(id)->type != ADIT_TYPE_PATH && !is_login_file) ||
        adit_path_is_absolute(path) || folder == 0 ||
        (id == ADIT_OPT_STATE && strcmp(path, "off") == 0))
        return true;
    spelling anchored;
    snprintf(anchored.text, sizeof anchored.text, "%s%.*s%s", is_login_file ? "@" : "", (int)folder,
             r->file, path);
    return adit_value_set(value, id, anchored.text, err);
}

/* Reads one member into `row`: the top level's values, or a pool's. */
static bool read_member(reader *r, adit_value *row, const char *key, json_t *json, adit_error *err)
{
    if (strcmp(key, "comment") == 0)
        return json_is_string(json) || json_is_null(json) ||
               refuse(r, "\"comment\" takes text, in double quotes", err);
    const adit_option_id id = adit_option_named(key, strlen(key));
    if (id == ADIT_OPTIONS || !adit_option_is_key(id) || strcmp(key, adit_option_at(id)->name) != 0)
        return refuse_key(r, key, err);

    adit_value *value = &row[id];
    *value = (adit_value){.file = r->file, .line = r->cursor.line};
    if (row != r->values->of && !adit_option_is_per_pool(id))
        return adit_value_fail(err, value, id, "is for the whole rig; move it out of \"pools\"");
    if (json_is_null(json))
        return true;
    spelling given = {""};
    const adit_option_type type = adit_option_at(id)->type;
    const bool by_card =
        adit_option_is_per_card(id) && (json_is_array(json) || json_is_object(json));
    if (!(by_card ? spell_cards(&given, r, id, json) : spell(&given, type, json)))
        return adit_value_refuse(value, id, err);
    return adit_value_set(value, id, given.text, err) && anchor_path(r, value, id, err);
}

static bool read_pool(reader *r, json_t *pool, adit_error *err)
{
    if (!json_is_object(pool))
        return refuse(r, "each of the \"pools\" must be an object: {\"url\": \"...\"}", err);
    adit_config_advance(&r->cursor, "{");
    if (r->values->pool_count == ADIT_MAX_ENDPOINTS)
        return adit_fail(err, ADIT_E_INPUT,
                         "%s, line %u: there are more than the limit of %d pools", r->file,
                         r->cursor.line, ADIT_MAX_ENDPOINTS);

    const reader start = *r;
    adit_value *row = r->values->pools[r->values->pool_count++];
    const char *key;
    json_t *json;
    json_object_foreach(pool, key, json)
    {
        adit_config_advance(&r->cursor, ":");
        if (!read_member(r, row, key, json, err))
            return false;
    }
    return row[ADIT_OPT_URL].text || refuse(&start, "this pool has no \"url\"", err);
}

static bool read_pools(reader *r, const json_t *pools, adit_error *err)
{
    if (!json_is_array(pools) && !json_is_null(pools))
        return refuse(r, "\"pools\" takes a list of objects: [{\"url\": \"...\"}]", err);
    for (size_t i = 0; i < json_array_size(pools); i++)
        if (!read_pool(r, json_array_get(pools, i), err))
            return false;
    return true;
}

/* A "url" at the top level is short for a list of one pool. */
static bool promote_url(adit_values *values, adit_error *err)
{
    adit_value *url = &values->of[ADIT_OPT_URL];
    if (!url->text)
        return true;
    if (values->pool_count > 0)
        return adit_value_fail(err, url, ADIT_OPT_URL,
                               "cannot stand beside \"pools\"; move it into that list");
    values->pools[values->pool_count++][ADIT_OPT_URL] = *url;
    *url = (adit_value){0};
    return true;
}

static bool read_root(reader *r, json_t *root, adit_error *err)
{
    const char *key;
    json_t *json;
    json_object_foreach(root, key, json)
    {
        adit_config_advance(&r->cursor, ":");
        if (!(strcmp(key, "pools") == 0 ? read_pools(r, json, err)
                                        : read_member(r, r->values->of, key, json, err)))
            return false;
    }
    return promote_url(r->values, err);
}

bool adit_config_parse(adit_values *values, const char *text, const char *path, adit_error *err)
{
    reader r = {.values = values, .file = adit_textfile_name(path), .cursor = {text, 1}};
    json_t *root = adit_config_load(text, r.file, err);
    const bool ok = root && read_root(&r, root, err);
    json_decref(root);
    return ok;
}

bool adit_config_read(adit_values *values, const char *path, adit_error *err)
{
    char *text = adit_textfile_read(path, ADIT_CONFIG_MAX_SIZE, err);
    const bool ok = text && adit_config_parse(values, text, path, err);
    free(text);
    return ok;
}
