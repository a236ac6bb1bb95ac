"""A TCP or TLS server for lines of text that tests can drive, and make misbehave, from any thread.

One background thread does all the I/O. It holds `server.changed` while it handles a line.
"""

import asyncio
import socket
import struct
import threading

from driver import TIMEOUT, free_port


class Connection:
    """What is asked of a connection happens in the order in which it was asked."""

    def __init__(self, loop, writer):
        self.open = True
        self.muted = False
        self._loop = loop
        self._writer = writer
        self._outbox = asyncio.Queue()

    def write(self, data: bytes):
        self._enqueue(self._write, data)

    def pause(self, seconds):
        """Holds back all that is written after this call."""
        self._enqueue(asyncio.sleep, seconds)

    def mute(self):
        """Leaves the socket open, but sends and handles nothing more, as a dead route does."""
        self.muted = True

    def close(self, reset=False):
        self._enqueue(self._close, reset)

    def _enqueue(self, action, argument):
        if self.open:
            self._loop.call_soon_threadsafe(self._outbox.put_nowait, (action, argument))

    async def _write(self, data):
        if not self.muted and not self._writer.is_closing():
            self._writer.write(data)
            await self._writer.drain()

    async def _close(self, reset):
        if reset and not self._writer.is_closing():
            self._writer.get_extra_info("socket").setsockopt(
                socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self._writer.transport.abort()
        self._writer.close()

    async def pump(self):
        try:
            while True:
                action, argument = await self._outbox.get()
                await action(argument)
        except OSError:
            pass  # the reading side meets the same error, and ends the connection


class LineServer:
    """Subclasses define connected(connection) and received(connection, line)."""

    def __init__(self, host, port, tls):
        self.host = host
        self.changed = threading.Condition()
        self._tls = tls
        self._failure = None
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._listener = None
        self.port = port or (free_port() if host == "127.0.0.1" else 0)
        self.listen()

    def listen(self):
        """Starts listening again, on the same port, after refuse()."""
        self._listener = self._call(
            asyncio.start_server(self._serve, self.host, self.port, ssl=self._tls))
        self.port = self._listener.sockets[0].getsockname()[1]

    def refuse(self):
        """Stops listening. Open connections stay."""
        async def stop_listening():
            self._listener.close()
        self._call(stop_listening())

    def wait(self, condition, what="a condition", timeout=TIMEOUT):
        """Returns the first true value of condition(), which is tried after every event."""
        with self.changed:
            value = self.changed.wait_for(lambda: self._failure or condition(), timeout)
            if self._failure:
                raise self._failure
            assert value, f"the server waited {timeout} s for {what}: {self}"
            return value

    def close(self):
        async def cancel_all():
            self._listener.close()
            tasks = asyncio.all_tasks() - {asyncio.current_task()}
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

        if self._loop.is_closed():
            return
        self._call(cancel_all())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
        if self._failure:
            raise self._failure

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def _call(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(TIMEOUT)

    def _dispatch(self, handler, *arguments):
        with self.changed:
            try:
                handler(*arguments)
            except Exception as failure:  # raised again in the test's own thread
                self._failure = failure
            self.changed.notify_all()

    async def _serve(self, reader, writer):
        connection = Connection(self._loop, writer)
        pump = asyncio.ensure_future(connection.pump())
        self._dispatch(self.connected, connection)
        try:
            while True:
                line = await reader.readuntil(b"\n")
                if not connection.muted:
                    self._dispatch(self.received, connection, line)
        except (OSError, EOFError, asyncio.CancelledError):
            pass
        finally:
            pump.cancel()
            writer.transport.abort()
            self._dispatch(setattr, connection, "open", False)
