"""Runs clang-tidy on the sources of a build, or on those under the given paths.

Most of clang-tidy's time goes into the standard headers. So the files that share a folder and
compiler flags are linted as one translation unit, and a file that is built many times only once.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FINDING_START = re.compile(r"^(?=(?:\S+:\d+:\d+: )?(?:error|warning): )", re.MULTILINE)
# It is in the format of the build's compiler, and would hide a missing #include.
PRECOMPILED_HEADER = re.compile(r" (-Xclang )?-include(-pch)? (-Xclang )?\S*cmake_pch\S*")

Flags = tuple[str, ...]


def flags_of(command: list[str]) -> Flags:
    """CMake writes COMPILER FLAG... -o OBJECT -c SOURCE."""
    return tuple(command[1 : command.index("-o")])


def units(build: Path, wanted: list[Path]) -> list[tuple[Flags, list[Path]]]:
    """The groups of files to lint together, the largest first."""
    flags_by_file: dict[Path, Flags] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file, command = Path(entry["file"]).resolve(), shlex.split(PRECOMPILED_HEADER.sub("", entry["command"]))
        is_wanted = any(file.is_relative_to(path.resolve()) for path in wanted)
        if is_wanted and not file.is_relative_to(build) and Path(command[0]).name != "nvcc":
            flags_by_file.setdefault(file, flags_of(command))
    groups: dict[tuple[Flags, Path], list[Path]] = defaultdict(list)
    for file, flags in sorted(flags_by_file.items()):
        groups[flags, file.parent].append(file)
    return sorted(((flags, files) for (flags, _), files in groups.items()), key=lambda unit: -len(unit[1]))


def clang_tidy(flags: Flags, files: list[Path]) -> list[str]:
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as unit:
        unit.writelines(f'#include "{file}"\n' for file in files)
        unit.flush()
        tool = ["clang-tidy-14", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", unit.name]
        result = subprocess.run([*tool, "--", *flags, "-w", "-ferror-limit=0"], capture_output=True, text=True)
    if result.returncode < 0 or (result.returncode != 0 and not result.stdout):
        return [f"clang-tidy failed on {files[0].parent}:\n{result.stderr}"]
    return [finding for finding in FINDING_START.split(result.stdout) if finding]


def lint(flags: Flags, files: list[Path]) -> list[str]:
    """Files whose private names clash with an earlier file's are linted again, apart from it."""
    findings = clang_tidy(flags, files)
    errors = [finding for finding in findings if "[clang-diagnostic-error]" in finding]
    if not errors or len(files) == 1:
        return findings
    clashing = [file for file in files[1:] if any(error.startswith(f"{file}:") for error in errors)]
    from_clashing = tuple(f"{file}:" for file in clashing)
    if all(error.startswith(from_clashing) for error in errors):
        return [finding for finding in findings if not finding.startswith(from_clashing)] + lint(flags, clashing)
    return lint(flags, files[::2]) + lint(flags, files[1::2])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a folder with compile_commands.json")
    parser.add_argument("paths", type=Path, nargs="*", default=[ROOT], help="files or folders to lint")
    arguments = parser.parse_args()

    work = units(arguments.build.resolve(), arguments.paths)
    if not work:
        parser.error("the build compiles no file under these paths")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        findings = {finding for found in pool.map(lambda unit: lint(*unit), work) for finding in found}
    print(*sorted(findings), sep="", end="")
    print(f"clang-tidy: {len(findings)} findings in {sum(len(files) for _, files in work)} files")
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main())
