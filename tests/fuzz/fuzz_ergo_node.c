/* An Ergo node's replies. */
#include <string.h>

#include "coins/ergo/node/reply.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (int status = 200; status <= 500; status += 300) {
        const adit_http_reply reply = {
            .status = status, .body = (const char *)data, .length = size};
        adit_error err = {0};
        adit_ergo_candidate candidate;
        if (adit_ergo_read_candidate(&candidate, &reply, &err))
            assert(status == 200 && candidate.height > 0 && adit_u256_bits(candidate.target) > 0);
        else
            assert(*err.message);
        adit_ergo_survey survey = {0};
        survey.has_info = adit_ergo_read_info(&survey.info, &reply, &err);
        assert(!survey.info.behind || survey.info.best > survey.info.height);
        adit_ergo_diagnose(adit_ergo_symptom_of(&reply), &survey);
        adit_ergo_payee payee;
        if (adit_ergo_read_payee(&payee, &reply, &err))
            assert(payee.size > 0 && payee.size < sizeof payee.content);
        char id[ADIT_ERGO_ID_SIZE];
        if (adit_ergo_read_best_id(id, &reply, &err))
            assert(!*id || strspn(id, "0123456789abcdef") == sizeof id - 1);
        uint64_t nonce;
        assert(adit_ergo_read_nonce(&nonce, &reply, &err) || *err.message);
        assert(adit_ergo_read_reward(&reply) >= 0);
        assert((adit_ergo_read_verdict(&reply, &err).verdict == ADIT_ACCEPTED) == (status == 200));
    }
    return 0;
}
