#include "os/notify.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* 0 if the variable is unset or not a positive number. */
static long long number_from_environment(const char *name)
{
    const char *text = getenv(name);
    char *end;
    const long long value = text ? strtoll(text, &end, 10) : 0;
    return value > 0 && *end == '\0' ? value : 0;
}

/* Returns its size, or 0 if there is none. */
static socklen_t find_address(struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    const char *name = getenv("NOTIFY_SOCKET");
    const size_t length = name ? strlen(name) : 0;
    if (length < 2 || length >= sizeof address->sun_path || !strchr("/@", name[0]))
        return 0;
    memcpy(address->sun_path, name, length);
    if (name[0] == '@') /* an abstract name, whose length is all that ends it */
        address->sun_path[0] = '\0';
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length);
}

adit_notifier adit_notifier_open(void)
{
    struct sockaddr_un address;
    adit_notifier notifier = {.socket =
                                  find_address(&address) ? socket(AF_UNIX, SOCK_DGRAM, 0) : -1};
    if (notifier.socket < 0)
        return notifier;
    fcntl(notifier.socket, F_SETFD, FD_CLOEXEC);
    fcntl(notifier.socket, F_SETFL, O_NONBLOCK);
    if (!getenv("WATCHDOG_PID") || number_from_environment("WATCHDOG_PID") == getpid())
        notifier.watchdog_seconds = (double)number_from_environment("WATCHDOG_USEC") / 1e6;
    return notifier;
}

void adit_notifier_close(adit_notifier *notifier)
{
    if (notifier->socket >= 0)
        close(notifier->socket);
    notifier->socket = -1;
}

void adit_notify(const adit_notifier *notifier, const char *format, ...)
{
    if (notifier->socket < 0)
        return;
    char message[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    struct sockaddr_un address;
    const socklen_t size = find_address(&address);
    sendto(notifier->socket, message, strlen(message), 0, (const struct sockaddr *)&address, size);
}
