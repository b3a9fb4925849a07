"""Serves the page and its stories on loopback. It needs only the standard library's server."""

import hmac
import socketserver
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from pathlib import Path, PurePath

from pydantic import BaseModel, ConfigDict, Field

from game_mod.protocol import admission
from game_mod.protocol.errors import ProblemError, ToolError, refusal
from game_mod.protocol.http import Reply, error_reply, json_reply
from game_mod.protocol.parsing import parse_query
from game_mod.tools.viewer import access
from game_mod.tools.viewer.comparison import compare
from game_mod.tools.viewer.messages import Sources
from game_mod.tools.viewer.sources import Stories

# The mod uses port 15526, and the gateway 15527.
DEFAULT_PORT = 15528
# A browser opens six connections, and each connection takes a thread.
MOST_CONNECTIONS = 128
_IDLE_SECONDS = 10

_PAGE = Path(__file__).with_name("page")
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
# Even if some text did become markup, it could neither run nor fetch anything.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'"
)
_HEADERS = (
    ("Content-Security-Policy", _POLICY),
    ("Cross-Origin-Resource-Policy", "same-origin"),
    ("Referrer-Policy", "no-referrer"),
    ("X-Content-Type-Options", "nosniff"),
    ("Cache-Control", "no-store"),
)


class _Query(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    run: str | None = None
    """Without it, this is whichever run has that name now."""
    beside: str = ""
    beside_run: str | None = None
    story: str = ""
    """The id of the story that the page has. The numbers below mean nothing in another."""
    version: int = -1
    index: int = Field(0, ge=0)


@contextmanager
def serving(
    stories: Stories, port: int | None = None, default: int = DEFAULT_PORT
) -> Iterator[str]:
    """Serve until the block ends, and yield the page's URL, which has the secret in it.

    Without a `port`, it is the default one, or any free one if that is taken.
    """
    secret = access.kept_secret()
    with closing(stories), _listen(stories, secret, port, default) as server:
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}/{secret}/"
        finally:
            server.shutdown()


def _listen(stories: Stories, secret: str, port: int | None, default: int) -> "_Server":
    if port is None:
        with suppress(OSError):
            return _Server(stories, secret, default)
    try:
        return _Server(stories, secret, port or 0)
    except OSError as error:
        cause = f"cannot listen on port {port}: {error.strerror}"
        raise ToolError("listen_failed", cause, "Give --port another, or 0 for any.") from error


def _answer(stories: Stories, secret: str, target: str) -> Reply:
    path, _, query_text = target.removeprefix("/").partition("?")
    first, _, rest = path.partition("/")
    if hmac.compare_digest(first.encode(), secret.encode()):
        path = rest
    # The page's own files need no secret, so that a link in a published report needs none.
    elif "/" in path:
        remedy = "Open the address that the viewer printed, once in this browser."
        raise refusal(401, "unauthorized", "The viewer's secret is missing or wrong.", remedy)
    if path == "api/sources":
        return json_reply(200, Sources(sources=stories.sources()))
    if path not in ("api/update", "api/view", "api/rivals", "api/comparison"):
        return _page_file(path or "index.html")
    query = parse_query(_Query, query_text)
    assert isinstance(query, _Query)
    if path == "api/rivals":
        return json_reply(200, Sources(sources=stories.rivals(query.name, query.run)))
    story = stories.story(query.name, query.run)
    if path == "api/comparison":
        return json_reply(200, compare(story, stories.story(query.beside, query.beside_run)))
    is_known = query.story == story.id
    if path == "api/update":
        if is_known and query.version == story.version:
            return Reply(204, b"")
        return json_reply(200, story.update(query.index if is_known else 0))
    if is_known and (view := story.view_json(query.index)):
        return Reply(200, view)
    raise refusal(404, "no_such_decision", "The story has no such decision.", "Ask for an update.")


def _page_file(name: str) -> Reply:
    if name not in (one.name for one in _PAGE.iterdir() if one.suffix in _TYPES):
        raise refusal(404, "route_not_found", "The viewer has no such page.", "Open its root.")
    kind = f"{_TYPES[PurePath(name).suffix]}; charset=utf-8"
    return Reply(200, (_PAGE / name).read_bytes(), content_type=kind)


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = MOST_CONNECTIONS
    # On Windows this option would let two viewers listen on one port.
    allow_reuse_address = sys.platform != "win32"

    def __init__(self, stories: Stories, secret: str, port: int) -> None:
        self.stories = stories
        self.secret = secret
        self.places = threading.BoundedSemaphore(MOST_CONNECTIONS)
        self.is_closed = False
        super().__init__(("127.0.0.1", port), _Handler)

    def server_close(self) -> None:
        self.is_closed = True
        super().server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    timeout = _IDLE_SECONDS
    disable_nagle_algorithm = True
    server: _Server

    def handle(self) -> None:
        if self.server.places.acquire(blocking=False):
            try:
                with suppress(ConnectionError):
                    ends = self.client_address, self.connection.getsockname()
                    self._is_of_another_account = access.is_of_another_account(*ends)
                    super().handle()
            finally:
                self.server.places.release()

    def _respond(self) -> None:
        # A page's connection outlasts the server, and must not make it seem to be there still.
        if self.server.is_closed:
            self.close_connection = True
            return
        # No request needs a body. An unread one would be taken for the next request.
        if "content-length" in self.headers or "transfer-encoding" in self.headers:
            self.close_connection = True
        try:
            fields = ((name.encode(), value.encode()) for name, value in self.headers.items())
            access.admit(self.command, admission.join_headers(fields))
            if self._is_of_another_account:
                remedy = "Start a viewer under the account that you watch from."
                raise refusal(403, "another_account", "This viewer is another account's.", remedy)
            reply = _answer(self.server.stories, self.server.secret, self.path)
        except ProblemError as error:
            reply = error_reply(error)
        self.send_response(reply.status)
        content = [("Content-Type", reply.content_type), ("Content-Length", str(len(reply.body)))]
        for name, value in (*_HEADERS, *reply.headers, *(content if reply.body else ())):
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(reply.body)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = _respond

    def log_message(self, format: str, *args: object) -> None:
        """Log nothing, because the page asks several times a second."""
