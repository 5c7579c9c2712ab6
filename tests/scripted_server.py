"""A real HTTP server that speaks OpenAI's chat protocol, with replies from a script.

It stands in for no model.
"""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from mattock.llm import ModelConfig


class Raw(NamedTuple):
    """A response as it is, after a delay."""

    status: int = 200
    body: str = ""
    delay: float = 0


def completion(text, finish_reason="stop", usage=(100, 10)):
    counts = usage and {"prompt_tokens": usage[0], "completion_tokens": usage[1]}
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}
    return Raw(body=json.dumps({"choices": [choice], "usage": counts}))


def fenced(code):
    return f"Here is the code.\n```python\n{code.strip()}\n```\nThat should do it."


class ScriptedServer:
    """Each reply is text, a dict to send as JSON, a `Raw`, or a function from the request to one of those.

    Once they run out it answers 401, which stops a run at once.
    """

    def __init__(self, *replies):
        self.replies, self.requests, self.keys = list(replies), [], []
        script = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                script.requests.append(request)
                script.keys.append(self.headers["Authorization"])
                reply = script.replies.pop(0) if script.replies else Raw(401, "the script has run out")
                reply = reply(request) if callable(reply) else reply
                if not isinstance(reply, Raw):
                    reply = completion(reply if isinstance(reply, str) else json.dumps(reply))
                time.sleep(reply.delay)
                self.send_response(reply.status)
                self.send_header("Content-Type", "application/json")
                self.send_header("Retry-After-Ms", "1")
                self.end_headers()
                self.wfile.write(reply.body.encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *_: None  # a client that has timed out is gone
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        self.flags = ["--model", "scripted", "--base-url", self.url]

    def config(self, **settings):
        return ModelConfig("scripted", self.url, **settings)

    def prompt(self, index=-1):
        return "\n".join(message["content"] for message in self.requests[index]["messages"])

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
