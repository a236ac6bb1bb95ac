#include "os/authorities.h"

#include <stdbool.h>
#include <string.h>
#include <windows.h>

#define CERT_CHAIN_PARA_HAS_EXTRA_FIELDS
#include <wincrypt.h>

enum {
    FETCH_MILLISECONDS = 3000
};

/* The store also has roots for signing code, and ones that were turned off. An empty list of
 * purposes means all of them if the error says so, and otherwise none. */
static bool vouches_for_servers(const CERT_CONTEXT *root)
{
    union {
        CERT_ENHKEY_USAGE list;
        char room[4096];
    } purposes;
    if (!CertGetEnhancedKeyUsage(root, 0, &purposes.list, &(DWORD){sizeof purposes}))
        return false;
    bool found = !purposes.list.cUsageIdentifier && GetLastError() == (DWORD)CRYPT_E_NOT_FOUND;
    for (DWORD i = 0; i < purposes.list.cUsageIdentifier; i++)
        found |= strcmp(purposes.list.rgpszUsageIdentifier[i], szOID_PKIX_KP_SERVER_AUTH) == 0;
    return found;
}

static bool is_in(HCERTSTORE store, const CERT_CONTEXT *certificate)
{
    const CERT_CONTEXT *found =
        store ? CertFindCertificateInStore(store, X509_ASN_ENCODING, 0, CERT_FIND_EXISTING,
                                           certificate, NULL)
              : NULL;
    CertFreeCertificateContext(found);
    return found != NULL;
}

void adit_authorities_list(adit_authority_visit *visit, void *context)
{
    HCERTSTORE roots = CertOpenSystemStoreA(0, "Root");
    if (!roots)
        return;
    HCERTSTORE banned = CertOpenSystemStoreA(0, "Disallowed");
    for (const CERT_CONTEXT *root = NULL; (root = CertEnumCertificatesInStore(roots, root));)
        if (vouches_for_servers(root) && !is_in(banned, root))
            visit(context, root->pbCertEncoded, root->cbCertEncoded);
    CertCloseStore(banned, 0);
    CertCloseStore(roots, 0);
}

/* Only Windows Update may be asked, and no address that a stranger's certificate names. */
static const CERT_CHAIN_CONTEXT *judge(const CERT_CONTEXT *server, HCERTSTORE sent)
{
    char purpose[] = szOID_PKIX_KP_SERVER_AUTH;
    CERT_CHAIN_PARA wanted = {.cbSize = sizeof wanted,
                              .RequestedUsage = {USAGE_MATCH_TYPE_AND, {1, (char *[]){purpose}}},
                              .dwUrlRetrievalTimeout = FETCH_MILLISECONDS};
    const CERT_CHAIN_CONTEXT *verdict;
    return CertGetCertificateChain(NULL, server, NULL, sent, &wanted, CERT_CHAIN_DISABLE_AIA, NULL,
                                   &verdict)
               ? verdict
               : NULL;
}

static void visit_root(const CERT_SIMPLE_CHAIN *chain, adit_authority_visit *visit, void *context)
{
    const CERT_CONTEXT *root = chain->rgpElement[chain->cElement - 1]->pCertContext;
    HCERTSTORE banned = CertOpenSystemStoreA(0, "Disallowed");
    if (vouches_for_servers(root) && !is_in(banned, root))
        visit(context, root->pbCertEncoded, root->cbCertEncoded);
    CertCloseStore(banned, 0);
}

void adit_authorities_fetch(const adit_certificate *chain, size_t count,
                            adit_authority_visit *visit, void *context)
{
    HCERTSTORE sent = CertOpenStore(CERT_STORE_PROV_MEMORY, 0, 0, 0, NULL);
    const CERT_CONTEXT *server = NULL;
    for (size_t i = 0; sent && i < count; i++)
        CertAddEncodedCertificateToStore(sent, X509_ASN_ENCODING, chain[i].der,
                                         (DWORD)chain[i].size, CERT_STORE_ADD_ALWAYS,
                                         i == 0 ? &server : NULL);
    const CERT_CHAIN_CONTEXT *verdict = server ? judge(server, sent) : NULL;
    if (verdict) {
        if (verdict->TrustStatus.dwErrorStatus == CERT_TRUST_NO_ERROR)
            visit_root(verdict->rgpChain[0], visit, context);
        CertFreeCertificateChain(verdict);
    }
    CertFreeCertificateContext(server);
    CertCloseStore(sent, 0);
}
