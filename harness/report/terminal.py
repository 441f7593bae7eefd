"""The report that a person reads. Text from games is never taken as markup."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.table import Table
from rich.text import Text

from harness.checks.registry import Check
from harness.grading.results import STATUSES, Grade, Result
from harness.report.files import has_score
from harness.spec.text import marks

STYLES = {"pass": "green", "fail": "bold red", "skip": "yellow", "error": "bold magenta"}
WORDS = {"pass": "passed", "fail": "failed", "skip": "skipped", "error": "in error"}
FEW = 5  # Longer lists than this are summed up.
VERBATIM = {"Board", "Output", "Repeat"}  # wrapping would spoil these


def _console(stderr: bool = False) -> Console:
    return Console(markup=False, highlight=False, emoji=False, stderr=stderr)


def _grid(*headings: str) -> Table:
    table = Table(box=None, pad_edge=False, show_header=any(headings), header_style="bold")
    for heading in headings:
        table.add_column(heading, overflow="fold")
    return table


@contextmanager
def progress_bar(total: int, label: str = "Checking") -> Iterator[Callable[[int], None]]:
    """Yields a function that takes the number of checks done. Shows only on a terminal."""
    console = _console(stderr=True)
    if not console.is_terminal:
        yield lambda done: None
        return
    from rich import progress  # It is slow to import.

    columns = progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeElapsedColumn()
    with progress.Progress(
        label,
        *columns,
        console=console,
        auto_refresh=False,  # a thread would not mix with fork
        redirect_stdout=False,
        redirect_stderr=False,
        transient=True,
    ) as bar:
        console.show_cursor()  # Or Ctrl-Z would leave the shell without one.
        task = bar.add_task("", total=total)
        shown = 0.0

        def update(done: int) -> None:
            nonlocal shown
            if bar.get_time() - shown > 0.1:
                shown = bar.get_time()
                bar.update(task, completed=done, refresh=True)

        yield update


def list_checks(checks: Sequence[Check], weights: Mapping[str, float]) -> None:
    table = _grid("check", "group", "weight", "rule")
    table.columns[0].no_wrap = True
    for check in checks:
        table.add_row(check.name, check.group, marks(weights[check.name]), check.title)
    _console().print(table)


def show(grades: Sequence[Grade], seed: int, details: bool = False) -> None:
    """One game in full, or a line for each of several. `details` adds all of their failures."""
    console = _console()
    if len(grades) == 1:
        _show_game(console, grades[0], seed)
        return
    if details:
        for grade in grades:
            for result in grade.having("fail"):
                _show_failure(console, result, f"{grade.name}: ")
    _show_errors(console, grades)
    if details or any(grade.having("error") for grade in grades):
        console.print()
    _show_class(console, grades)
    console.print(f"\n{len(grades)} games, seed {seed}.")
    failures = Counter(result.name for grade in grades for result in grade.having("fail"))
    if common := [f"{name} ({times})" for name, times in failures.most_common(3) if times > 1]:
        _wrap(console, Text("Most failed: "), Text(", ".join(common) + "."))
    if failures and not details:
        console.print("To see why a check failed, add --details, or grade that game alone.")


def _show_game(console: Console, grade: Grade, seed: int) -> None:
    console.print(grade.name, style="bold", soft_wrap=True)
    if has_score(grade):
        _show_checks(console, grade)
    for result in grade.having("fail"):
        _show_failure(console, result, "")
    _show_errors(console, [grade])
    counts = [f"{len(found)} {WORDS[s]}" for s in STATUSES if (found := grade.having(s))]
    style = STYLES["fail" if grade.having("fail", "error") else "pass"]
    score = f"Score {marks(grade.score)} of {marks(grade.max_score)}"
    score = score if has_score(grade) else "No score"
    console.print(Text.assemble("\n", (", ".join(counts) + ".", style), f" {score}, seed {seed}."))


def _show_errors(console: Console, grades: Sequence[Grade]) -> None:
    """Each error once, however many checks and games it spoilt."""
    seen = set()
    for grade in grades:
        for result in grade.having("error"):
            if result.message not in seen:
                seen.add(result.message)
                _show_failure(console, result, f"{grade.name}: " * (len(grades) > 1))


def _show_checks(console: Console, grade: Grade) -> None:
    width = max(len(result.name) for result in grade.results)
    group = ""
    reasons = Counter(result.message for result in grade.having("skip"))
    common = [reason for reason, times in reasons.items() if times > FEW]
    for result in grade.results:
        if result.status == "skip" and result.message in common:
            continue
        if result.group != group:
            group = result.group
            console.print(f"\n{group}", style="bold")
        line = Text.assemble(f"  {result.status:5}", f" {result.name:{width}}  ")
        line.stylize(STYLES[result.status], 0, 7)
        remark = result.message if result.status in ("pass", "skip") else ""
        style = "dim" if result.status == "pass" else ""
        _wrap(console, line, Text(remark or result.title, style=style))
    for reason in common:
        names = ", ".join(r.name for r in grade.having("skip") if r.message == reason)
        console.print()
        _wrap(console, Text("  skip  ", style=STYLES["skip"]), Text(f"{reason}\n{names}"))


def _wrap(console: Console, lead: Text, words: Text) -> None:
    """Print the words after the lead, with later lines indented to match."""
    for part in words.wrap(console, max(console.width - len(lead), 20)):
        part.rstrip()
        console.print(Text.assemble(lead, part), soft_wrap=True)
        lead = Text(" " * len(lead))


def _show_failure(console: Console, result: Result, prefix: str) -> None:
    console.print()
    heading = (result.status.upper(), STYLES[result.status]), (f" {prefix}{result.name}", "bold")
    _wrap(console, Text(), Text.assemble(*heading, f": {result.title}"))
    _wrap(console, Text("  "), Text(result.message))
    for name, text in result.sections().items():
        label = Text(f"  {name}: ", style="bold")
        if name in VERBATIM and "\n" in text:
            body = Text("".join(f"\n    {line}" for line in text.split("\n")))
            body.highlight_regex(r"(?m)^[ ^]+$", STYLES["fail"])
            console.print(Text.assemble(label[:-1], body), soft_wrap=True)
        elif name in VERBATIM:
            console.print(Text.assemble(label, text), soft_wrap=True)
        else:
            _wrap(console, label, Text(text))


def _show_class(console: Console, grades: Sequence[Grade]) -> None:
    rows = [(Text("game", "bold"), Text("score", "bold"), Text("skipped", "bold"))]
    for grade in grades:
        score = f"{marks(grade.score)}/{marks(grade.max_score)}"
        style = "" if grade.having("fail") else STYLES["pass"]
        if grade.having("error"):
            score, style = f"{score} error" if has_score(grade) else "error", STYLES["error"]
        rows.append(
            (Text(grade.name), Text(score, style), Text(str(len(grade.having("skip")) or "")))
        )
    widths = [max(cell.cell_len for cell in column) + 2 for column in zip(*rows, strict=True)]
    space = console.width - sum(widths)
    failures = [Text(_fit([r.name for r in g.having("fail")], space), "red") for g in grades]
    for row, failed in zip(rows, [Text("failed", "bold"), *failures], strict=True):
        line = Text()
        for cell, width in zip(row, widths, strict=True):
            line.append(cell).append(" " * (width - cell.cell_len))
        line.append(failed)
        line.rstrip()
        console.print(line, soft_wrap=True)


def _fit(names: Sequence[str], width: int) -> str:
    """As many of the names as fit, but at least one, and the number of the rest."""
    for shown in range(len(names), 0, -1):
        text = " ".join(names[:shown]) + f" and {len(names) - shown} more" * (shown < len(names))
        if len(text) <= width or shown == 1:
            return text
    return ""
