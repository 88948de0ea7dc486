"""The real ClickHouse engine, from chdb, behind as much of its HTTP interface as clients need.

Usage: python serve_clickhouse.py PORT. The data goes into the current folder.
https://clickhouse.com/docs/interfaces/http
"""

import base64
import re
import sys
import threading
from collections import OrderedDict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import chdb

PASSWORD = "sesame"
USERS = {
    "default": "readonly = 0",
    "reader": "readonly = 1",
    "analyst": "readonly = 2",
    "guest": "max_result_rows = 9000, result_overflow_mode = 'break', readonly = 1",
}
"""chdb has no users of its own, but it enforces these settings."""
_TRANSPORT = {"query", "query_id", "database", "session_id", "session_timeout"}
_TRANSPORT |= {"wait_end_of_query", "client_protocol_version"}
_KILL_BY_COMMENT = r"\1 splitByChar(' ', query)[2] = \2"
_KEPT_SESSIONS = 12
_sessions = OrderedDict()
_lock = threading.Lock()


class Session:
    def __init__(self, user):
        self.connection = chdb.connect("data")
        self.busy = threading.Lock()
        self.settings = {}
        # Otherwise a CASE or a UNION of types that don't fit together would pass unnoticed.
        self.connection.query("SET use_variant_as_common_type = 0")
        self.connection.query(f"SET {USERS[user]}")

    def run(self, sql, parameters):
        for name, value in parameters.items():
            if self.settings.get(name) != value:
                if name == "database":
                    self.connection.query(f"USE `{value}`")
                elif name not in _TRANSPORT:
                    self.connection.query(f"SET {name} = '{value}'")
                self.settings[name] = value
        # chdb makes up its own ids, so a statement carries the client's in a comment.
        sql = re.sub(r"^(KILL QUERY +WHERE) query_id = ('.*')", _KILL_BY_COMMENT, sql)
        if "query_id" in parameters:
            sql = f"/* {parameters['query_id']} */ {sql}"
        asked = re.search(r"\n FORMAT (\w+)$", sql)
        sql, form = (sql[: asked.start()], asked[1]) if asked else (sql, "TabSeparated")
        return self.connection.query(sql, form).bytes()


def session_for(user, name):
    with _lock:
        key = user, name or object()
        session = _sessions[key] = _sessions.pop(key, None) or Session(user)
        for old in list(_sessions)[:-_KEPT_SESSIONS]:
            if not _sessions[old].busy.locked():
                _sessions.pop(old).connection.close()
        return session


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        parameters = dict(parse_qsl(urlsplit(self.path).query))
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        signed = base64.b64decode(self.headers.get("Authorization", "").removeprefix("Basic "))
        user, _, password = signed.decode().partition(":")
        if user not in USERS or password != PASSWORD:
            return self.fail(
                f"Code: 516. DB::Exception: {user}: Authentication failed. (AUTHENTICATION_FAILED)"
            )
        session = session_for(user, parameters.get("session_id"))
        if not session.busy.acquire(blocking=False):
            return self.fail("Code: 373. DB::Exception: Session is locked. (SESSION_IS_LOCKED)")
        try:
            result = session.run(parameters.get("query", "") + body, parameters)
        except RuntimeError as error:
            return self.fail(str(error))
        finally:
            session.busy.release()
        return self.answer(200, result)

    def fail(self, message):
        code = re.search(r"Code: (\d+)", message)
        self.answer(500, message.encode(), {"X-ClickHouse-Exception-Code": code[1] if code else 0})

    def answer(self, status, body, headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    keeps_the_engine_running = Session("default")
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
