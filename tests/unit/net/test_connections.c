/* Connections, as a stream and as HTTP. The resolver is replaced by one that gives loopback
 * addresses, on which the test listens. */
#include <netdb.h>
#include <netinet/in.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>

#include "net/http.h"
#include "net/stream.h"
#include "os/clock.h"
#include "support.h"

#define EXPORTED __attribute__((visibility("default")))
#define EMPTY_REPLY "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n"

enum {
    MAX_ADDRESSES = 4,
    LARGE = 21 << 20
};

static struct {
    pthread_mutex_t gate; /* held, it makes look-ups hang */
    size_t count;
    struct sockaddr_in addresses[MAX_ADDRESSES];
    struct addrinfo list[MAX_ADDRESSES];
    atomic_uint asked, released;
} resolver = {.gate = PTHREAD_MUTEX_INITIALIZER};

EXPORTED int getaddrinfo(const char *name, const char *service, const struct addrinfo *req,
                         struct addrinfo **pai)
{
    (void)name, (void)service, (void)req;
    resolver.asked++;
    pthread_mutex_lock(&resolver.gate);
    *pai = resolver.count > 0 ? resolver.list : NULL;
    pthread_mutex_unlock(&resolver.gate);
    return *pai ? 0 : EAI_NONAME;
}

EXPORTED void freeaddrinfo(struct addrinfo *ai)
{
    (void)ai;
    resolver.released++;
}

typedef struct bench {
    struct event_base *loop;
    adit_url url;
    int fds[32], listeners[MAX_ADDRESSES];
    size_t fd_count;

    adit_stream *stream;
    adit_http *http;
    bool connected, done;
    unsigned delays;
    struct evbuffer *input;
    adit_http_reply reply;
    adit_error err;
} bench;

/* Turns the loop until `condition` holds, for a minute at most. */
#define RUN_UNTIL(b, condition)                                                                    \
    for (const double end = adit_now() + 60; !(condition); turn(b))                                \
    assert_true(adit_now() < end)

static void turn(bench *b)
{
    event_base_loop(b->loop, EVLOOP_ONCE | EVLOOP_NONBLOCK);
    adit_sleep(0.0002);
}

static int keep(bench *b, int fd)
{
    return b->fds[b->fd_count++] = fd;
}

/* One letter for each address: r refuses, h never answers, since its queue is full, l listens. */
static void resolve_to(bench *b, const char *kinds)
{
    resolver.count = strlen(kinds);
    for (uint32_t i = 0; i < resolver.count; i++) {
        resolver.addresses[i] =
            (struct sockaddr_in){.sin_family = AF_INET,
                                 .sin_port = i > 0 ? resolver.addresses[0].sin_port : 0,
                                 .sin_addr.s_addr = htonl(INADDR_LOOPBACK + 100 + i)};
        struct sockaddr *address = (struct sockaddr *)&resolver.addresses[i];
        socklen_t size = sizeof resolver.addresses[i];
        const int fd = b->listeners[i] = keep(b, socket(AF_INET, SOCK_STREAM, 0));
        evutil_make_socket_nonblocking(fd);
        assert_int_equal(bind(fd, address, size), 0);
        assert_int_equal(getsockname(fd, address, &size), 0);
        if (kinds[i] != 'r')
            assert_int_equal(listen(fd, kinds[i] == 'l' ? 8 : 0), 0);
        if (kinds[i] == 'h')
            assert_int_equal(connect(keep(b, socket(AF_INET, SOCK_STREAM, 0)), address, size), 0);
        resolver.list[i] =
            (struct addrinfo){.ai_family = AF_INET,
                              .ai_socktype = SOCK_STREAM,
                              .ai_addr = address,
                              .ai_addrlen = size,
                              .ai_next = kinds[i + 1] ? &resolver.list[i + 1] : NULL};
        b->url.port = ntohs(resolver.addresses[0].sin_port);
    }
}

/* The server's end of the next connection to that address. */
static int take_call(bench *b, size_t address)
{
    int fd = -1;
    RUN_UNTIL(b, (fd = accept(b->listeners[address], NULL, NULL)) >= 0);
    evutil_make_socket_nonblocking(fd);
    return keep(b, fd);
}

static void on_connected(void *context)
{
    ((bench *)context)->connected = true;
}

static void on_received(void *context, struct evbuffer *input)
{
    ((bench *)context)->input = input;
}

static void on_closed(void *context, const adit_error *why)
{
    bench *b = context;
    b->done = true;
    b->err = *why;
}

static void on_delayed(void *context, const adit_error *why)
{
    bench *b = context;
    b->delays++;
    b->err = *why;
}

static void dial(bench *b, unsigned first, double seconds)
{
    const adit_peer peer = {
        .kind = "pool", .host = b->url.host, .port = b->url.port, .first = first};
    const adit_stream_listener listener = {on_connected, on_received, on_closed, on_delayed, b};
    adit_stream_close(b->stream);
    b->connected = b->done = false;
    b->stream = adit_stream_open(b->loop, &peer, seconds, &listener, &b->err);
    assert_non_null(b->stream);
}

