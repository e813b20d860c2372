import pytest
from bs4 import BeautifulSoup

from mlexam.app.site import course_site


class Page:
    """A page whose forms can be sent as a browser would send them."""

    def __init__(self, client, response):
        self.client, self.response = client, response
        self.soup = BeautifulSoup(response.text, "html.parser")

    def text(self, selector):
        return " ".join(self.soup.select_one(selector).get_text(" ").split())

    def send(self, changes=(), form="#editor", **more):
        form, values = self.soup.select_one(form), {}
        for control in form.select("input[name]:not([type=radio], [type=file]), textarea, select"):
            if control.name == "select":
                option = control.select_one("[selected]") or control.option
                values[control["name"]] = option.get("value", option.text)
            elif control.name == "textarea":
                values[control["name"]] = control.text.removeprefix("\n").replace("\n", "\r\n")
            elif control.get("type") != "checkbox" or control.has_attr("checked"):
                values[control["name"]] = control.get("value", "on")
        address = form.get("action") or self.address
        return visit(self.client, address, values | dict(changes) | more)


def visit(client, address, data=None):
    response = client.open(address, method="GET" if data is None else "POST", data=data)
    if response.location:
        return visit(client, response.location)
    page = Page(client, response)
    page.address = address
    return page


@pytest.fixture
def client(tmp_path):
    return course_site(tmp_path).application("token").test_client()


@pytest.fixture
def open_page(client):
    return lambda address, data=None: visit(client, f"/token/{address}", data)
