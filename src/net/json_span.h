/* What jansson cannot do: keep a value's text byte for byte, and hold integers past 64 bits.
 *
 * The scanner follows strings and brackets and nothing else. It allocates nothing and does not
 * recurse. To read a value, find its span and load that. */
#ifndef ADIT_NET_JSON_SPAN_H
#define ADIT_NET_JSON_SPAN_H

#include <jansson.h>

#include "base/error.h"
#include "base/u256.h"

enum {
    ADIT_JSON_MAX_DEPTH = 64,
    ADIT_JSON_MAX_PARTS = 1 << 20, /* quotes and brackets, which cost far more time than the rest */
    ADIT_JSON_MAX_LOAD = 256 << 10 /* bytes; jansson's tree can be 100 times its text */
};

/* One value's text, inside the caller's buffer and not terminated. An absent value has a NULL
 * `text`. Every function here accepts one, so that look-ups can be chained. */
typedef struct adit_json_span {
    const char *text;
    size_t length;
} adit_json_span;

/* Finds the one value that `text` holds, past a byte order mark and white space. Fails with
 * ADIT_E_PROTOCOL unless its strings and brackets close, within the first two limits. */
bool adit_json_scan(adit_json_span *value, const char *text, size_t length, adit_error *err);

/* An object's first member whose name is spelled exactly so. */
adit_json_span adit_json_member(adit_json_span object, const char *name);

/* The same member without the cost of finding its end: the span runs on to the end of `object`.
 * It serves as an `object` or `array` here, so a path into megabytes reads only what it passes. */
adit_json_span adit_json_enter(adit_json_span object, const char *name);

/* Cuts such a span at the end of its value. */
adit_json_span adit_json_whole(adit_json_span entered);

/* Takes the next element off `array`, which starts as the array's span and is the walk's own from
 * then on. The element is absent at the end, and `array` is absent too if that end was no ']'. */
adit_json_span adit_json_next(adit_json_span *array);

/* Whether the value's text is exactly this: "null", say. */
bool adit_json_is(adit_json_span value, const char *text);

/* Scans `text` and gives it to jansson. An integer that does not fit 64 signed bits arrives as a
 * string of its digits. Release the result with json_decref(). Fails with ADIT_E_PROTOCOL, past
 * ADIT_JSON_MAX_LOAD too; the message quotes nothing from `text`. */
json_t *adit_json_load(const char *text, size_t length, adit_error *err);

/* Reads a bare whole number below 2^64. */
bool adit_json_u64(uint64_t *number, adit_json_span value);

/* Reads a loaded whole number from 0 to 2^256 - 1, bare or in a string. `json` may be NULL. */
bool adit_json_u256(adit_u256 *number, const json_t *json);

#endif