static void passes_addresses_that_refuse_or_hang(void **state)
{
    bench *b = *state;
    resolve_to(b, "rhrl");
    dial(b, 0, 4);
    RUN_UNTIL(b, b->connected || b->done);
    assert_true(b->connected);
    take_call(b, 3);
}

static void begins_where_it_is_told_to(void **state)
{
    bench *b = *state;
    resolve_to(b, "llr");
    static const size_t reached[] = {0, 1, 0, 0, 1};
    for (unsigned first = 0; first < ADIT_COUNT(reached); first++) {
        dial(b, first, 600);
        take_call(b, reached[first]);
    }
}

static void says_why_it_failed(void **state)
{
    bench *b = *state;
    static const char *const cases[][2] = {{"", "check its spelling"},
                                           {"rr", "Connection refused"},
                                           {"h", "cannot connect within 0.1 s"}};
    for (size_t i = 0; i < ADIT_COUNT(cases); i++) {
        resolve_to(b, cases[i][0]);
        dial(b, 0, *cases[i][0] == 'h' ? 0.1 : 600);
        RUN_UNTIL(b, b->done);
        assert_non_null(strstr(b->err.message, cases[i][1]));
    }
}

static void a_slow_resolver_is_reported_and_waited_for(void **state)
{
    bench *b = *state;
    resolve_to(b, "l");
    pthread_mutex_lock(&resolver.gate);
    dial(b, 0, 0.3);
    RUN_UNTIL(b, b->delays == 4);
    pthread_mutex_unlock(&resolver.gate);
    assert_non_null(strstr(b->err.message, "DNS"));
    take_call(b, 0);
    assert_in_range(resolver.asked, 1, 2); /* libcurl 8 asks once for each address family */
}

static void a_hung_resolver_does_not_hold_up_closing(void **state)
{
    bench *b = *state;
    resolve_to(b, "l");
    pthread_mutex_lock(&resolver.gate);
    dial(b, 0, 600);
    RUN_UNTIL(b, resolver.asked > 0);
    adit_stream_close(b->stream);
    b->stream = NULL;
    pthread_mutex_unlock(&resolver.gate);
    RUN_UNTIL(b, resolver.released == resolver.asked);
    event_base_dispatch(b->loop); /* returns only if the stream has left nothing behind */
    assert_false(b->connected || b->done);
}

static void echo(struct bufferevent *server, void *context)
{
    (void)context;
    bufferevent_write_buffer(server, bufferevent_get_input(server));
}

static void carries_a_large_message_in_pieces(void **state)
{
    bench *b = *state;
    resolve_to(b, "l");
    dial(b, 0, 600);
    uint32_t *message = malloc(LARGE);
    assert_non_null(message);
    for (uint32_t i = 0; i < LARGE / sizeof *message; i++)
        message[i] = i;
    evbuffer_add(adit_stream_output(b->stream), message, LARGE);
    const int fd = take_call(b, 0);
    struct bufferevent *server = bufferevent_socket_new(b->loop, fd, 0);
    bufferevent_setcb(server, echo, NULL, NULL, NULL);
    bufferevent_enable(server, EV_READ);
    for (size_t before = 0, now = 0; now < LARGE && !b->done; before = now) {
        event_base_loop(b->loop, EVLOOP_ONCE);
        now = b->input ? evbuffer_get_length(b->input) : 0;
        assert_true(now - before <= 64 << 10);
    }
    assert_true(b->input && memcmp(evbuffer_pullup(b->input, LARGE), message, LARGE) == 0);
    bufferevent_free(server);
    free(message);
    shutdown(fd, SHUT_RDWR);
    RUN_UNTIL(b, b->done);
    assert_string_equal(b->err.message, "the pool closed the connection");
}

static void on_reply(void *context, const adit_http_reply *reply)
{
    bench *b = context;
    b->done = true;
    b->reply = *reply;
}

static void post(bench *b, const char *json, bool only_once, double seconds)
{
    if (!b->http)
        b->http = adit_http_open(b->loop, &b->url, NULL, NULL, &b->err);
    b->done = false;
    adit_http_send(b->http, &(adit_http_request){"/", json, 1000, seconds, only_once}, on_reply, b);
}

static void hear(bench *b, int fd)
{
    char request[1000];
    RUN_UNTIL(b, read(fd, request, sizeof request) > 0);
}

static void answer(bench *b, int fd, const char *reply)
{
    hear(b, fd);
    assert_int_equal(write(fd, reply, strlen(reply)), strlen(reply));
}

