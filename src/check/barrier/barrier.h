/* The barrier check's findings, as barrier.c hands them to the report and the artifact dump. */
#ifndef ADIT_CHECK_BARRIER_BARRIER_H
#define ADIT_CHECK_BARRIER_BARRIER_H

#include "check/barrier/reference.h"
#include "check/probe.h"

enum {
    ADIT_BARRIER_VARIANTS = 6
};

typedef struct adit_barrier_variant {
    const char *name;
    const adit_image *image;
    uint32_t threads;
    uint32_t limit; /* the bound on the group size that CUDA is told; 0 for none */
} adit_barrier_variant;

typedef struct adit_barrier_outcome {
    const adit_barrier_variant *variant;
    adit_program *program; /* NULL if it did not build */
    adit_kernel_facts facts;
    adit_barrier_tally worst; /* the run with the most wrong elements, the earliest on a tie */
    adit_error error;         /* why its runs were not completed, or ADIT_E_NONE */
} adit_barrier_outcome;

typedef struct adit_barrier_findings {
    const adit_probe *probe;
    uint32_t groups, runs;
    adit_barrier_outcome outcomes[ADIT_BARRIER_VARIANTS];
} adit_barrier_findings;

void adit_barrier_print(FILE *out, const adit_barrier_findings *findings);
json_t *adit_barrier_json(const adit_barrier_findings *findings);

/* How a variant was built, as `key`, `assign` and value, with `between` between them. */
void adit_barrier_print_build(FILE *out, const adit_barrier_findings *findings,
                              const adit_barrier_outcome *outcome, const char *assign,
                              const char *between);

/* Writes the report and each variant's source and code into the probe's folder. */
bool adit_barrier_dump(const adit_barrier_findings *findings, adit_error *err);

#endif
