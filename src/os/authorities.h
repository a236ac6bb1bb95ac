/* The certificate authorities that a system keeps in a store of its own, and not in a file. */
#ifndef ADIT_OS_AUTHORITIES_H
#define ADIT_OS_AUTHORITIES_H

#include <stddef.h>
#include <stdint.h>

/* Visits each one that is trusted for servers. `der` lasts until the visit returns. */
typedef void adit_authority_visit(void *context, const uint8_t *der, size_t size);
void adit_authorities_list(adit_authority_visit *visit, void *context);

typedef struct adit_certificate {
    uint8_t *der;
    size_t size;
} adit_certificate;

/* Windows fetches most of its roots only when a chain needs them. This has it judge a server's
 * chain, whose first is the server's own, and visits the root if it trusts the whole. It does not
 * look at the server's name, and may take a few seconds. */
void adit_authorities_fetch(const adit_certificate *chain, size_t count,
                            adit_authority_visit *visit, void *context);

#endif
