#include "net/json_span.h"

#include <stdlib.h>
#include <string.h>

static const adit_json_span absent = {NULL, 0};

typedef struct cursor {
    const char *at, *end;
    size_t parts; /* passed so far */
} cursor;

static bool is_space(char c)
{
    return c == ' ' || c == '\t' || c == '\n' || c == '\r';
}

static bool is_mark(char c)
{
    return c == '{' || c == '}' || c == '[' || c == ']' || c == ',' || c == ':';
}

/* Whether any of the word's eight bytes is `byte`. */
static bool has_byte(uint64_t word, unsigned char byte)
{
    const uint64_t ones = UINT64_MAX / 255, other = word ^ ones * byte;
    return ((other - ones) & ~other & ones << 7) != 0;
}

static uint64_t word_at(const char *at)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

/* The end of the string that opens at `c`, or NULL if it never closes. */
static const char *string_end(cursor *c)
{
    for (const char *at = c->at + 1; (at = memchr(at, '"', (size_t)(c->end - at))); at++) {
        const char *escapes = at;
        while (escapes[-1] == '\\') /* stops at the opening quote at the latest */
            escapes--;
        c->parts += 1 + (size_t)(at - escapes);
        if (c->parts > ADIT_JSON_MAX_PARTS)
            return NULL;
        if ((at - escapes) % 2 == 0)
            return at + 1;
    }
    return NULL;
}

/* Takes a string, a mark or a bare word. Absent at the end, and at a string that never closes. */
static adit_json_span next_token(cursor *c)
{
    while (c->at != c->end && is_space(*c->at))
        c->at++;
    if (c->at == c->end)
        return absent;
    const char *start = c->at, *stop = start + 1;
    if (*start == '"')
        stop = string_end(c);
    else if (!is_mark(*start))
        while (stop < c->end && !is_space(*stop) && !is_mark(*stop) && *stop != '"')
            stop++;
    if (!stop)
        return absent;
    c->at = stop;
    return (adit_json_span){start, (size_t)(stop - start)};
}

static bool take_mark(cursor *c, char mark)
{
    const adit_json_span token = next_token(c);
    return token.text && *token.text == mark;
}

/* Skips to the next quote or bracket. Nearly all of a large text passes through here. */
static void skip_filling(cursor *c)
{
    static const bool stops[256] = {
        ['"'] = true, ['['] = true, [']'] = true, ['{'] = true, ['}'] = true};
    const char *at = c->at;
    for (; c->end - at >= 8; at += 8) {
        const uint64_t word = word_at(at), folded = word | UINT64_MAX / 255 * ('{' - '[');
        if (has_byte(word, '"') || has_byte(folded, '{') || has_byte(folded, '}'))
            break;
    }
    while (at < c->end && !stops[(unsigned char)*at])
        at++;
    c->at = at;
}

/* Takes a whole value. If it is absent, `depth` is the number of brackets that were open. */
static adit_json_span next_value(cursor *c, size_t *depth)
{
    char closers[ADIT_JSON_MAX_DEPTH];
    const char *start = NULL;
    *depth = 0;
    do {
        if (*depth > 0)
            skip_filling(c);
        const adit_json_span token = next_token(c);
        if (!token.text || ++c->parts > ADIT_JSON_MAX_PARTS)
            return absent;
        start = start ? start : token.text;
        const char first = *token.text;
        if (first == '{' || first == '[') {
            if (++*depth > ADIT_JSON_MAX_DEPTH)
                return absent;
            closers[*depth - 1] = first == '{' ? '}' : ']';
        } else if (*depth == 0 && is_mark(first)) {
            return absent;
        } else if (first == '}' || first == ']') {
            if (closers[--*depth] != first)
                return absent;
        }
    } while (*depth > 0);
    return (adit_json_span){start, (size_t)(c->at - start)};
}

static adit_json_span take_value(cursor *c)
{
    size_t depth = 0;
    return next_value(c, &depth);
}

static cursor cursor_of(adit_json_span span)
{
    return (cursor){span.text, span.text ? span.text + span.length : NULL, 0};
}

static adit_json_span rest_of(cursor c)
{
    while (c.at != c.end && is_space(*c.at))
        c.at++;
    return c.at == c.end ? absent : (adit_json_span){c.at, (size_t)(c.end - c.at)};
}

static size_t line_of(const char *text, const char *at)
{
    size_t line = 1;
    for (; text < at; text++)
        line += *text == '\n';
    return line;
}

