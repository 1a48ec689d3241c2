"""The `weft` command, which the wheel holds beside the library."""

import os
import pathlib
import signal
import sys


def main() -> None:
    program = pathlib.Path(__file__).with_name("bin") / "weft"
    if not program.exists():
        sys.exit("weft: this package was built without the command, which needs cmocka and libpng")
    for number in signal.SIGPIPE, signal.SIGXFSZ:  # Python ignores these, and exec would keep that.
        signal.signal(number, signal.SIG_DFL)
    os.execv(program, [str(program), *sys.argv[1:]])


if __name__ == "__main__":
    main()
