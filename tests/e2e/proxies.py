"""A SOCKS5 and HTTP proxy on loopback. It knows one name, and connects only to loopback."""

import base64
import contextlib
import select
import socket
import socketserver
import threading

NAME = "behind-the-proxy.invalid"


class Handler(socketserver.StreamRequestHandler):
    rbufsize = 0

    def take(self, count):
        return self.request.recv(count, socket.MSG_WAITALL)

    def counted(self):
        return self.take(self.take(1)[0])

    def greet_socks(self):
        self.counted()
        self.wfile.write(b"\5\2" if self.server.login else b"\5\0")
        if self.server.login:
            self.take(1)
            good = b":".join([self.counted(), self.counted()]) == self.server.login
            self.wfile.write(b"\1\0" if good else b"\1\1")
            if not good:
                return None
        kind = self.take(4)[3]
        host = self.counted().decode() if kind == 3 else socket.inet_ntoa(self.take(4))
        port = int.from_bytes(self.take(2), "big")
        return host, port, b"\5\0\0\1" + bytes(6), b"\5\4\0\1" + bytes(6)

    def greet_http(self):
        head = b"".join(iter(lambda: self.rfile.readline().lstrip(b"\r\n"), b""))
        if self.server.login and base64.b64encode(self.server.login) not in head:
            self.wfile.write(b"HTTP/1.1 407 No\r\nContent-Length: 0\r\n\r\n")
            return None
        host, _, port = head.split()[1].decode().rpartition(":")
        return host, int(port), b"HTTP/1.1 200 OK\r\n\r\n", b"HTTP/1.1 502 No\r\n\r\n"

    def handle(self):
        with contextlib.suppress(OSError, IndexError):
            if asked := self.greet_socks() if self.take(1) == b"\5" else self.greet_http():
                self.serve(*asked)

    def serve(self, host, port, yes, no):
        self.server.asked.append((host, port))
        if host not in (NAME, "127.0.0.1"):
            self.wfile.write(no)
            return
        with socket.create_connection(("127.0.0.1", port)) as far:
            self.wfile.write(yes)
            other = {far: self.request, self.request: far}
            while data := (side := select.select(list(other), [], [])[0][0]).recv(65536):
                other[side].sendall(data)


class Proxy(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, login=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.login, self.asked = login, []
        self.address = f"127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
