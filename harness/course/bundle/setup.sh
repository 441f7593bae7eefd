#!/bin/bash
# Gradescope runs this once, as root, to build its image.
set -euo pipefail
cd "$(dirname "$0")"
umask 022
export DEBIAN_FRONTEND=noninteractive
home=/opt/goldchase

# The harness needs Python 3.11. It goes beside the image's own python3, which Gradescope needs.
python=python3.11
if /usr/bin/python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then python=python3; fi
apt-get update
apt-get install -y --no-install-recommends g++ make libncurses-dev "$python-venv" "$python-dev"
"/usr/bin/$python" -m venv --clear "$home"
"$home/bin/pip" install --no-cache-dir --requirement requirements.txt
cp -r harness "$("$home/bin/python" -c 'import site; print(site.getsitepackages()[0])')"
"$home/bin/python" -m compileall -q "$home"/lib/*/site-packages/harness
chmod -R go+rX "$home"

id goldchase >/dev/null 2>&1 || useradd --system --no-create-home --shell /bin/false goldchase

# The starter kit must get a score and compile, so that any trouble here fails this build and not a
# student's submission.
cd course
"$home/bin/python" -I -m harness.course.autograder ../harness/course/starter ../trial.json
"$home/bin/python" -c '
import json, sys
first = json.load(sys.stdin)["tests"][0]
if first["name"].startswith("build:") and first["status"] != "passed":
    sys.exit(first["output"])
' <../trial.json
