#include "coins/neptune/node/resend.h"

#include <event2/event.h>

#include "coins/neptune/node/link.h"

static const double timeout = 120; /* seconds */

typedef struct delivery {
    struct event_base *loop;
    adit_neptune_answer answer;
} delivery;

static void on_receipt(void *context, const adit_neptune_answer *answer)
{
    delivery *self = context;
    self->answer = *answer;
    event_base_loopbreak(self->loop);
}

static bool deliver(struct event_base *loop, adit_neptune_link *link, const adit_url *url,
                    const adit_neptune_solved *solved, adit_error *err)
{
    if (solved->form != link->form)
        return adit_fail(
            err, ADIT_E_INPUT,
            "this block came from %s, and can only go back that way; use the command in the log",
            solved->form == &adit_neptune_port_form ? "a neptune:// port" : "an http:// port");
    delivery self = {loop, {.outcome = ADIT_RPC_NO_ANSWER}};
    link->ask(link, &(adit_neptune_query){.topic = ADIT_ASK_SUBMIT,
                                          .solved = solved,
                                          .timeout = timeout,
                                          .done = on_receipt,
                                          .context = &self});
    event_base_dispatch(loop);
    if (self.answer.outcome == ADIT_RPC_INVALID_BLOCK)
        return adit_fail(err, ADIT_E_WRONG,
                         "%s: the node refuses the block; most likely its chain has a block at "
                         "that height already, which may be this one",
                         url->name);
    return self.answer.outcome == ADIT_RPC_RESULT ||
           adit_fail(err, self.answer.outcome == ADIT_RPC_NO_ANSWER ? ADIT_E_SYSTEM : ADIT_E_WRONG,
                     "%s: %s", url->name, self.answer.err.message);
}

bool adit_neptune_resend(struct event_base *loop, const adit_endpoint *node, const char *path,
                         adit_error *err)
{
    adit_neptune_solved *solved = adit_neptune_solved_load(path, err);
    adit_neptune_link *link = solved ? adit_neptune_link_open(loop, node, err) : NULL;
    const bool ok = link && deliver(loop, link, &node->url, solved, err);
    if (link)
        link->close(link);
    adit_neptune_solved_release(solved, false);
    return ok;
}
