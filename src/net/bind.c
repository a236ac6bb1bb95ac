#include "net/bind.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include <event2/util.h>

enum {
    BACKLOG = 128
};

static bool parse_host(adit_address *address, const char *text, size_t length, uint16_t port)
{
    const bool v6 = length >= 2 && text[0] == '[' && text[length - 1] == ']';
    char host[INET6_ADDRSTRLEN];
    if (length >= sizeof host)
        return false;
    snprintf(host, sizeof host, "%.*s", (int)length - 2 * v6, text + v6);

    if (v6) {
        address->v6 = (struct sockaddr_in6){.sin6_family = AF_INET6, .sin6_port = htons(port)};
        return inet_pton(AF_INET6, host, &address->v6.sin6_addr) == 1;
    }
    const bool local = length == 0 || strcasecmp(host, "localhost") == 0;
    address->v4 = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons(port)};
    return inet_pton(AF_INET, local ? "127.0.0.1" : host, &address->v4.sin_addr) == 1;
}

bool adit_address_parse(adit_address *address, const char *flag, const char *text, adit_error *err)
{
    const char *colon = strrchr(text, ':');
    const char *digits = colon ? colon + 1 : text;
    const size_t length = strspn(digits, "0123456789");
    const unsigned long port = strtoul(digits, NULL, 10);
    if (length == 0 || digits[length] != '\0' || port > UINT16_MAX)
        return adit_fail(err, ADIT_E_INPUT,
                         "%s '%.100s' does not end in a port up to 65535; write it as 4067 or "
                         "127.0.0.1:4067",
                         flag, text);
    if (!parse_host(address, text, colon ? (size_t)(colon - text) : 0, (uint16_t)port))
        return adit_fail(err, ADIT_E_INPUT,
                         "%s '%.100s' needs a numeric address before the port: 127.0.0.1 or "
                         "[::1] for this machine alone, 0.0.0.0 or [::] for every network",
                         flag, text);
    return true;
}

bool adit_address_is_loopback(const adit_address *address)
{
    if (address->any.sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr);
    return ntohl(address->v4.sin_addr.s_addr) >> 24 == 127;
}

char *adit_address_text(char *text, size_t size, const adit_address *address)
{
    char host[INET6_ADDRSTRLEN];
    if (address->any.sa_family == AF_INET6)
        snprintf(text, size, "[%s]:%u",
                 inet_ntop(AF_INET6, &address->v6.sin6_addr, host, sizeof host),
                 ntohs(address->v6.sin6_port));
    else
        snprintf(text, size, "%s:%u", inet_ntop(AF_INET, &address->v4.sin_addr, host, sizeof host),
                 ntohs(address->v4.sin_port));
    return text;
}

int adit_address_listen(adit_address *address, const char *flag, adit_error *err)
{
    socklen_t size = address->any.sa_family == AF_INET6 ? sizeof address->v6 : sizeof address->v4;
    const int fd = socket(address->any.sa_family, SOCK_STREAM, 0);
    if (fd >= 0 && evutil_make_socket_nonblocking(fd) == 0 &&
        evutil_make_socket_closeonexec(fd) == 0 && evutil_make_listen_socket_reuseable(fd) == 0 &&
        bind(fd, &address->any, size) == 0 && listen(fd, BACKLOG) == 0 &&
        getsockname(fd, &address->any, &size) == 0)
        return fd;

    const int cause = errno;
    char text[64];
    adit_error_set(err, ADIT_E_SYSTEM, "adit cannot listen on %s: %s; give %s another %s",
                   adit_address_text(text, sizeof text, address), strerror(cause), flag,
                   cause == EADDRINUSE || cause == EACCES ? "port" : "address");
    if (fd >= 0)
        close(fd);
    return -1;
}
