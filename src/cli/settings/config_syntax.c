#include "cli/settings/config_syntax.h"

#include <string.h>

#include "cli/settings/config.h"

static const char blanks[] = " \t\n";

char adit_config_advance(adit_config_cursor *cursor, const char *marks)
{
    bool quoted = false, escaped = false;
    while (*cursor->at) {
        const char c = *cursor->at++;
        cursor->line += c == '\n';
        if (!quoted && strchr(marks, c))
            return c;
        if (c == '"' && !escaped)
            quoted = !quoted;
        escaped = quoted && c == '\\' && !escaped;
    }
    return '\0';
}

static bool check_depth(const char *text, const char *file, adit_error *err)
{
    adit_config_cursor cursor = {text, 1};
    int depth = 0;
    for (char c; depth >= 0 && (c = adit_config_advance(&cursor, "{[]}")) != '\0';) {
        depth += c == '{' || c == '[' ? 1 : -1;
        if (depth > ADIT_CONFIG_MAX_DEPTH)
            return adit_fail(err, ADIT_E_INPUT,
                             "%s, line %u: brackets are nested deeper than the limit of %d", file,
                             cursor.line, ADIT_CONFIG_MAX_DEPTH);
    }
    return true;
}

/* Where the last comma before `end` is, if only blanks follow it. */
static const char *comma_before(const char *text, const char *end)
{
    while (end > text && strchr(blanks, end[-1]))
        end--;
    return end > text && end[-1] == ',' ? end - 1 : NULL;
}

/* The mistakes that show in the last character that jansson read, which ends at `end`. */
static const char *explain_character(const char *text, const char *end)
{
    if (end[-1] == '/' || end[-1] == '#')
        return "JSON has no comments; put notes in a \"comment\" key, and text in double quotes";
    if (end[-1] == '\'' || (end - text >= 3 && memcmp(end - 3, "\xe2\x80", 2) == 0 &&
                            strchr("\x98\x99\x9c\x9d\x9e", end[-1])))
        return "keys and text need straight double quotes (\")";
    if (end[-1] & 0x80)
        return "there is a stray character, perhaps an invisible one; type the line again";
    return NULL;
}

static const char *explain_syntax(const char *said)
{
    static const struct {
        const char *said, *meaning;
    } meanings[] = {
        {"unexpected newline", "a closing double quote is missing"},
        {"control character", "there is a tab or another control character between the quotes"},
        {"invalid escape", "a backslash in text must be doubled (\\\\)"},
        {"invalid Unicode", "a backslash in text must be doubled (\\\\)"},
        {"string or '}' expected", "a key in double quotes is expected"},
        {"':' expected", "a colon is missing after the key"},
        {"'}' expected", "a comma or a closing } is missing here or on the line before"},
        {"']' expected", "a comma or a closing ] is missing here or on the line before"},
    };
    for (size_t i = 0; i < ADIT_COUNT(meanings); i++)
        if (strncmp(said, meanings[i].said, strlen(meanings[i].said)) == 0)
            return meanings[i].meaning;
    return "a value is expected: text in double quotes, a number, true or false";
}

/* jansson's own message quotes the text near the mistake, which may be a password. */
static const char *explain(const json_error_t *problem, const char *text, const char *end)
{
    switch (json_error_code(problem)) {
    case json_error_invalid_utf8:
        return "this is not UTF-8; save the file as UTF-8";
    case json_error_premature_end_of_input:
        return "the file ends too soon; a closing bracket or quote is missing";
    case json_error_end_of_input_expected:
        return "there is more text after the closing bracket";
    case json_error_duplicate_key:
        return "this key is given twice; remove one, or list several pools under \"pools\"";
    case json_error_numeric_overflow:
        return "this number is too large; if it is text, put it in double quotes";
    case json_error_null_character:
    case json_error_null_byte_in_key:
        return "text cannot hold \\u0000";
    default:
        break;
    }
    const bool in_string = strstr(problem->text, " near '\"") != NULL;
    const char *meaning = end > text && !in_string ? explain_character(text, end) : NULL;
    return meaning ? meaning : explain_syntax(problem->text);
}

static void refuse(adit_error *err, const json_error_t *problem, const char *text, const char *file)
{
    const char *end =
        text + adit_min(strlen(text), problem->position > 0 ? (size_t)problem->position : 0);
    const bool closes = end > text && strchr("]}", end[-1]) &&
                        json_error_code(problem) == json_error_invalid_syntax;
    const char *comma = closes ? comma_before(text, end - 1) : NULL;
    unsigned line = 1;
    for (const char *at = text; at < (comma ? comma : end) && at[1]; at++)
        line += *at == '\n';
    adit_error_set(err, ADIT_E_INPUT, "%s, line %u: %s", file, line,
                   comma ? "remove the comma before the closing bracket"
                         : explain(problem, text, end));
}

json_t *adit_config_load(const char *text, const char *file, adit_error *err)
{
    if (!text[strspn(text, blanks)]) {
        adit_error_set(err, ADIT_E_INPUT, "%s is empty; `man adit` shows an example", file);
        return NULL;
    }
    if (!check_depth(text, file, err))
        return NULL;
    json_error_t problem;
    json_t *root = json_loads(text, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &problem);
    if (json_is_object(root))
        return root;
    if (root || !strchr(text, '{'))
        adit_error_set(err, ADIT_E_INPUT,
                       "%s, line 1: the settings must be one JSON object, such as "
                       "{\"algo\": \"autolykos2\", \"url\": \"...\", \"user\": \"...\"}",
                       file);
    else
        refuse(err, &problem, text, file);
    json_decref(root);
    return NULL;
}
