"""Run as a script that leads the engine's process group. It cleans up if Python goes without doing so."""

import os
import shutil
import signal
import sys
import time

if __name__ == "__main__":
    signal.signal(signal.SIGHUP, signal.SIG_IGN)  # sent to an orphaned group that has a paused member
    sys.stdin.read()  # ends when Python does, however that comes about
    group = os.getpgrp()
    if os.fork() == 0:
        os.setsid()
        os.killpg(group, signal.SIGTERM)  # so that Xvfb removes its socket
        time.sleep(0.2)
        try:
            os.killpg(group, signal.SIGKILL)
        finally:
            time.sleep(0.1)
            shutil.rmtree(sys.argv[1], ignore_errors=True)
            os._exit(0)
    os.wait()
