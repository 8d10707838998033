"""Serving the page, and the answers that it asks for, to this machine alone."""

import io
import os
import secrets
import socket
import threading
import webbrowser
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, cast

from flask import Blueprint, Flask, Response, abort, jsonify, request, send_file
from werkzeug.serving import WSGIRequestHandler, make_server

from itemsift.errors import InputError
from itemsift.explorer.findings import Findings
from itemsift.explorer.inquiries import inquiries
from itemsift.explorer.session import Session
from itemsift.inputs import read_with
from itemsift.report.page import page
from itemsift.results import formats

_LOOPBACK = "127.0.0.1"


class Explorer:
    """A running server. Its `url` holds the token that every request needs."""

    def __init__(self, sessions: Sequence[Session], listener: socket.socket) -> None:
        token, port = secrets.token_urlsafe(24), listener.getsockname()[1]
        app = application(sessions, token)
        self._sessions = sessions
        self._server = make_server(
            _LOOPBACK, port, app, threaded=True, request_handler=_Unlogged, fd=listener.fileno()
        )
        self.url = f"http://{_LOOPBACK}:{port}/{token}/"
        threading.Thread(target=self._server.serve_forever, args=[0.05], daemon=True).start()

    def close(self) -> None:
        for session in self._sessions:
            session.close()
        self._server.shutdown()
        self._server.server_close()

    def __enter__(self) -> Explorer:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Explorer at {self.url}>"


def listen(port: int | None) -> socket.socket:
    """A socket on loopback, at this port or at any free one."""
    try:
        return socket.create_server((_LOOPBACK, port or 0))
    except (OSError, OverflowError, TypeError) as error:
        cause = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else error
        raise InputError(f"Cannot use port {port!r}: {str(cause).rstrip('.')}.") from None


class _Unlogged(WSGIRequestHandler):
    def log_request(self, *_: Any, **__: Any) -> None:
        """A log would fill the terminal, and repeat the token."""


def application(sessions: Sequence[Session], token: str) -> Flask:
    """A page for each session, the first at the root."""
    app = Flask(__name__, static_folder=None)
    app.config.update(TRUSTED_HOSTS=[_LOOPBACK, "localhost"], MAX_CONTENT_LENGTH=1 << 20)

    @app.before_request
    def check_token() -> None:
        if not secrets.compare_digest(request.path.split("/")[1].encode(), token.encode()):
            abort(403, "Open the whole address that `itemsift explore` printed.")

    @app.after_request
    def keep_private(response: Response) -> Response:
        response.headers["Cache-Control"] = "no-store"
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["X-Frame-Options"] = "DENY"
        return response

    paths = [f"/{token}/", *(f"/{token}/{session.kind}/" for session in sessions[1:])]
    tabs = [(session.tab, path) for session, path in zip(sessions, paths, strict=True)]
    for session, path in zip(sessions, paths, strict=True):
        app.register_blueprint(_routes(session, tabs), url_prefix=path)
    return app


def _routes(session: Session, tabs: list[tuple[str, str]]) -> Blueprint:
    routes = Blueprint(session.kind, __name__)

    @routes.get("/")
    def show_page() -> str:
        return page(session.opening() | {"tabs": tabs}, live=True)

    @routes.post("/results/<int:id>/<question>")
    def ask(id: int, question: str) -> Response:
        """A user's mistake is an answer like any other."""
        try:
            reply = {"answer": _answerer(session, id, question)(**request.get_json())}
        except InputError as error:
            reply = {"problem": str(error)}
        return jsonify(reply | {"newest": session.newest})

    @routes.get("/results/<int:id>/<stem>.<extension>")
    def download(id: int, stem: str, extension: str) -> Response:
        name, file = f"{stem}.{extension}", io.BytesIO()
        format = formats.named_format(name) or abort(404)
        try:
            answers = session.answers(id)
            items = request.args.getlist("item")
            table = answers.all_records(items) if stem == "records" else answers.table(stem)
            (abort(404) if table is None else table).write(file, format)
        except InputError as error:
            abort(410, str(error))
        file.seek(0)
        return send_file(file, as_attachment=True, download_name=name)

    return routes


def _answerer(session: Session, id: int, question: str) -> Callable[..., object]:
    own: dict[str, Callable[..., object]] = {
        "search": partial(session.search, id),
        "progress": session.progress,
        "cancel": session.cancel,
        "result": session.result,
        "newest": lambda: None,  # every reply says which that is
    }
    if question in own:
        return own[question]
    answers = session.answers(id)
    if question not in answers.questions:
        abort(404)
    return cast(Callable[..., object], getattr(answers, question))


def explore(
    data: Any, *, port: int | None = None, browser: bool = True, **options: Any
) -> Explorer:
    """Mine, and serve the explorer in the background until it is closed or Python ends.

    Args:
        data: anything that `read` takes.
        port: by default, any free one.
        browser: open the page in a web browser.
        options: those of `read`, and those of `mine` for the first search.
    """
    with listen(port) as listener:  # first, so that a taken port costs no search
        data = read_with(data, options)
        firsts = [Findings(data, options), *inquiries(data, options)]
        explorer = Explorer(list(map(Session, firsts)), listener)
    if browser:
        # A browser that runs in the terminal would not return.
        threading.Thread(target=webbrowser.open, args=[explorer.url], daemon=True).start()
    return explorer
