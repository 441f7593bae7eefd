"""goldchase-course gradescope: a bundle of the harness, the rubric and scripts to run them."""

import io
import os
import zipfile
from importlib import metadata
from pathlib import Path

from harness.course import fingerprint
from harness.course.fingerprint import HARNESS
from harness.course.rubric import NAME, Rubric
from harness.report.output import write_whole
from harness.spec.failure import Refusal
from harness.spec.text import marks

SCRIPTS = Path(__file__).parent / "bundle"
COMMENT = b"Made by goldchase-course, bundle version 1"


def write(path: Path, rubric: Rubric) -> None:
    if os.path.lexists(path) and not _is_a_bundle(path):
        raise Refusal(f"{path} is there already, and is not a bundle; name another file")
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as bundle:
        bundle.comment = COMMENT
        for name, content in _contents(rubric).items():
            info = zipfile.ZipInfo(name)  # with no date, so the same rubric gives the same bytes
            info.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            bundle.writestr(info, content, zipfile.ZIP_DEFLATED)
    write_whole(path, data.getvalue())


def _is_a_bundle(path: Path) -> bool:
    """Or an empty file, such as mktemp makes."""
    if not path.is_file() or not zipfile.is_zipfile(path):
        return path.is_file() and not path.stat().st_size
    with zipfile.ZipFile(path) as archive:
        return archive.comment == COMMENT


def _contents(rubric: Rubric) -> dict[str, bytes]:
    files = {path.name: path for path in fingerprint.files_under(SCRIPTS)}
    files |= {f"harness/{p.relative_to(HARNESS)}": p for p in fingerprint.files_under(HARNESS)}
    files |= {f"course/{name}": path for name, path in _instructors_files(rubric).items()}
    contents = {name: path.read_bytes() for name, path in files.items()}
    contents.setdefault(f"course/{NAME}", b"# The defaults apply.\n")
    needs = [line for line in metadata.requires("goldchase") or [] if "extra ==" not in line]
    return contents | {"requirements.txt": "".join(f"{line}\n" for line in needs).encode()}


def _instructors_files(rubric: Rubric) -> dict[str, Path]:
    """By their paths from the rubric's folder, so that they find each other in the bundle too."""
    if not rubric.path:
        return {}
    folder = Path(os.path.abspath(rubric.path.parent))
    files = {}
    for path in [*fingerprint.used_by(rubric.own_checks), *filter(None, [rubric.map])]:
        place = Path(os.path.abspath(path))
        if not place.is_relative_to(folder) or rubric.has_full_paths:
            raise Refusal(
                f"the bundle cannot carry {path}; put it in the rubric's folder, "
                "and give its path from there"
            )
        files[str(place.relative_to(folder))] = place
    return files | {NAME: rubric.path}


def advice(path: Path, rubric: Rubric) -> str:
    points = marks(round(sum(rubric.plan.weights.values()), 6))
    return (
        f"Wrote {path} from {rubric.path or 'the default rubric'}. "
        f"Upload it as the autograder, with {points} points."
    )
