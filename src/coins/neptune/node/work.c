#include "coins/neptune/node/work.h"

#include <stdio.h>
#include <stdlib.h>

#include "coins/neptune/search/field.h"
#include "os/random.h"

/* adit_job.origin. */
typedef struct origin {
    const adit_neptune_template *template;
    adit_neptune_stamping stamping;
} origin;

static adit_neptune_header header_under(const origin *from, size_t stamp)
{
    adit_neptune_header header = from->template->header;
    if (from->stamping.count > 0)
        adit_neptune_restamp(&header, &from->stamping.parent, from->stamping.first_ms + stamp);
    return header;
}

bool adit_neptune_stamp_of(adit_neptune_stamp *stamp, const adit_neptune_template *template,
                           const adit_neptune_header *header, adit_error *err)
{
    *stamp = template->stamp;
    adit_neptune_header_paths(&stamp->paths, header);
    return adit_digest_threshold(&stamp->threshold, header->difficulty) ||
           adit_fail(err, ADIT_E_PROTOCOL, "the difficulty is out of range");
}

static void release_origin(void *context)
{
    origin *from = context;
    adit_neptune_template_release(from->template);
    free(from);
}

static adit_job *make_job(const origin *from, adit_error *err)
{
    const adit_neptune_template *template = from->template;
    adit_neptune_stamp stamps[ADIT_NEPTUNE_MAX_STAMPS] = {template->stamp};
    for (size_t i = 0; i < from->stamping.count; i++) {
        const adit_neptune_header header = header_under(from, i);
        if (!adit_neptune_stamp_of(&stamps[i], template, &header, err))
            return NULL;
    }
    adit_neptune_pow pow = template->pow;
    for (size_t i = 0; i < ADIT_DIGEST_WORDS; i++)
        pow.nonce.word[i] = adit_field_canonical(adit_random());
    return adit_neptune_job(&pow, stamps, (size_t)adit_max(from->stamping.count, 1),
                            template->header.height, err);
}

adit_job *adit_neptune_template_job(const adit_neptune_template *template,
                                    const adit_neptune_stamping *stamping, adit_error *err)
{
    origin *from = adit_alloc(sizeof *from, err);
    if (!from)
        return NULL;
    *from = (origin){adit_neptune_template_hold(template), *stamping};
    adit_job *job = make_job(from, err);
    if (!job) {
        release_origin(from);
        return NULL;
    }
    job->origin = from;
    job->release_origin = release_origin;
    char digest[ADIT_DIGEST_HEX_SIZE];
    snprintf(job->name, sizeof job->name, "%.8s", adit_digest_to_hex(digest, template->digest));
    return job;
}

const adit_neptune_template *adit_neptune_job_template(const adit_job *job)
{
    return ((const origin *)job->origin)->template;
}

const adit_neptune_stamping *adit_neptune_job_stamping(const adit_job *job)
{
    return &((const origin *)job->origin)->stamping;
}

adit_neptune_header adit_neptune_job_header(const adit_job *job, size_t stamp)
{
    return header_under(job->origin, stamp);
}
