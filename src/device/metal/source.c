#include "device/metal/source.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/blob.h"
#include "os/files.h"

extern const adit_blob adit_blob_metal_prelude;

typedef enum role {
    PLAIN,
    HELPER,      /* its name, where it is declared */
    ENTRY,       /* a kernel's name */
    POINTER_TYPE /* the name in a typedef with a star */
} role;

/* A word, a string or one other character. The last of a file is empty. */
typedef struct token {
    const char *gap, *text; /* the gap holds the spaces and comments before it */
    int length;
    bool in_directive;
    role role;
    const struct token *next_named; /* the list of those that have a role */
} token;

typedef struct rewriter {
    FILE *out;
    const token *named;
} rewriter;

/* Reading */

static bool is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* Also ends a directive at the end of its line. */
static const char *skip_gap(const char *at, bool *in_directive)
{
    for (;;) {
        const char *end = strncmp(at, "/*", 2) == 0 ? strstr(at + 2, "*/") : NULL;
        if (end)
            at = end + 2;
        else if (strncmp(at, "//", 2) == 0)
            at += strcspn(at, "\n");
        else if (strncmp(at, "\\\n", 2) == 0)
            at += 2;
        else if (isspace((unsigned char)*at))
            *in_directive &= *at++ != '\n';
        else
            return at;
    }
}

static const char *skip_token(const char *at)
{
    const char first = *at++;
    if (first == '"' || first == '\'') {
        while (*at && *at != first)
            at += 1 + (at[0] == '\\' && at[1]);
        return at + (*at != '\0');
    }
    while (is_word_character(first) && is_word_character(*at))
        at++;
    return at;
}

static void split(token *t, const char *at)
{
    for (bool in_directive = false;; t++) {
        t->gap = at;
        t->text = skip_gap(at, &in_directive);
        if (!*t->text)
            return;
        at = skip_token(t->text);
        t->length = (int)(at - t->text);
        t->in_directive = in_directive |= *t->text == '#';
    }
}

static bool is(const token *t, const char *text)
{
    return strlen(text) == (size_t)t->length && strncmp(t->text, text, strlen(text)) == 0;
}

static bool has_role(const rewriter *r, const token *t, role wanted)
{
    for (const token *named = r->named; named; named = named->next_named)
        if (named->role == wanted && named->length == t->length &&
            strncmp(named->text, t->text, (size_t)t->length) == 0)
            return true;
    return false;
}

/* The first token from `t` on that is one of `marks` and in no bracket opened since; or the last.
 */
static const token *find(const token *t, const char *marks)
{
    for (int depth = 0; t->length > 0 && (depth > 0 || !strchr(marks, *t->text)); t++)
        depth += (strchr("([{", *t->text) != NULL) - (strchr(")]}", *t->text) != NULL);
    return t;
}

static bool holds(const token *t, const token *end, const char *text)
{
    while (t < end && !is(t, text))
        t++;
    return t < end;
}

static void give_role(rewriter *r, token *t, role given)
{
    t->role = given;
    t->next_named = r->named;
    r->named = t;
}

/* [first, end) is a declaration at file scope, up to its body or its semicolon. */
static void classify(rewriter *r, token *first, token *end)
{
    if (is(first, "typedef")) {
        if (end - first > 2 && is(end, ";") && holds(first, end, "*"))
            give_role(r, end - 1, POINTER_TYPE);
        return;
    }
    for (token *name = first + 1; name + 1 < end && !is(name, "="); name++)
        if (is(name + 1, "(") && find(name + 2, ")") == end - 1)
            give_role(r, name, strncmp(first->text, "KERNEL", 6) == 0 ? ENTRY : HELPER);
}

static void find_declarations(rewriter *r, token *t)
{
    while (t->length > 0) {
        if (t->in_directive) {
            t++;
            continue;
        }
        token *end = t + (find(t, "{;") - t);
        classify(r, t, end);
        if (is(end, "{"))
            end += find(end + 1, "}") - end;
        t = end + (end->length > 0);
    }
}

/* Writing */

static bool is_reserved(const token *t)
{
    static const char *const words[] = {"constant", "device",      "fragment", "half",
                                        "kernel",   "threadgroup", "thread",   "vertex"};
    for (size_t i = 0; i < ADIT_COUNT(words); i++)
        if (is(t, words[i]))
            return true;
    return false;
}

static void put(const rewriter *r, const char *before, const token *t, const char *after)
{
    fprintf(r->out, "%.*s%s%.*s%s%s", (int)(t->text - t->gap), t->gap, before, t->length, t->text,
            is_reserved(t) ? "_" : "", after);
}

static void put_all(const rewriter *r, const token *t, const token *end)
{
    for (; t < end; t++)
        put(r, "", t, "");
}

