import json
import secrets

from websockets.sync.client import connect


def socket_of(url, **options):
    return connect(url.replace("http", "ws", 1) + "socket", proxy=None, max_size=None, **options)


class RawPage:
    """Speaks as the play page does, without a browser."""

    def __init__(self, url, role="player", identity=None, **options):
        self.socket, self.identity = socket_of(url, **options).__enter__(), identity or secrets.token_hex(8)
        self.send("hello", identity=self.identity, role=role)

    def send(self, kind, **fields):
        self.socket.send(json.dumps({"type": kind, **fields}))

    def receive(self, seconds=20):
        packet = self.socket.recv(seconds)
        return json.loads(packet[4 : 4 + int.from_bytes(packet[:4], "little")])

    def until(self, condition=bool):
        for _ in range(2000):
            status = self.receive()
            self.send("seen")
            if condition(status):
                return status
        raise AssertionError(f"never so: {status}")

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.socket.close()
