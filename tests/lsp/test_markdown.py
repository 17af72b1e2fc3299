import pytest
from markdown_it import MarkdownIt

from rulegen.lsp.markdown import markdown
from rulegen.service.document import Document


@pytest.mark.parametrize(
    "text", ["<img src=x>", "[a](b)", "`![a](b)", "``*a*`<b>", "a\n```\n# b", "```\n<b>"]
)
def test_a_users_text_stays_text(text):
    name = "`" + text.replace("`", "``") + "`"
    value = '"' + text.replace("\n", "\\n") + '"'
    rules = f"decide {name}: {value}, b\n  {name}: if true then {value}\nlet c = {name}"
    document = Document(rules)
    assert document.is_whole
    for hover in {document.hover(offset) for offset in range(len(rules))} - {None}:
        blocks = MarkdownIt().parse(markdown(hover))
        assert blocks[0].content == hover.code + "\n"
        assert {block.tag for block in blocks[1:]} == {"p", ""}
        inline = {part.type for block in blocks for part in block.children or ()}
        assert inline <= {"text", "code_inline"}
