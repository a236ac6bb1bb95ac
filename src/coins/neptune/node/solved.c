#include "coins/neptune/node/solved.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "os/files.h"

enum {
    NUMBER_SIZE = 96,
    GROWTH = 2 * ADIT_NEPTUNE_POW_JSON_SIZE + 3 * NUMBER_SIZE + 32 /* most that solving adds */
};

/* New text for one member of the header. */
typedef struct edit {
    adit_json_span old;
    const char *text;
} edit;

static int by_position(const void *a, const void *b)
{
    const char *left = ((const edit *)a)->old.text, *right = ((const edit *)b)->old.text;
    return (left > right) - (left < right);
}

/* A number stays bare, quoted or in limbs, as the node wrote it. */
static edit number_edit(char text[NUMBER_SIZE], adit_json_span old, adit_u256 number, size_t limbs)
{
    char decimal[ADIT_U256_DECIMAL_SIZE];
    if (!old.text || *old.text != '[') {
        const char *quote = old.text && *old.text == '"' ? "\"" : "";
        snprintf(text, NUMBER_SIZE, "%s%s%s", quote, adit_u256_to_decimal(decimal, number), quote);
        return (edit){old, text};
    }
    size_t used = 0;
    for (size_t i = 0; i < limbs; i++)
        used += (size_t)snprintf(text + used, NUMBER_SIZE - used, "%c%" PRIu32 "%s", i ? ',' : '[',
                                 number.limb[i], i + 1 == limbs ? "]" : "");
    return (edit){old, text};
}

static char *copy_until(char *out, const char *from, const char *end)
{
    return (char *)memcpy(out, from, (size_t)(end - from)) + (end - from);
}

static void write_text(adit_neptune_solved *solved, const adit_neptune_template *template,
                       const char *pow, const edit *edits, size_t count)
{
    char *out = stpcpy(solved->text, "{\"pow\":");
    solved->pow = (adit_json_span){out, strlen(pow)};
    out = stpcpy(stpcpy(out, pow), ",\"block\":");
    const char *block = out, *from = template->block;
    for (size_t i = 0; i < count; i++) {
        out = stpcpy(copy_until(out, from, edits[i].old.text), edits[i].text);
        from = edits[i].old.text + edits[i].old.length;
    }
    out = copy_until(out, from, template->block + template->length);
    solved->block = (adit_json_span){block, (size_t)(out - block)};
    solved->length = (size_t)(stpcpy(out, "}\n") - solved->text);
}

/* `pow` goes both into the block and beside it, since older nodes validate the one and hash the
 * other. */
adit_neptune_solved *adit_neptune_solve(const adit_neptune_template *template,
                                        const adit_neptune_header *header,
                                        const adit_neptune_pow *pow, adit_digest hash,
                                        adit_error *err)
{
    const adit_json_span old = template->header_text;
    char pow_text[ADIT_NEPTUNE_POW_JSON_SIZE], numbers[3][NUMBER_SIZE];
    edit edits[] = {
        {adit_json_member(old, "pow"), adit_neptune_write_pow(pow_text, pow, template->form)},
        number_edit(numbers[0], adit_json_member(old, "timestamp"),
                    adit_u256_from_u64(header->timestamp), 0),
        number_edit(numbers[1], adit_json_member(old, "difficulty"), header->difficulty,
                    ADIT_NEPTUNE_DIFFICULTY_LIMBS),
        number_edit(numbers[2], adit_json_member(old, template->form->cumulative_work),
                    header->cumulative_work, ADIT_NEPTUNE_WORK_LIMBS),
    };
    const size_t count = header->timestamp == template->header.timestamp ? 1 : ADIT_COUNT(edits);
    for (size_t i = 0; i < count; i++) {
        if (!edits[i].old.text) {
            adit_error_set(err, ADIT_E_PROTOCOL, "the template spells its header with escapes");
            return NULL;
        }
    }
    qsort(edits, count, sizeof *edits, by_position);
    adit_neptune_solved *solved = adit_alloc(sizeof *solved + template->length + GROWTH, err);
    if (!solved)
        return NULL;
    solved->form = template->form;
    solved->height = header->height;
    solved->hash = hash;
    write_text(solved, template, pow_text, edits, count);
    return solved;
}

void adit_neptune_solved_keep(adit_neptune_solved *solved, const adit_url *node, const char *cookie,
                              adit_log *log)
{
    if (solved->kept)
        return;
    solved->kept = true;
    char name[80], hash[ADIT_DIGEST_HEX_SIZE];
    snprintf(name, sizeof name, "neptune-%s-%" PRIu64 "-%.16s.json",
             solved->form == &adit_neptune_port_form
                 ? "block"
                 : "rpc-block", /* a relay and its rig may share the folder */
             solved->height, adit_digest_to_hex(hash, solved->hash));
    adit_error err;
    if (!adit_state_write(solved->file, sizeof solved->file, name, solved->text, solved->length,
                          &err)) {
        adit_log_line(log, ADIT_LOG_ERROR,
                      "%s: block %" PRIu64 " is not delivered yet, and is only in memory: %s",
                      node->name, solved->height, err.message);
        return;
    }
    char file[1024], cookie_file[512];
    adit_log_line(log, ADIT_LOG_WARNING,
                  "%s: block %" PRIu64
                  " is not delivered yet; adit keeps offering it, and has saved it. "
                  "To send it by hand: adit submit -o %s://%s%s%s%s%s %s",
                  node->name, solved->height,
                  node->own   ? node->own->name
                  : node->tls ? "https"
                              : "http",
                  *node->credentials ? "USER:PASSWORD@" : "", node->name,
                  *node->path ? "/PATH" : "", cookie ? " --node-cookie " : "",
                  cookie ? adit_shell_word(cookie_file, sizeof cookie_file, cookie) : "",
                  adit_shell_word(file, sizeof file, solved->file));
}

adit_neptune_solved *adit_neptune_solved_load(const char *path, adit_error *err)
{
    adit_neptune_solved *solved = adit_alloc(sizeof *solved + ADIT_NEPTUNE_MAX_BLOCK, err);
    if (!solved)
        return NULL;
    adit_json_span root = {0};
    if (!adit_file_read(solved->text, ADIT_NEPTUNE_MAX_BLOCK, &solved->length, path)) {
        adit_error_set(err, ADIT_E_INPUT, "cannot read %s: %s", path, strerror(errno));
        free(solved);
        return NULL;
    }
    if (!memchr(solved->text, '\0', solved->length))
        adit_json_scan(&root, solved->text, solved->length, err);
    solved->pow = adit_json_member(root, "pow");
    solved->block = adit_json_member(root, "block");
    solved->form = adit_json_member(solved->pow, adit_neptune_port_form.path_a).text
                       ? &adit_neptune_port_form
                       : &adit_neptune_rpc_form;
    if (solved->pow.text && solved->block.text)
        return solved;
    adit_error_set(
        err, ADIT_E_INPUT,
        "%s is not a block that adit saved, or is cut short; give the file that the log names",
        path);
    free(solved);
    return NULL;
}

void adit_neptune_solved_release(adit_neptune_solved *solved, bool settled)
{
    if (solved && settled && *solved->file)
        remove(solved->file);
    free(solved);
}
