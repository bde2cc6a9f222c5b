"""Throwaway engines on which exported SQL is run. Servers listen only on a socket of their own, or on loopback."""

import math
import os
import shutil
import sqlite3
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import pandas as pd
import psycopg
import pymysql
import sqlglot
from sqlglot import exp
lazy from pyspark.sql import SparkSession

from indecision_app.exports import SQL_DIALECTS


@dataclass(frozen=True)
class Engine:
    name: str
    dialects: tuple[str, ...]
    cursor: Any
    single: str = "REAL"
    placeholder: str = "%s"
    most_characters: float = math.inf
    timestamp: str = "TIMESTAMP"

    def load(self, rows: pd.DataFrame) -> None:
        """Make the rows a table `scored`, with columns of the same types. Decimals stay decimals."""
        self._create(rows.reset_index(drop=True).reset_index(names="row_order"))

    def select(self, expression: str) -> list[Any]:
        """The expression's value on each of those rows."""
        return [value for (value,) in self.run(f"SELECT {expression} FROM scored ORDER BY row_order")]

    def run(self, statement: str) -> list[Any]:
        self.cursor.execute(statement)
        return list(self.cursor.fetchall()) if self.cursor.description else []

    def _create(self, rows: pd.DataFrame) -> None:
        types = {"int64": "BIGINT", "float64": "DOUBLE PRECISION", "float32": self.single}
        types |= {"datetime64[us]": self.timestamp, "datetime64[us, UTC]": "TIMESTAMP WITH TIME ZONE"}
        quoted = SQL_DIALECTS[self.dialects[0]].quoted
        columns = [
            f"{quoted(name)} {types.get(str(cells.dtype)) or _other_type(cells)}" for name, cells in rows.items()
        ]
        self.run("DROP TABLE IF EXISTS scored")
        self.run(f"CREATE TABLE scored ({', '.join(columns)})")
        self._insert(rows)

    def _insert(self, rows: pd.DataFrame) -> None:
        places = ", ".join([self.placeholder] * rows.shape[1])
        self.cursor.executemany(f"INSERT INTO scored VALUES ({places})", _records(rows))


class _Postgres(Engine):
    def _insert(self, rows: pd.DataFrame) -> None:
        with self.cursor.copy("COPY scored FROM STDIN") as copy:
            for record in rows.astype(object).to_numpy().tolist():  # it has NaN, so that is tried and not NULL
                copy.write_row(record)


class _Duck(Engine):
    def _create(self, rows: pd.DataFrame) -> None:
        self.run("DROP TABLE IF EXISTS scored")
        self.cursor.from_df(rows).create("scored")


class _StandIn(_Duck):
    """DuckDB in the place of an engine that is not here. Its text ignores case, as that engine's may."""

    def _create(self, rows: pd.DataFrame) -> None:
        super()._create(rows)
        for name in rows.select_dtypes("str") if self.dialects != ("spark",) else ():
            self.run(f"ALTER TABLE scored ALTER {SQL_DIALECTS['sql'].quoted(name)} TYPE TEXT COLLATE NOCASE")

    def select(self, expression: str) -> list[Any]:
        tree = sqlglot.parse_one(expression, self.dialects[0])
        for node in list(tree.find_all(exp.DataType, exp.Collate, exp.National, exp.Anonymous)):
            if isinstance(node, exp.Collate):  # the dialects name only collations that compare exactly
                node.set("expression", exp.to_identifier("C", quoted=True))
                node.replace(brackets := exp.Paren())
                brackets.set("this", node)
            elif isinstance(node, exp.National):
                node.replace(exp.Literal.string(node.name))
            elif isinstance(node, exp.Anonymous):
                node.set("this", {"NCHAR": "CHR"}.get(node.name, node.name))
            elif node.is_type("float"):  # SQL Server's is a double, which sqlglot takes for a single
                node.replace(exp.DataType.build("double"))
        return super().select(tree.sql("duckdb", copy=False))


class _Spark(Engine):
    """Its `cursor` is the SparkSession."""

    def run(self, statement: str) -> list[Any]:
        return self.cursor.sql(statement).collect()

    def _create(self, rows: pd.DataFrame) -> None:
        path = Path(self.cursor.conf.get("spark.local.dir"), f"{time.monotonic_ns()}.parquet")
        rows.set_axis([f"c{k}" for k in range(rows.shape[1])], axis=1).to_parquet(path)
        self.cursor.read.parquet(str(path)).toDF(*rows).createOrReplaceTempView("scored")

    def select(self, expression: str) -> list[Any]:
        """Sorting there would work every value out twice."""
        return [value for _, value in sorted(self.run(f"SELECT row_order, {expression} AS decision FROM scored"))]