/* Leaves the client with a connection that it keeps, and returns the server's end. */
static int first_exchange(bench *b)
{
    resolve_to(b, "l");
    post(b, "1", false, 600);
    const int fd = take_call(b, 0);
    answer(b, fd, EMPTY_REPLY);
    RUN_UNTIL(b, b->done);
    assert_int_equal(b->reply.status, 200);
    return fd;
}

static void a_request_that_may_go_only_once_is_not_repeated(void **state)
{
    bench *b = *state;
    const int kept = first_exchange(b);
    post(b, "2", true, 600);
    const int fresh = take_call(b, 0);
    hear(b, fresh);
    shutdown(fresh, SHUT_RDWR);
    RUN_UNTIL(b, b->done);
    assert_true(b->reply.status == 0 && b->reply.sent);
    char byte = 0;
    assert_true(read(kept, &byte, 1) <= 0 && accept(b->listeners[0], NULL, NULL) < 0);
}

static void a_request_on_a_kept_connection_that_died_counts_as_sent(void **state)
{
    bench *b = *state;
    const int kept = first_exchange(b);
    post(b, "2", false, 600);
    hear(b, kept);
    shutdown(b->listeners[0], SHUT_RDWR);
    shutdown(kept, SHUT_RDWR);
    RUN_UNTIL(b, b->done);
    assert_true(b->reply.status == 0 && b->reply.sent);
    assert_non_null(strstr(b->reply.failure.message, "cannot connect"));
}

static void a_request_that_found_no_connection_is_not_sent(void **state)
{
    bench *b = *state;
    static const char *const cases[] = {"", "r", "h"};
    for (size_t i = 0; i < ADIT_COUNT(cases); i++) {
        resolve_to(b, cases[i]);
        post(b, "1", true, *cases[i] == 'h' ? 0.2 : 600);
        RUN_UNTIL(b, b->done);
        assert_true(b->reply.status == 0 && !b->reply.sent);
        adit_http_close(b->http);
        b->http = NULL;
    }
}

static void a_node_that_fails_does_not_hide_the_next_address(void **state)
{
    bench *b = *state;
    resolve_to(b, "ll");
    for (size_t i = 0; i < 3; i++) {
        post(b, "1", false, 600);
        answer(b, take_call(b, i % 2), "no\r\n");
        RUN_UNTIL(b, b->done);
        assert_int_equal(b->reply.status, 0);
    }
}

static void headers_that_are_cut_short_are_no_reply(void **state)
{
    bench *b = *state;
    resolve_to(b, "l");
    post(b, "1", true, 600);
    const int fd = take_call(b, 0);
    answer(b, fd, "HTTP/1.1 200 OK\r\nServer: x\r\n");
    shutdown(fd, SHUT_WR);
    RUN_UNTIL(b, b->done);
    assert_non_null(strstr(b->reply.failure.message, "before a whole reply"));
}

static void a_flood_during_an_upload_is_refused(void **state)
{
    bench *b = *state;
    resolve_to(b, "l");
    char *json = calloc(LARGE + 1, 1);
    assert_non_null(json);
    post(b, memset(json, '1', LARGE), true, 600);
    const int fd = take_call(b, 0);
    answer(b, fd, "HTTP/1.1 200 OK\r\n\r\n"); /* and no more of the request is read */
    for (size_t taken = 0; !b->done; turn(b)) {
        const ssize_t size = write(fd, json, 64 << 10);
        taken += size > 0 ? (size_t)size : 0;
        assert_true(taken < 64 << 20);
    }
    free(json);
    assert_true(b->reply.sent);
    assert_non_null(strstr(b->reply.failure.message, "longer than the limit"));
}

static int set_up(void **state)
{
    resolver.asked = resolver.released = 0;
    bench *b = *state = calloc(1, sizeof *b);
    return b && (b->loop = event_base_new()) && adit_url_set_peer(&b->url, "a.invalid", 1) ? 0 : -1;
}

static int tear_down(void **state)
{
    bench *b = *state;
    adit_stream_close(b->stream);
    adit_http_close(b->http);
    for (size_t i = 0; i < b->fd_count; i++)
        close(b->fds[i]);
    event_base_free(b->loop);
    free(b);
    return 0;
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    signal(SIGPIPE, SIG_IGN);
    const struct CMUnitTest tests[] = {
        TEST(passes_addresses_that_refuse_or_hang),
        TEST(begins_where_it_is_told_to),
        TEST(says_why_it_failed),
        TEST(a_slow_resolver_is_reported_and_waited_for),
        TEST(a_hung_resolver_does_not_hold_up_closing),
        TEST(carries_a_large_message_in_pieces),
        TEST(a_request_that_may_go_only_once_is_not_repeated),
        TEST(a_request_on_a_kept_connection_that_died_counts_as_sent),
        TEST(a_request_that_found_no_connection_is_not_sent),
        TEST(a_node_that_fails_does_not_hide_the_next_address),
        TEST(headers_that_are_cut_short_are_no_reply),
        TEST(a_flood_during_an_upload_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
