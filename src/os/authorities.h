/* The certificate authorities that a system keeps in a store of its own, and not in a file. */
#ifndef ADIT_OS_AUTHORITIES_H
#define ADIT_OS_AUTHORITIES_H

#include <stddef.h>
#include <stdint.h>

/* Visits each one that is trusted for servers. `der` lasts until the visit returns. */
typedef void adit_authority_visit(void *context, const uint8_t *der, size_t size);
void adit_authorities_list(adit_authority_visit *visit, void *context);

#endif
