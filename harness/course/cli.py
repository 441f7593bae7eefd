"""The entry point of goldchase-course, and its command line."""

import argparse
import sys
from pathlib import Path

from harness import command

PROGRAM = "goldchase-course"
ABOUT = "Set Gold Chase as an assignment, grade the class, and hand the marks back."
EXAMPLES = """\
examples:
  goldchase-course init .                  a rubric, a handout and a starter kit
  goldchase-course grade submissions.zip   marks, and a page for each student
  goldchase-course grade submissions.zip --gradebook export.csv
  goldchase-course gradescope autograder.zip

Exit status: 0 all is well, 1 somebody needs your attention, 2 it could not run."""


def main() -> int:
    return command.run(PROGRAM, _work, if_stopped="run the same command again to go on from here")


def _parse() -> argparse.Namespace:
    from harness import options

    parser = options.Parser(
        prog=PROGRAM,
        description=ABOUT,
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "--version", action=options.ShowVersion, nargs=0, help="show the version and exit"
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def subcommand(name: str, about: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=about, description=f"{about[0].upper()}{about[1:]}.")

    init = subcommand("init", "write a rubric, a handout and a starter kit")
    init.add_argument("folder", metavar="DIR", type=Path, help="where to write; edits are kept")

    grade = subcommand("grade", "grade a download, or what has changed in it")
    add = grade.add_argument
    add("download", metavar="DOWNLOAD", type=Path, help="an archive or a folder")
    add("--gradebook", metavar="EXPORT", type=Path, help="put the marks in a copy of this")
    add("--out", metavar="DIR", type=Path, default="marks", help="where to write (default: marks)")
    add("--regrade", action="store_true", help="grade everyone again, even if unchanged")
    options.add_jobs_and_sandbox(grade)

    gradescope = subcommand("gradescope", "write an autograder for Gradescope")
    gradescope.add_argument("bundle", metavar="OUT.zip", type=Path, help="the file to upload")
    for user in (grade, gradescope):
        about = "what to grade (default: ./rubric.toml, or else 1 mark for each core check)"
        user.add_argument("--rubric", metavar="FILE", type=Path, help=about)
    return parser.parse_args()


def _work() -> int:
    arguments = _parse()
    from harness.course import assignment, grade, gradescope, marking, rubric
    from harness.course.pages import one_line

    if arguments.command == "init":
        for line in assignment.init(arguments.folder):
            print(one_line(line))
        return 0
    rules = rubric.read(arguments.rubric or assignment.find_rubric())
    if arguments.command == "gradescope":
        gradescope.write(arguments.bundle, rules)
        print(one_line(gradescope.advice(arguments.bundle, rules)))
        return 0
    run = marking.Run(arguments.jobs, not arguments.no_sandbox, arguments.regrade)
    summary = grade.grade(arguments.download, rules, arguments.gradebook, arguments.out, run)
    print(summary, end="")
    return int(summary.needs_attention)


if __name__ == "__main__":
    sys.exit(main())
