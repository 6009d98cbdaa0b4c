"""A second real browser, which can resolve no host's name."""

from contextlib import contextmanager

from tests.external import module, program


@contextmanager
def firefox():
    webdriver = module("selenium.webdriver")
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr")
    options.add_argument("--headless")
    options.set_preference("network.dns.disabled", True)
    with webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver"))) as driver:
        driver.set_window_size(1280, 900)
        yield driver
