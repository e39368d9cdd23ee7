import subprocess
import sys

SCRIPT = """
import logging, threading, warnings
from bot.service.logs import start_logging
from config.service import LogSettings

start_logging(LogSettings(level="debug"))
secret = "zanzi" + "bar"

def crash():
    try:
        raise KeyError(secret)
    except KeyError as error:
        raise ValueError(secret) from error

library = logging.getLogger("some_sdk")
library.debug("Chatter")
library.error(f"Bad payload: {secret}")
library.error(f"Bad payload {secret}: %s", 1)
library.error(ValueError(secret))
library.warning("Connection lost: %s", ConnectionResetError(secret))
warnings.warn(secret)
logging.getLogger("workers.runner").debug("Window %d is done", 7)
thread = threading.Thread(target=crash)
thread.start()
thread.join()
crash()
"""


def test_logs_say_what_failed_and_where_but_quote_nothing(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    log = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True).stderr
    assert "zanzibar" not in log
    assert "Chatter" not in log
    assert "Connection lost: %s [ConnectionResetError, script.py:20]" in log
    assert "Window 7 is done" in log
    assert log.count("builtins.ValueError") == log.count("builtins.KeyError") == 2
    assert "in crash" in log
