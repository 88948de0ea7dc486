"""Throwaway MariaDB and MySQL servers on loopback, and the tests' way into them."""

import os
import secrets
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path
from types import MappingProxyType

import pymysql

from tests.support.engines import Cursors, Engine, Sql, literal
from tests.support.processes import free_port, listens, private_home, serving, unprivileged


def find_server(dialect):
    if dialect == "mariadb":
        return shutil.which("mariadbd", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    # On the PATH, `mysqld` is often MariaDB.
    folder = os.environ.get("SQLDECOMP_TEST_MYSQL")
    return folder and shutil.which("mysqld", path=Path(folder, "bin"))


@contextmanager
def running_server(dialect, program):
    account = unprivileged()
    home, port = private_home(account), free_port()
    # A server that starts deletes the temporary tables in its tmpdir, whoever made them.
    common = ["--no-defaults", f"--datadir={home / 'data'}", f"--tmpdir={home}"]
    if dialect == "mariadb":
        setup = ["mariadb-install-db", *common, "--auth-root-authentication-method=normal"]
        setup.append("--skip-test-db")
        own = ["--character-set-server=utf8mb4", "--innodb-buffer-pool-size=256M"]
    else:
        setup, own = [program, *common, "--initialize-insecure"], ["--mysqlx=OFF", "--skip-log-bin"]
    own += [f"--port={port}", "--bind-address=127.0.0.1", f"--socket={home / 'socket'}"]
    own += [f"--pid-file={home / 'pid'}", "--innodb-flush-log-at-trx-commit=0"]
    try:
        subprocess.run(setup, cwd=home, capture_output=True, check=True, **account)
        with serving([program, *common, *own], home, lambda: listens(port), **account):
            root = MySQL(dialect, port, "mysql", "root", "")
            password = secrets.token_hex(12)
            root.run(f"ALTER USER root@localhost IDENTIFIED BY '{password}'")
            yield MySQL(dialect, port, "mysql", "root", password)
    finally:
        shutil.rmtree(home)


class MySQL(Engine):
    types = MappingProxyType({"REAL": "FLOAT", "TIMESTAMP": "DATETIME(6)", "BYTEA": "BLOB"})

    def __init__(self, dialect, port, database, user, password):
        self.dialect, self.port, self.user, self.password = dialect, port, user, password
        self.default_schema = database
        self.source = f"mysql://{user}:{password}@127.0.0.1:{port}/{database}"

    def connect(self):
        connection = pymysql.connect(
            host="127.0.0.1",
            port=self.port,
            user=self.user,
            password=self.password,
            database=self.default_schema,
            autocommit=True,
            # The second mode would misread a careless NOT.
            sql_mode="ANSI_QUOTES,HIGH_NOT_PRECEDENCE",
        )
        return Cursors(connection)

    def cell(self, value, type_):
        return literal(value if isinstance(value, Sql) else _escaped(value))

    def is_busy(self):
        return self.count("information_schema.processlist", "info LIKE 'SELECT COUNT%`endless`'")

    @contextmanager
    def new_database(self, name):
        self.run(f"CREATE DATABASE {name}")
        yield MySQL(self.dialect, self.port, name, self.user, self.password)
        self.run(f"DROP DATABASE {name}")

    def new_reader(self):
        """The same database, as seen by a new user with only SELECT."""
        user = f"reader_{self.default_schema}"
        self.run(
            f"CREATE USER {user}@localhost IDENTIFIED BY '{self.password}'",
            f"GRANT SELECT ON {self.default_schema}.* TO {user}@localhost",
        )
        return MySQL(self.dialect, self.port, self.default_schema, user, self.password)


def _escaped(value):
    return value.replace("\\", "\\\\") if isinstance(value, str) else value
