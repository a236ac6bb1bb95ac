/* The jobs that are made of a template. */
#ifndef ADIT_COINS_NEPTUNE_NODE_WORK_H
#define ADIT_COINS_NEPTUNE_NODE_WORK_H

#include "coins/neptune/node/template.h"

/* Timestamps a millisecond apart, to stand in for the template's own. */
typedef struct adit_neptune_stamping {
    adit_neptune_header parent;
    uint64_t first_ms;
    size_t count; /* up to ADIT_NEPTUNE_MAX_STAMPS; 0 keeps the template's header */
} adit_neptune_stamping;

/* A job whose guesses no other job repeats. It holds the template, and copies the stamping. */
adit_job *adit_neptune_template_job(const adit_neptune_template *template,
                                    const adit_neptune_stamping *stamping, adit_error *err);

/* What such a job was made from. */
const adit_neptune_template *adit_neptune_job_template(const adit_job *job);
const adit_neptune_stamping *adit_neptune_job_stamping(const adit_job *job);

/* The header that a guess with this stamp is for. */
adit_neptune_header adit_neptune_job_header(const adit_job *job, size_t stamp);

/* The paths and threshold of the template's block under another header. */
bool adit_neptune_stamp_of(adit_neptune_stamp *stamp, const adit_neptune_template *template,
                           const adit_neptune_header *header, adit_error *err);

#endif