static void put_helper_parameter(const rewriter *r, const token *t, const token *end)
{
    const token *bracket = find(t, "[,)");
    const bool is_array = bracket < end, is_pointer = is_array || holds(t, end, "*");
    const bool names_memory = holds(t, end, "GLOBAL") || holds(t, end, "LOCAL") ||
                              holds(t, end, "PRIVATE") || holds(t, end, "CONSTANT");
    put(r, is_pointer && !names_memory ? "thread " : "", t, "");
    if (is_array) {
        put_all(r, t + 1, bracket - 1);
        t = find(bracket + 1, "]");
        const bool is_nested = t + 1 < end;
        put(r, is_nested ? "(*" : "*", bracket - 1, is_nested ? ")" : "");
    }
    put_all(r, t + 1, end);
}

/* One word alone is a macro for buffers or textures. */
static bool is_value(const rewriter *r, const token *t, const token *end)
{
    return end - t >= 2 && !holds(t, end, "*") && !is(t, "TEXTURE") &&
           !has_role(r, end - 2, POINTER_TYPE);
}

static void put_kernel_parameter(const rewriter *r, const token *t, const token *end)
{
    if (!is_value(r, t, end)) {
        put_all(r, t, end);
        return;
    }
    put(r, "constant ", t, "");
    put_all(r, t + 1, end - 1);
    put(r, "&adit_given_", end - 1, "");
}

static void put_copy(const rewriter *r, const token *t, const token *end)
{
    if (!is_value(r, t, end))
        return;
    const char *suffix = is_reserved(end - 1) ? "_" : "";
    for (; t < end; t++)
        fprintf(r->out, " %.*s", t->length, t->text);
    fprintf(r->out, "%s = adit_given_%.*s%s;", suffix, end[-1].length, end[-1].text, suffix);
}

/* From a function's name to the end of its parameters, or to a kernel's brace. Returns that. */
static const token *put_head(const rewriter *r, const token *name)
{
    const bool is_kernel = name->role == ENTRY;
    const token *close = find(name + 2, ")");
    const token *first = is(name + 2, "void") && name + 3 == close ? close : name + 2;
    put(r, "", name, is_kernel ? "(ADIT_PLACE_PARAMETERS" : "(const adit_place adit_here");
    for (const token *t = first, *end; t < close; t = end + 1) {
        end = find(t, ",)");
        fputs(t == first ? ", " : ",", r->out);
        (is_kernel ? put_kernel_parameter : put_helper_parameter)(r, t, end);
    }
    put(r, "", close, "");
    if (!is_kernel || !is(close + 1, "{"))
        return close;
    put(r, "", close + 1, " ADIT_PLACE");
    for (const token *t = first; t < close; t = find(t, ",)") + 1)
        put_copy(r, t, find(t, ",)"));
    return close + 1;
}

/* A macro that stands in for a helper on some devices gains the parameter as a call does. */
static void put_text(const rewriter *r, const token *t)
{
    for (; t->length > 0; t++) {
        if (t->role == HELPER || t->role == ENTRY) {
            t = put_head(r, t);
        } else if (is(t + 1, "(") && has_role(r, t, HELPER)) {
            put(r, "", t++, "");
            put(r, "", t, is(t + 1, ")") ? "adit_here" : "adit_here, ");
        } else {
            put(r, "", t, "");
        }
    }
    put(r, "", t, "");
}

static void put_options(FILE *out, const char *options)
{
    for (const char *at = options; at && (at = strstr(at, "-D")) != NULL;) {
        at += 2 + strspn(at + 2, " ");
        const int name = (int)strcspn(at, "= "), whole = (int)strcspn(at, " ");
        if (name < whole)
            fprintf(out, "#define %.*s %.*s\n", name, at, whole - name - 1, at + name + 1);
        else
            fprintf(out, "#define %.*s 1\n", name, at);
        at += whole;
    }
}

char *adit_metal_source(const char *text, const char *options, bool shuffles, adit_error *err)
{
    token *tokens = adit_alloc((strlen(text) + 1) * sizeof *tokens, err);
    char *source = NULL;
    size_t size = 0;
    rewriter r = {.out = tokens ? adit_text_stream_open(&source, &size) : NULL};
    if (r.out) {
        split(tokens, text);
        find_declarations(&r, tokens);
        fputs(adit_blob_metal_prelude.data, r.out);
        put_options(r.out, shuffles ? "-DSIMD_SHUFFLES" : NULL);
        put_options(r.out, options);
        put_text(&r, tokens);
        adit_text_stream_close(r.out, &source, &size);
    }
    free(tokens);
    if (!source)
        adit_error_set(err, ADIT_E_MEMORY, "the host has no memory for a kernel's text");
    return source;
}
