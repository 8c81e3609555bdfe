"""What each port changes, and what it must leave alone."""

import pytest

from matrixbuild.repair.repairing import repair_files
from support.ports import NEWEST, PORTS


@pytest.mark.parametrize("port", PORTS, ids=lambda port: port.rule)
def test_each_port_changes_its_code_once_or_refuses(port):
    result = repair_files({"train.py": port.before.encode()}, NEWEST)
    if port.after is None:
        assert (result.patch, [each.name for each in result.refusals]) == (b"", [port.rule])
    else:
        assert (result.files["train.py"].decode(), {each.name for each in result.repairs}) == (port.after, {port.rule})
        assert repair_files(result.files, NEWEST).patch == b""


@pytest.mark.parametrize(
    "code",
    [
        "import jax.numpy as np\nnp.float",
        "import numpy as np\ndef f(np): return np.float",
        "import numpy as np\ndef f(float): return np.float",
        "import numpy as np\nnp.float = float\nx = np.float",
        "import numpy as np\nx = np.float32, np.bool_, 'np.float'  # np.int",
        "import numpy as np\ntry:\n    x = np.float\nexcept AttributeError:\n    x = float",
        "import time\nclass Timer:\n    def f(self): return self.time.clock()",
        "import yaml\nyaml.load(f, yaml.SafeLoader); yaml.load(f, Loader=L); yaml.load(*a); other.load(f)",
        "from ruamel import yaml\nyaml.load(f)",
        "import torchvision\ndef save_image(range): pass\nsave_image(range=1)",
        "import inspect\nargs, varargs, keywords, defaults = inspect.getargspec(f)\n",
        "import torch\nseries = torch.__version__[:3]",
        "p.add_argument('--local_rank'); p.add_argument('--local-rank')",
    ],
)
def test_code_that_stays(code):
    assert repair_files({"train.py": code.encode()}, NEWEST).patch == b""


def test_a_port_is_made_only_for_the_installed_version_that_needs_it(cli, tmp_path):
    (tmp_path / "a.py").write_text("import numpy\nnumpy.float")
    command = ["repair", ".", "--torch", "2.8.0", "--cuda", "12.8"]
    assert "+float" in cli(*command).out
    assert cli(*command, "--package", "numpy==1.23.5").out == ""
    assert cli(*command, "--package", "numpy").code == 2


def test_an_imported_imread_is_defined_under_the_name_that_the_code_uses():
    code = "def load(name):\n    from scipy.misc import imread as read, imsave\n    return read(name)\n"
    ported = repair_files({"train.py": code.encode()}, NEWEST).files["train.py"].decode()
    assert "\n    def read(name, flatten=False, mode=None):" in ported and "imsave" not in ported
    assert compile(ported, "train.py", "exec").co_names == ("load",)


def test_a_removed_function_that_another_file_takes_from_here_stays():
    files = {"tools.py": b"from scipy.misc import imresize\n", "train.py": b"from tools import *\nimresize(x, 2)\n"}
    assert repair_files(files, NEWEST).patch == b""
