"""What the loopback nodes share: an HTTP server that can be told to misbehave."""

import collections
import contextlib
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from driver import free_port, wait_until


def raw(data, then=b""):
    """A fault: sends `data` in place of a reply, and `then` over and over; then hangs up."""
    def send(handler):
        handler.close_connection = True
        handler.wfile.write(data)
        while then:
            handler.wfile.write(then)
    return send


def silence(handler):
    """A fault: says nothing until the client hangs up."""
    handler.close_connection = True
    handler.rfile.read()


hang_up = raw(b"")


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    served = 0  # requests on this connection

    def do_GET(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        self.served += 1
        answer = self.server.node.dispatch(self)
        if callable(answer):
            answer(self)
        else:
            self.send(*answer)

    do_POST = do_GET

    def send(self, status, text):
        body = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        if self.server.node.chunked:
            self.send_header("Transfer-Encoding", "chunked")
            chunks = [body[at:at + 100_000] for at in range(0, len(body), 100_000)] + [b""]
            body = b"".join(b"%x\r\n%s\r\n" % (len(chunk), chunk) for chunk in chunks)
        else:
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
        self.close_connection = not self.server.node.keep_alive

    def date_time_string(self, timestamp=None):
        return super().date_time_string(self.server.node.now())

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self, node, address):
        self.address_family = socket.AF_INET6 if ":" in address[0] else socket.AF_INET
        self.node = node
        self.clients = set()
        super().__init__(address, Handler)

    def server_bind(self):
        """As HTTPServer's, but without looking the address up."""
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.socket.bind(self.server_address)

    def finish_request(self, request, client_address):
        self.node.connections += 1
        with contextlib.suppress(OSError):
            if self.node.tls:
                request = self.node.tls.wrap_socket(request, server_side=True)
            self.clients.add(request)
            try:
                super().finish_request(request, client_address)
            finally:
                self.clients.discard(request)
                request.close()


class HttpNode:
    """A subclass names each request's route, and answers it with (status, text).

    A fault stands in for that answer: another (status, text), or a function of the handler.
    `once[route]` lists faults for the next requests; `always[route]` lasts until it is deleted,
    and `always[None]` covers every route.
    """

    def __init__(self, host="127.0.0.1", port=0, tls=None):
        self.host, self.tls = host, tls
        self.port = port or (free_port() if host == "127.0.0.1" else 0)
        self.lock = threading.RLock()
        self.once = collections.defaultdict(list)
        self.always = {}
        self.requests = collections.Counter()  # by route
        self.last_request = None
        self.connections = 0
        self.chunked = False
        self.keep_alive = True  # if not, it hangs up after each reply without having said so
        self.clock_offset = 0
        self.blocks = []  # those that it accepted
        self.mistakes = []  # of the miner's, in words
        self.server = None

    @property
    def url(self):
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{'https' if self.tls else 'http'}://{host}:{self.port}"

    def now(self):
        return time.time() + self.clock_offset

    def start(self):
        self.server = Server(self, (self.host, self.port))
        self.port = self.server.socket.getsockname()[1]
        threading.Thread(target=self.server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def stop(self):
        """Closes the port and every connection. start() opens the same port again."""
        server, self.server = self.server, None
        if server:
            server.shutdown()
            server.server_close()
            for client in list(server.clients):
                with contextlib.suppress(OSError):
                    socket.socket.shutdown(client, socket.SHUT_RDWR)

    @contextlib.contextmanager
    def not_accepting(self):
        """Open connections are served, and new ones hang, because the port's queue is full."""
        self.server.shutdown()
        with contextlib.ExitStack() as stack:
            for _ in range(self.server.request_queue_size + 2):
                filler = stack.enter_context(socket.socket(self.server.address_family))
                filler.setblocking(False)
                filler.connect_ex((self.host, self.port))
            try:
                yield
            finally:
                threading.Thread(target=self.server.serve_forever, args=[0.02], daemon=True).start()

    __enter__ = start

    def __exit__(self, *exception):
        self.stop()

    def dispatch(self, handler):
        with self.lock:
            route = self.route(handler)
            self.requests[route] += 1
            self.last_request = handler
            if handler.server is not self.server:
                return hang_up
            if self.once[route]:
                return self.once[route].pop(0)
            return self.always.get(route) or self.always.get(None) or self.answer(route, handler)

    def wait_blocks(self, count=1):
        """Waits for that many more blocks, and returns them. Fails on any mistake."""
        first = len(self.blocks)
        wait_until(lambda: len(self.blocks) >= first + count or self.mistakes, f"{count} blocks",
                   timeout=300)  # PoCL on a busy machine expects a Neptune block in 10 s or more
        assert not self.mistakes
        return self.blocks[first:first + count]

    def wait_requests(self, route, count=1):
        goal = self.requests[route] + count
        wait_until(lambda: self.requests[route] >= goal, f"{count} more requests for {route}")

    def serve_until_interrupted(self, command):
        with self, contextlib.suppress(KeyboardInterrupt):
            print(command.format(url=self.url), flush=True)
            blocks = mistakes = 0
            while True:
                time.sleep(0.1)
                for blocks, block in enumerate(self.blocks[blocks:], blocks + 1):
                    print(f"accepted block {block.height}", flush=True)
                for mistakes, mistake in enumerate(self.mistakes[mistakes:], mistakes + 1):
                    print(f"refused: {mistake}", flush=True)
