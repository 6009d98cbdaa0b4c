"""What a user does with the server's pages in a browser."""

import time
from dataclasses import dataclass
from urllib.parse import urlencode

import pytest

FORMULA = "=1+1"
CONTROL, ENTER, DOWN = "\ue009", "\ue007", "\ue015"  # WebDriver's keys


def eventually(test, what="it"):
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        if found := test():
            return found
        time.sleep(0.05)
    return pytest.fail(f"{what} never came")


@dataclass(frozen=True)
class Tab:
    driver: object
    home: str

    def open(self, path, **fields):
        self.driver.get(self.home + path + (f"?{urlencode(fields)}" if fields else ""))

    def edit(self, **fields):
        self.open("query/index.html", **fields)

    def find(self, path):
        """Waits for an element, by its XPath. Firefox's own waiting stays on the page it left."""
        return eventually(lambda: self.driver.find_elements("xpath", path), path)[0]

    def texts(self, selector):
        """The text of each element that there is now."""
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return self.driver.execute_script(script, selector)

    def press(self, title):
        self.find(f"//button[.='{title}'][not(@hidden)]").click()

    def pick(self, name):
        self.find(f"//option[@value='{name}']").click()

    def field(self, variable):
        return self.find(f"//input[@data-variable='{variable}']")

    def type(self, *keys):
        self.find("//textarea").send_keys(*keys)

    def write(self, query):
        self.type(CONTROL, "a")
        self.type(query)
        assert self.text == query

    @property
    def text(self):
        return self.find("//textarea").get_property("value")

    @property
    def status(self):
        """Waits until the editor has something to say."""
        return self.find("//*[@id='status'][text()][not(contains(., 'ing…'))]").text

    @property
    def rows(self):
        """The header and the rows, once there are some."""
        self.find("//*[@id='answer']")
        return self.driver.execute_script(
            "return [...document.querySelectorAll('#answer tr')]"
            ".map((row) => [...row.cells].map((cell) => cell.textContent))"
        )

    def shows(self, path):
        """Whether an element is wholly in the window."""
        return self.driver.execute_script(
            "const box = arguments[0].getBoundingClientRect();"
            "return box.height > 0 && box.top >= 0 && box.bottom <= innerHeight",
            self.find(path),
        )
