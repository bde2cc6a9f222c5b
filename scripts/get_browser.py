"""Make sure that the browser tests have a Chromium: the system's if there is one, else Playwright's download."""

import os
import shutil
import subprocess
import sys


def system_browser() -> str | None:
    names = (os.environ.get("CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, filter(None, names))), None)


if __name__ == "__main__" and not system_browser():
    download = subprocess.run([sys.executable, "-m", "playwright", "install", "--only-shell", "chromium"])
    if download.returncode:
        print("No Chromium: the browser tests will be skipped (in CI, they fail). Install one, or set CHROMIUM.")
