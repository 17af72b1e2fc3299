import socket
import sys

import pytest

from rulegen import RulegenError
from rulegen.tables.database.connection import connect
from rulegen.tables.database.source import read_batches
from tests.helpers.engines import PASSWORD, each, url_of

servers = pytest.mark.parametrize("database", each("postgres", "mysql"), indirect=True)


def refusal(url, source="cases"):
    with pytest.raises(RulegenError) as error:
        list(read_batches(url, source))
    assert "\n" not in error.value.problems[0].message
    assert error.value.__cause__ is None
    return str(error.value)


def test_an_absent_table_is_named_and_the_password_is_not(database):
    message = refusal(url_of(database), "nowhere")
    assert "nowhere" in message
    assert PASSWORD not in message


@servers
def test_a_wrong_password_is_not_shown(database):
    message = refusal(database.url.replace(PASSWORD, "hunter2"))
    assert message.startswith("cannot connect")
    assert "hunter2" not in message


@pytest.mark.parametrize("scheme", ["postgresql", "postgres", "mysql", "mariadb+pymysql"])
def test_a_refused_connection(scheme):
    with socket.socket() as taken:
        taken.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{taken.getsockname()[1]}/shop"
        for url in (f"{scheme}://me:hunter2@{place}", f"{scheme}://me@{place}?password=hunter2"):
            message = refusal(url)
            assert message.startswith("cannot connect")
            assert place in message
            assert "hunter2" not in message


@pytest.mark.parametrize(
    ("url", "said"),
    [
        ("me:hunter2@127.0.0.1/shop", "is not a database's address"),
        ("postgresql://me:hunter2/shop", "is not a database's address"),
        ("postgresql://me:a@hunter2@127.0.0.1/shop", "%40"),
        ("nosuchengine://me:hunter2@127.0.0.1/shop", "there is no driver for `nosuchengine`"),
    ],
)
def test_a_malformed_address_is_not_quoted_back(url, said):
    message = refusal(url)
    assert said in message
    assert "hunter2" not in message


@pytest.mark.parametrize(
    ("module", "url", "extra"),
    [
        ("duckdb", "duckdb://", "duckdb"),
        ("sqlalchemy", "postgresql:///shop", "postgres"),
        ("sqlalchemy", "trino:///shop", "db"),
        ("pymysql", "mysql:///shop", "mysql"),
    ],
)
def test_a_missing_driver_says_what_to_install(monkeypatch, module, url, extra):
    monkeypatch.setitem(sys.modules, module, None)
    assert f"install `rulegen[{extra}]`" in refusal(url)


@pytest.mark.parametrize("engine", ["sqlite", "duckdb"])
def test_a_file_that_is_not_there_is_not_created(tmp_path, engine):
    with (
        pytest.raises(RulegenError, match="no such file"),
        connect(f"{engine}:///{tmp_path}/typo.db", write=True),
    ):
        pass
    assert not list(tmp_path.iterdir())


def test_reading_cannot_write(database):
    database.load("cases", {"x": "number"}, [[1.0]])
    with connect(url_of(database)) as reader, pytest.raises(RulegenError, match=r"(?i)read.?only"):
        reader.commit("DELETE FROM cases")
    refusal(url_of(database), "DELETE FROM cases")
    assert database.rows("SELECT x FROM cases")[1] == [(1.0,)]


@servers
@pytest.mark.parametrize(
    "password", ["tester", "postgres", "test", "127.0.0.1", "password", "failed", "denied", "e"]
)
def test_a_refusal_is_the_same_whatever_the_wrong_password(database, password):
    usual = refusal(database.url.replace(PASSWORD, "hunter2"))
    assert refusal(database.url.replace(PASSWORD, password)) == usual


@servers
def test_a_password_that_is_also_a_name_is_not_marked_out(database):
    assert PASSWORD in refusal(database.url, PASSWORD)
    assert "***" not in refusal(database.url.replace("tester", PASSWORD))


@pytest.mark.parametrize(
    ("password", "said", "shown"),
    [
        ("hunter2", "cannot use hunter2", "cannot use ***"),
        ("me", "bad DSN: user=me password=me port=1", "bad DSN: user=me password=*** port=1"),
        ("a b", "bad DSN: UID=me;PWD={a b};", "bad DSN: UID=me;PWD=***;"),
        ("me", "bad URL: mysql://me:me@here", "bad URL: mysql://me:***@here"),
    ],
)
def test_a_password_that_a_driver_quotes_is_masked(monkeypatch, password, said, shown):
    def refuse(*_, **__):
        raise TypeError(said)

    monkeypatch.setattr("pymysql.connect", refuse)
    with socket.socket() as taken:
        taken.bind(("127.0.0.1", 0))
        assert shown in refusal(f"mysql://me:{password}@127.0.0.1:{taken.getsockname()[1]}/shop")


@pytest.mark.parametrize(
    ("options", "seconds"), [("", 20), ("?sslmode=disable", 20), ("?connect_timeout=3", 3)]
)
def test_an_option_in_a_postgres_address_keeps_the_timeout(monkeypatch, options, seconds):
    def refuse(*arguments, connect_timeout, **others):
        raise OSError(f"waited {connect_timeout} s")

    monkeypatch.setattr("psycopg.connect", refuse)
    with pytest.raises(RulegenError, match=f"waited {seconds} s"):
        next(read_batches(f"postgresql://me@127.0.0.1:1/shop{options}", "cases"))
