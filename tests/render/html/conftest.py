import pytest


@pytest.fixture
def visit(browser, cli, tmp_path):
    """Opens the page of `rulegen report ARGUMENTS`, which must raise no error and fetch nothing."""
    page, file = browser.new_page(), tmp_path / "report.html"
    trouble = []
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error.message))
    page.on("request", lambda sent: sent.url == file.as_uri() or trouble.append(sent.url))

    def visit(*arguments):
        run = cli("report", *arguments, "-o", file)
        assert run.status == 0, run.err
        page.goto(file.as_uri())
        return page

    yield visit
    page.close()
    assert trouble == []