def _other_type(cells: pd.Series) -> str:
    return "DECIMAL(20, 8)" if pd.api.types.infer_dtype(cells) == "decimal" else "TEXT"


def _records(rows: pd.DataFrame) -> list[list[Any]]:
    return rows.astype(object).where(rows.notna(), None).to_numpy().tolist()


@contextmanager
def sqlite() -> Iterator[Engine]:
    with closing(sqlite3.connect(":memory:")) as connection:
        yield Engine("SQLite", ("standard",), connection.cursor(), placeholder="?")


@contextmanager
def duck() -> Iterator[Engine]:
    with duckdb.connect() as connection:
        yield _Duck("DuckDB", ("standard",), connection)


@contextmanager
def stand_in(dialect: str) -> Iterator[Engine]:
    with duckdb.connect() as connection:
        yield _StandIn(f"{dialect} on DuckDB", (dialect,), connection, most_characters=500_000)  # more take gigabytes


@contextmanager
def postgres() -> Iterator[Engine]:
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"), default=Path())
    with _folder() as folder:
        setup = [programs / "initdb", "-D", "data", "-U", "test", "-E", "UTF8", "--no-sync"]
        server = [programs / "postgres", "-D", "data", "-k", folder, "-c", "listen_addresses=", "-c", "jit=off", "-F"]
        options = {"host": folder, "user": "test", "dbname": "postgres", "autocommit": True}
        with _served(folder, setup, server, lambda: psycopg.connect(**options)) as connection:
            yield _Postgres("PostgreSQL", ("standard", "postgres"), connection.cursor())


@contextmanager
def mariadb() -> Iterator[Engine]:
    server = shutil.which("mariadbd") or "/usr/sbin/mariadbd"
    with _mysql_like("MariaDB", ["mariadb-install-db"], server) as engine:
        yield engine


@contextmanager
def mysql(server: str) -> Iterator[Engine]:
    with _mysql_like("MySQL", [server, "--initialize-insecure"], server, "--mysqlx=OFF") as engine:
        yield engine


@contextmanager
def _mysql_like(name: str, installer: list[str], program: str, *flags: str) -> Iterator[Engine]:
    with _folder() as folder:
        shared = ["--no-defaults", f"--datadir={folder}/data"]
        server = [program, *shared, f"--socket={folder}/socket", *flags]
        server += ["--skip-networking", "--skip-grant-tables", "--default-storage-engine=MyISAM"]
        options = {"unix_socket": f"{folder}/socket", "user": "test", "charset": "utf8mb4"}
        setup = [installer[0], *shared, *installer[1:]]
        with _served(folder, setup, server, lambda: pymysql.connect(**options)) as connection:
            engine = Engine(name, ("mysql",), connection.cursor(), single="FLOAT", timestamp="DATETIME(6)")
            engine.run("CREATE DATABASE scores CHARACTER SET utf8mb4")
            engine.run("USE scores")
            yield engine


@contextmanager
def spark() -> Iterator[Engine]:
    with TemporaryDirectory() as folder:
        settings = {
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.driver.memory": "4g",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.local.dir": folder,
            "spark.sql.warehouse.dir": folder,
            "spark.sql.shuffle.partitions": "1",
        }
        os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
        with SparkSession.builder.master("local[1]").config(map=settings).getOrCreate() as session:
            session.sparkContext.setLogLevel("OFF")
            yield _Spark("Spark", ("spark",), session)


_USER = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None  # neither server runs as root


@contextmanager
def _folder() -> Iterator[str]:
    with TemporaryDirectory() as folder:
        if _USER:
            shutil.chown(folder, _USER)
        yield folder


def _installed(program: str | Path) -> str:
    if found := shutil.which(program):
        return found
    raise FileNotFoundError(f"{program} is not installed")


@contextmanager
def _served(folder: str, setup: list[Any], command: list[Any], connect: Callable[[], Any]) -> Iterator[Any]:
    # Looked up before the user changes: searching root's path as nobody ends in PermissionError, not in "missing".
    setup, command = ([_installed(program), *arguments] for program, *arguments in (setup, command))
    quiet: dict[str, Any] = {"cwd": folder, "user": _USER, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    subprocess.run(setup, check=True, **quiet)
    with subprocess.Popen(command, **quiet) as server:
        try:
            for _ in range(300):
                with suppress(psycopg.OperationalError):  # PostgreSQL has its socket before it is ready
                    if any(path.is_socket() for path in Path(folder).iterdir()):
                        connection = connect()
                        break
                time.sleep(0.1)
            else:
                raise RuntimeError(f"{command[0]} did not start")
            with closing(connection):
                yield connection
        finally:
            server.terminate()
