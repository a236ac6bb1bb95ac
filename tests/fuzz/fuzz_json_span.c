/* The scanner, held to jansson: both must find the same members in whatever jansson accepts. */
#include "fuzz.h"
#include "net/json_span.h"

static void check_part(adit_json_span part, const json_t *expected)
{
    json_t *found = json_loadb(part.text, part.length, JSON_DECODE_ANY, NULL);
    assert(json_equal(found, expected));
    json_decref(found);
}

static void check_member(adit_json_span root, json_t *json)
{
    const adit_json_span member = adit_json_member(root, "a");
    if (member.text)
        check_part(member, json_object_get(json, "a"));
    else /* the scanner does not undo escapes in names */
        assert(!json_object_get(json, "a") || memchr(root.text, '\\', root.length));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *text = (const char *)data;
    adit_error err;
    adit_json_span root;
    const bool scanned = adit_json_scan(&root, text, size, &err);
    adit_json_member(adit_json_member((adit_json_span){text, size}, "a"), "a");
    json_t *ours = adit_json_load(text, size, &err);
    json_t *theirs = size && size <= ADIT_JSON_MAX_LOAD && !memchr(text, '\0', size)
                         ? json_loadb(text, size, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, NULL)
                         : NULL;
    if (theirs && scanned) {
        assert(json_equal(ours, theirs));
        check_member(root, theirs);
    } else if (theirs) {
        assert(strstr(err.message, "nested"));
    }
    json_decref(ours);
    json_decref(theirs);
    return 0;
}
