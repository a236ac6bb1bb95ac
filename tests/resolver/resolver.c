/* A resolver that asks nobody. It hangs until the file $RESOLVER_CUE exists, and then gives
 * every name the addresses 127.0.0.N, for each digit N in that file; 127.0.0.1 if it is empty. */
#include <netdb.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int getaddrinfo(const char *name, const char *service, const struct addrinfo *req,
                struct addrinfo **pai)
{
    (void)name, (void)service, (void)req;
    const char *cue = getenv("RESOLVER_CUE");
    while (!cue || access(cue, F_OK) != 0)
        usleep(10000);
    char digits[8] = "1";
    FILE *file = fopen(cue, "r");
    if (file) {
        (void)!fread(digits, 1, sizeof digits - 1, file);
        fclose(file);
    }
    struct {
        struct addrinfo entry;
        struct sockaddr_in address;
    } *answers = calloc(strlen(digits) + 1, sizeof *answers);
    if (!answers)
        return EAI_MEMORY;
    for (size_t i = 0; digits[i]; i++) {
        answers[i].address.sin_family = AF_INET;
        answers[i].address.sin_addr.s_addr = htonl(INADDR_LOOPBACK + (in_addr_t)(digits[i] - '1'));
        answers[i].entry =
            (struct addrinfo){.ai_family = AF_INET,
                              .ai_socktype = SOCK_STREAM,
                              .ai_addr = (struct sockaddr *)&answers[i].address,
                              .ai_addrlen = sizeof answers[i].address,
                              .ai_next = digits[i + 1] ? &answers[i + 1].entry : NULL};
    }
    *pai = &answers->entry;
    return 0;
}

void freeaddrinfo(struct addrinfo *ai)
{
    free(ai);
}
