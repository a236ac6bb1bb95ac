#include "net/bind.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    BACKLOG = 128
};

static bool parse_host(adit_address *address, const char *text, size_t length, uint16_t port)
{
    char host[64];
    if ((size_t)snprintf(host, sizeof host, "%.*s", (int)length, text) >= sizeof host)
        return false;
    const bool local = length == 0 || evutil_ascii_strcasecmp(host, "localhost") == 0;
    if (evutil_parse_sockaddr_port(local ? "127.0.0.1" : host, &address->any,
                                   &(int){sizeof *address}) != 0)
        return false;

    /* libevent takes no port 0, so it is shown no port at all. */
    const bool v6 = address->any.sa_family == AF_INET6;
    *(v6 ? &address->v6.sin6_port : &address->v4.sin_port) = htons(port);
    return v6 ? host[length - 1] == ']' : !strchr(host, ':');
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
                 evutil_inet_ntop(AF_INET6, &address->v6.sin6_addr, host, sizeof host),
                 ntohs(address->v6.sin6_port));
    else
        snprintf(text, size, "%s:%u",
                 evutil_inet_ntop(AF_INET, &address->v4.sin_addr, host, sizeof host),
                 ntohs(address->v4.sin_port));
    return text;
}

evutil_socket_t adit_address_listen(adit_address *address, const char *flag, adit_error *err)
{
    socklen_t size = address->any.sa_family == AF_INET6 ? sizeof address->v6 : sizeof address->v4;
    const adit_socket raw = socket(address->any.sa_family, SOCK_STREAM, 0);
    const evutil_socket_t fd = (evutil_socket_t)raw;
    if (fd >= 0 && evutil_make_socket_nonblocking(fd) == 0 &&
        evutil_make_socket_closeonexec(fd) == 0 && evutil_make_listen_socket_reuseable(fd) == 0 &&
        bind(raw, &address->any, size) == 0 && listen(raw, BACKLOG) == 0 &&
        getsockname(raw, &address->any, &size) == 0)
        return fd;

    const int cause = EVUTIL_SOCKET_ERROR();
    char text[64];
    adit_error_set(
        err, ADIT_E_SYSTEM, "adit cannot listen on %s: %s; give %s another %s",
        adit_address_text(text, sizeof text, address), adit_socket_error_text(cause), flag,
        cause == ADIT_SOCKET_ERROR(EADDRINUSE) || cause == ADIT_SOCKET_ERROR(EACCES) ? "port"
                                                                                     : "address");
    if (fd >= 0)
        evutil_closesocket(fd);
    return -1;
}
