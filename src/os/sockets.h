/* The system's socket headers, and the little that libevent's evutil_ functions leave uneven. */
#ifndef ADIT_OS_SOCKETS_H
#define ADIT_OS_SOCKETS_H

#ifdef _WIN32
#include <winsock2.h>
#include <ws2tcpip.h>

#define ADIT_SOCKET_ERROR(name) WSA##name
#define ADIT_SOCKET_PAIR AF_INET
typedef SOCKET adit_socket;
const char *adit_socket_error_text(int number);
#else
#include <arpa/inet.h>
#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/socket.h>

#define ADIT_SOCKET_ERROR(name) name /* as EVUTIL_SOCKET_ERROR() gives it */
#define ADIT_SOCKET_PAIR AF_UNIX     /* the family for evutil_socketpair() */
typedef int adit_socket; /* what the system's calls take for an evutil_socket_t */
#define adit_socket_error_text strerror
#endif

/* Ends a connection whose data goes unacknowledged for that long, where the system can. */
static inline void adit_socket_limit_silence(adit_socket fd, int milliseconds)
{
#ifdef TCP_USER_TIMEOUT
    setsockopt(fd, IPPROTO_TCP, TCP_USER_TIMEOUT, &milliseconds, sizeof milliseconds);
#endif
    (void)fd, (void)milliseconds;
}

#endif
