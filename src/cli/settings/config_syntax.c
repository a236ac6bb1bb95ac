#include "cli/settings/config_syntax.h"

#include <string.h>

#include "coins/list.h"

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

static bool follows_comma(const char *text, const char *at)
{
    while (at > text && strchr(blanks, at[-1]))
        at--;
    return at > text && at[-1] == ',';
}

/* The way out, where jansson's words do not show it, or NULL. `last` is the byte it stopped at. */
static const char *hint(const json_error_t *problem, const char *text, const char *last)
{
    if (json_error_code(problem) == json_error_invalid_utf8)
        return "this is not UTF-8; save the file as UTF-8";
    if (json_error_code(problem) == json_error_null_character)
        return "text cannot hold \\u0000";
    if (strstr(problem->text, "invalid escape") || strstr(problem->text, "invalid Unicode"))
        return "a backslash in text must be doubled (\\\\)";
    if (strstr(problem->text, "unexpected newline"))
        return "a closing double quote is missing";
    if (strstr(problem->text, "'}' expected") == problem->text ||
        strstr(problem->text, "']' expected") == problem->text)
        return "a comma or a closing bracket is missing here or on the line before";
    if (strstr(problem->text, " near '\""))
        return NULL;
    if (strchr("]}", *last) && follows_comma(text, last))
        return "remove the comma before the closing bracket";
    if (strchr("/#", *last))
        return "JSON has no comments; put notes in a \"comment\" key, and text in double quotes";
    if (*last & 0x80)
        return "there is a curly quote or a stray character, perhaps an invisible one; type the "
               "line again, with straight double quotes (\")";
    if (*last == '\'' || strstr(problem->text, "invalid token"))
        return "keys and text need straight double quotes (\")";
    return NULL;
}

static void refuse(adit_error *err, json_error_t *problem, const char *text, const char *file)
{
    const size_t read =
        adit_min(strlen(text), problem->position > 1 ? (size_t)problem->position : 1);
    const char *way_out = hint(problem, text, text + read - 1);
    char *quote = strstr(problem->text, " near '"); /* of the file: it may be a password */
    if (quote)
        *quote = '\0';
    adit_error_set(err, ADIT_E_INPUT, "%s, line %d: %s", file, problem->line,
                   way_out ? way_out : problem->text);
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
                       "{\"algo\": \"%s\", \"url\": \"...\", \"user\": \"...\"}",
                       file, adit_with_coins("{first algo:}").text);
    else
        refuse(err, &problem, text, file);
    json_decref(root);
    return NULL;
}
