/* All that is made of a Neptune template, up to its submission. */
#ifndef ADIT_TESTS_FUZZ_NEPTUNE_USE_H
#define ADIT_TESTS_FUZZ_NEPTUNE_USE_H

#include "coins/neptune/node/restamp.h"
#include "coins/neptune/node/solved.h"
#include "fuzz.h"

static inline void use_template(const adit_neptune_template *template)
{
    if (!template)
        return;
    adit_neptune_header parent = template->header;
    parent.height--;
    parent.timestamp /= 2;
    adit_error err;
    adit_neptune_restamp_check(template, &parent, &err);
    adit_neptune_stamping stamping =
        adit_neptune_choose_stamps(template, &parent, 'm', 1800000000000);
    assert(stamping.count == 0 || stamping.first_ms + stamping.count - 1 <= template->latest_ms);
    stamping.count = adit_min(stamping.count, template->length % 2); /* more only slows the run */
    adit_job *job = adit_neptune_template_job(template, &stamping, &err);
    if (job) {
        const adit_neptune_header header = adit_neptune_job_header(job, 0);
        adit_neptune_solved *solved =
            adit_neptune_solve(template, &header, &template->pow, template->digest, &err);
        adit_json_span root;
        assert(!solved || adit_json_scan(&root, solved->block.text, solved->block.length, &err));
        adit_neptune_solved_release(solved, false);
    }
    adit_job_release(job);
    adit_neptune_template_release(template);
}

#endif
