"""Runs the programs that the clone has built."""

import os
import subprocess


def output_of(program, *arguments):
    return subprocess.check_output(
        [os.path.join(os.environ["TENLAY_PROGRAMS"], program), *map(str, arguments)], text=True
    )
