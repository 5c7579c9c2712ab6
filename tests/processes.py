import subprocess
import sys

# A shell's background job ignores SIGINT, and its children would inherit that.
_AS_IN_A_TERMINAL = (
    "import runpy, signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
    "runpy.run_module('mattock.cli', run_name='__main__')"
)


def start_mattock(*arguments, **options):
    return subprocess.Popen([sys.executable, "-c", _AS_IN_A_TERMINAL, *map(str, arguments)], **options)
