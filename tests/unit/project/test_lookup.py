"""The program that looks up a name in the image."""

import json
import subprocess
import sys

from matrixbuild.util.files import SHIPPED
from support.projects import write


def test_a_module_that_its_package_hides_behind_a_class_is_still_found(tmp_path):
    write(tmp_path, {"pack/__init__.py": "from .start import start", "pack/start.py": "class start: pass"})

    def problem(name):
        command = [sys.executable, "-B", SHIPPED / "templates/setup/wanted/lookup.py", name]
        return json.loads(subprocess.check_output(command, env={"PYTHONPATH": str(tmp_path)}))

    assert problem("pack.start.start") is None
    assert problem("pack.start.gone")[0] == "name-missing"
