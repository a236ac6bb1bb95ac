/* A resolver that asks nobody. It hangs until the file $RESOLVER_CUE exists, and then gives
 * 127.0.0.1 for every name. */
#include <netdb.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <unistd.h>

int getaddrinfo(const char *name, const char *service, const struct addrinfo *req,
                struct addrinfo **pai)
{
    (void)name, (void)service, (void)req;
    const char *cue = getenv("RESOLVER_CUE");
    while (!cue || access(cue, F_OK) != 0)
        usleep(10000);
    struct {
        struct addrinfo entry;
        struct sockaddr_in address;
    } *answer = calloc(1, sizeof *answer);
    if (!answer)
        return EAI_MEMORY;
    answer->address.sin_family = AF_INET;
    answer->address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    answer->entry = (struct addrinfo){.ai_family = AF_INET,
                                      .ai_socktype = SOCK_STREAM,
                                      .ai_addr = (struct sockaddr *)&answer->address,
                                      .ai_addrlen = sizeof answer->address};
    *pai = &answer->entry;
    return 0;
}

void freeaddrinfo(struct addrinfo *ai)
{
    free(ai);
}