bool adit_json_scan(adit_json_span *value, const char *text, size_t length, adit_error *err)
{
    *value = absent;
    if (!text || length == 0)
        return adit_fail(err, ADIT_E_PROTOCOL, "it is empty, where JSON was expected");
    cursor c = {text, text + length, 0};
    if (length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0)
        c.at += 3;
    size_t depth = 0;
    const adit_json_span found = next_value(&c, &depth);
    if (depth > ADIT_JSON_MAX_DEPTH)
        return adit_fail(err, ADIT_E_PROTOCOL, "its JSON is nested more than %d deep",
                         ADIT_JSON_MAX_DEPTH);
    if (c.parts > ADIT_JSON_MAX_PARTS)
        return adit_fail(err, ADIT_E_PROTOCOL, "its JSON has more than %d quotes and brackets",
                         ADIT_JSON_MAX_PARTS);
    if (!found.text || next_token(&c).text || c.at != c.end)
        return adit_fail(err, ADIT_E_PROTOCOL, "it is not JSON, or is cut short (line %zu)",
                         line_of(text, c.at));
    *value = found;
    return true;
}

adit_json_span adit_json_enter(adit_json_span object, const char *name)
{
    cursor c = cursor_of(object);
    if (!take_mark(&c, '{'))
        return absent;
    const size_t length = strlen(name);
    do {
        const adit_json_span key = next_token(&c);
        if (!key.text || *key.text != '"' || !take_mark(&c, ':'))
            return absent;
        if (key.length == length + 2 && memcmp(key.text + 1, name, length) == 0)
            return rest_of(c);
    } while (take_value(&c).text && take_mark(&c, ','));
    return absent;
}

adit_json_span adit_json_member(adit_json_span object, const char *name)
{
    return adit_json_whole(adit_json_enter(object, name));
}

adit_json_span adit_json_whole(adit_json_span entered)
{
    cursor c = cursor_of(entered);
    return take_value(&c);
}

adit_json_span adit_json_next(adit_json_span *array)
{
    cursor c = cursor_of(*array);
    const adit_json_span mark = next_token(&c);
    const char before = (char)(mark.text ? *mark.text : '\0');
    cursor ahead = c;
    if (before == ']' || (before == '[' && take_mark(&ahead, ']')))
        return absent;
    const adit_json_span element = before == '[' || before == ',' ? take_value(&c) : absent;
    *array = element.text ? rest_of(c) : absent;
    return element;
}

bool adit_json_u64(uint64_t *number, adit_json_span value)
{
    *number = 0;
    for (size_t i = 0; i < value.length; i++) {
        const unsigned digit = (unsigned)(value.text[i] - '0');
        if (digit > 9 || *number > (UINT64_MAX - digit) / 10)
            return false;
        *number = *number * 10 + digit;
    }
    return value.length > 0;
}

bool adit_json_is(adit_json_span value, const char *text)
{
    return value.text && value.length == strlen(text) &&
           memcmp(value.text, text, value.length) == 0;
}

enum {
    INT64_DIGITS = 19
};

static bool is_huge_integer(adit_json_span token)
{
    const bool negative = *token.text == '-';
    const char *digits = token.text + negative;
    const size_t count = token.length - negative;
    if (count < INT64_DIGITS || *digits == '0')
        return false;
    for (size_t i = 0; i < count; i++)
        if (digits[i] < '0' || digits[i] > '9')
            return false;
    const char *largest = negative ? "9223372036854775808" : "9223372036854775807";
    return count > INT64_DIGITS || memcmp(digits, largest, INT64_DIGITS) > 0;
}

/* Copies a value with its huge integers in quotes, and returns the copy's length. */
static size_t quote_huge_integers(char *copy, adit_json_span value)
{
    cursor c = cursor_of(value);
    const char *copied = c.at;
    char *out = copy;
    for (adit_json_span token; (token = next_token(&c)).text; copied = c.at) {
        const size_t gap = (size_t)(token.text - copied);
        const bool huge = is_huge_integer(token);
        memcpy(out, copied, gap);
        out += gap;
        if (huge)
            *out++ = '"';
        memcpy(out, token.text, token.length);
        out += token.length;
        if (huge)
            *out++ = '"';
    }
    return (size_t)(out - copy);
}

json_t *adit_json_load(const char *text, size_t length, adit_error *err)
{
    if (length > ADIT_JSON_MAX_LOAD) {
        adit_error_set(err, ADIT_E_PROTOCOL, "it is longer than %d KiB", ADIT_JSON_MAX_LOAD >> 10);
        return NULL;
    }
    adit_json_span value;
    if (!adit_json_scan(&value, text, length, err))
        return NULL;
    char *copy = adit_alloc(length + length / INT64_DIGITS * 2, err);
    if (!copy)
        return NULL;
    json_error_t fault;
    json_t *json = json_loadb(copy, quote_huge_integers(copy, value),
                              JSON_DECODE_ANY | JSON_ALLOW_NUL, &fault);
    free(copy);
    if (!json)
        adit_error_set(err, ADIT_E_PROTOCOL, "it is not valid JSON (line %zu)",
                       line_of(text, value.text) - 1 + (size_t)(fault.line > 0 ? fault.line : 1));
    return json;
}

bool adit_json_u256(adit_u256 *number, const json_t *json)
{
    if (json_is_string(json))
        return adit_u256_parse(number, json_string_value(json), json_string_length(json));
    *number = adit_u256_from_u64((uint64_t)json_integer_value(json));
    return json_is_integer(json) && json_integer_value(json) >= 0;
}
