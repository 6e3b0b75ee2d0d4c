"""Signs the guestbook at the given URL in headless Chromium, through ChromeDriver."""

import base64
import json
import os
import re
import subprocess
import sys
import tempfile
import urllib.request

PICTURE = base64.b64decode("R0lGODlhAQABAIAAAAAAAP///ywAAAAAAQABAAACAUwAOw==")
FLAGS = [
    "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
    "--disable-component-update", "--disable-sync",
] + (["--no-sandbox"] if os.geteuid() == 0 else [])


def call(url, body=None, method="POST"):
    request = urllib.request.Request(url, json.dumps(body or {}).encode(), method=method)
    with urllib.request.urlopen(request, timeout=120) as response:
        return json.load(response)["value"]


def sign(session, site, picture):
    def element(selector):
        found = call(f"{session}/element", {"using": "css selector", "value": selector})
        return f"{session}/element/{next(iter(found.values()))}"

    call(f"{session}/timeouts", {"implicit": 60_000})
    call(f"{session}/url", {"url": site})
    for name, text in [("name", "Zoë <i>"), ("message", "From a browser"), ("picture", picture)]:
        call(element(f"[name={name}]") + "/value", {"text": text})
    call(element("button") + "/click")
    element("[role=status]")
    script = """
        const picture = document.querySelector('article img');
        return picture.decode().then(() => [
            document.querySelector('[role=status]').textContent, document.querySelector('article p').textContent,
            picture.naturalWidth, getComputedStyle(document.body).fontFamily,
        ]);"""
    seen = call(f"{session}/execute/sync", {"script": script, "args": []})
    assert seen == ["Thank you, Zoë <i>.", "From a browser", 1, "sans-serif"], seen


with subprocess.Popen(["chromedriver", "--port=0"], stdout=subprocess.PIPE, text=True) as driver:
    try:
        port = next(found[1] for line in driver.stdout if (found := re.search(r"successfully on port (\d+)", line)))
        sessions = f"http://127.0.0.1:{port}/session"
        options = {"capabilities": {"alwaysMatch": {"goog:chromeOptions": {"args": FLAGS}}}}
        session = f"{sessions}/{call(sessions, options)['sessionId']}"
        try:
            with tempfile.NamedTemporaryFile(suffix=".gif") as file:
                file.write(PICTURE)
                file.flush()
                sign(session, sys.argv[1], file.name)
        finally:
            call(session, method="DELETE")
    finally:
        driver.terminate()
