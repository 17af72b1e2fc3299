"""The language server, through a real client on its standard streams."""

import re

import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

import rulegen
from tests.helpers.editor import Editor

# It has a mark, CRLF, a Unicode line separator and a form feed, and wide text before each use.
TEXT = """\
\ufeff# 天气 😀 one\u2028line\f
input 天气: 晴, "多 云", 有雨
input `心情😀`: text
decide 分类: N, P
  r1: if `心情😀` = "🎉\u2028🎉" and 天气 = 晴 then N  [3 of 4]
  else P  [5 of 6]
test `心情😀` = 😀, 天气 = 晴 → P
""".replace("\n", "\r\n")


@pytest.fixture(scope="module", params=[None, "utf-8", "utf-32"])
def session(request):
    editor = Editor(request.param)
    assert editor.capabilities.position_encoding == (request.param or "utf-16")
    yield editor
    assert (editor.quit(), editor.stderr) == (0, "")


@pytest.fixture
def editor(session):
    session.open(TEXT)
    assert not session.diagnostics()
    yield session
    session.close()


def test_a_mistake_is_underlined_and_has_a_quick_fix(editor):
    editor.type("晴 then", "有雨雨 then")
    (mistake,) = editor.diagnostics()
    assert (editor.at(mistake.range), mistake.severity) == ("有雨雨", lsp.DiagnosticSeverity.Error)
    (fix,) = editor.ask("codeAction", range=mistake.range, context=lsp.CodeActionContext([mistake]))
    assert fix.title == "Change `有雨雨` to `有雨`"
    assert editor.edited(fix.edit.changes[editor.uri]) == TEXT.replace("晴 then", "有雨 then")
    editor.type("有雨雨", "晴")
    assert not editor.diagnostics()


def test_values_are_completed_on_an_unfinished_line(editor):
    editor.type("  else", '  if `心情😀` = "🎉" or 天气 = 多\r\n  else')
    items = editor.ask("completion", "天气 = 多").items
    assert [item.label for item in items][:3] == ["晴", "多 云", "有雨"]
    assert 'or 天气 = "多 云"\r\n' in editor.edited([items[1].text_edit])


def test_hover_gives_the_type_and_the_evidence(editor):
    hover = editor.ask("hover", "and 天")
    assert editor.at(hover.range) == "天气"
    assert 'input 天气: 晴, "多 云", 有雨' in hover.contents.value
    assert "right in 3 of 4 cases (75.0%)" in hover.contents.value


def test_definition_and_references(editor):
    place = editor.ask("definition", "and 天气 = 晴").range
    assert (place.start.line, editor.at(place)) == (1, "晴")
    for with_declaration, lines in ((True, [1, 4, 6]), (False, [4, 6])):
        found = editor.ask("references", "and 天", context=lsp.ReferenceContext(with_declaration))
        assert [(each.range.start.line, editor.at(each.range)) for each in found] == [
            (line, "天气") for line in lines
        ]


def test_rename(editor):
    assert editor.at(editor.ask("prepareRename", "and 天")) == "天气"
    edits = editor.ask("rename", "and 天", new_name="sky 🌤").changes[editor.uri]
    assert editor.edited(edits) == re.sub("(?<!# )天气", "`sky 🌤`", TEXT)
    with pytest.raises(JsonRpcException, match="`分类` is already taken"):
        editor.ask("rename", "and 天", new_name="分类")


def test_outline(editor):
    *inputs, decision = editor.ask("documentSymbol")
    assert [editor.at(each.selection_range) for each in inputs] == ["天气", "`心情😀`"]
    assert (decision.name, [rule.name for rule in decision.children]) == ("分类", ["r1", "else"])
    assert editor.at(decision.range).endswith("[5 of 6]")


def test_formatting_is_that_of_fmt(editor):
    editor.type("天气 = 晴 then", "天气=晴    THEN")
    options = lsp.FormattingOptions(4, True)
    formatted = editor.edited(editor.ask("formatting", options=options))
    assert formatted == rulegen.parse(editor.text).fmt().text != editor.text
    editor.type("THEN", "")
    assert not editor.ask("formatting", options=options)


def test_semantic_tokens(editor):
    legend = editor.capabilities.semantic_tokens_provider.legend.token_types
    data, line, column, found = editor.ask("semanticTokens/full").data, 0, 0, []
    for down, right, length, type, _ in zip(*[iter(data)] * 5, strict=True):
        line, column = line + down, right + (0 if down else column)
        where = lsp.Range(lsp.Position(line, column), lsp.Position(line, column + length))
        found += [(editor.at(where), legend[type])] * (line == 4)
    assert found[4:9] == [
        ('"🎉\u2028🎉"', "string"),
        ("and", "keyword"),
        ("天气", "variable"),
        ("=", "operator"),
        ("晴", "enumMember"),
    ]


def test_the_solver_follows_and_never_answers_for_an_old_version(tmp_path):
    (tmp_path / "pickle.py").write_text("raise SystemExit('the open folder was imported from')")
    editor = Editor(cwd=tmp_path, python_options=["-P", "-X", "importtime"])
    editor.open(TEXT, (tmp_path / "no such file.rules").as_uri())
    assert not editor.diagnostics()
    editor.type("→ P", "→ N")
    editor.type("  else", "  r2: if 天气 = 晴 and 天气 = 有雨 then N\r\n  else")
    assert not editor.diagnostics()
    late = editor.published()
    assert late.version == editor.version
    assert [(each.code, each.range.start.line) for each in late.diagnostics] == [
        ("impossible condition", 5),
        ("failed test", 7),
    ]
    editor.close()
    assert not editor.published().diagnostics
    (tmp_path / "on disk.rules").write_text(TEXT, "utf-8")
    editor.uri = (tmp_path / "on disk.rules").as_uri()
    assert editor.ask("documentSymbol") is None
    assert editor.quit() == 0
    assert "pygls" in editor.stderr and not re.search(r"\| +(numpy|polars)\b", editor.stderr)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["on disk.rules", "pickle.py"]


def test_a_signal_ends_it_while_it_waits_for_input():
    editor = Editor()
    editor.process.terminate()
    assert editor.ended() == 1


def test_a_missing_extra_is_named(cli, monkeypatch):
    monkeypatch.setattr("rulegen.cli.edit.find_spec", lambda name: None)
    status, out, err = cli("lsp")
    assert (status, out) == (2, "")
    assert "install `rulegen[lsp]`" in err
