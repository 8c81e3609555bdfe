"""For each port: code before and after it. A refusal has no code after."""

from typing import NamedTuple

NEWEST = {"python": "3.13", "torch": "2.8.0", "cuda": "12.8", "numpy": "2.4.0", "pillow": "11.0.0", "scipy": "1.15.0"}
NEWEST |= {"scikit-image": "0.25.0", "pyyaml": "6.0.2", "yapf": "0.43.0", "numba": "0.61.0"}
STREAMS = "import torch\nfrom torch.nn.parallel._functions import _get_stream\n"
PARALLEL = "class Mine(DistributedDataParallel):\n    def step(self):\n        "


class Port(NamedTuple):
    rule: str
    before: str
    after: str | None = None


PORTS = [
    Port(
        "yapf-verify",
        "from yapf.yapflib.yapf_api import FormatCode\nFormatCode(text, verify=True)\n",
        "from yapf.yapflib.yapf_api import FormatCode\nFormatCode(text)\n",
    ),
    Port(
        "copy-stream-device",
        STREAMS + "_get_stream(n)\n",
        STREAMS + '_get_stream(torch.device("cuda", n) if isinstance(n, int) else n)\n',
    ),
    Port(
        "ddp-sync-buffers",
        PARALLEL + "self._sync_params()\n",
        PARALLEL + "if self._check_sync_bufs_pre_fwd():\n            self._sync_buffers()\n",
    ),
    Port(
        "ddp-replicated-module",
        PARALLEL + "return self._use_replicated_tensor_module\n",
        PARALLEL + 'return getattr(self, "_use_replicated_tensor_module", False)\n',
    ),
    Port("numpy-aliases", "import numpy as np\nx.astype(np.float)\n", "import numpy as np\nx.astype(float)\n"),
    Port("numpy-2-names", "from numpy import Inf, pi\n", "from numpy import pi\nfrom numpy import inf as Inf\n"),
    Port("fractions-gcd", "import fractions\nfractions.gcd(4, -6)\n", None),
    Port("torch-six-names", "import torch\nif torch._six.PY3: pass\n", "import torch\nif True: pass\n"),
    Port(
        "torch-moved-names",
        "from torchvision.models.utils import load_state_dict_from_url\n",
        "from torch.hub import load_state_dict_from_url\n",
    ),
    Port(
        "torch-accumulate",
        "from torch._utils import _accumulate\n",
        "from itertools import accumulate as _accumulate\n",
    ),
    Port(
        "scheduler-verbose",
        "from torch import optim\noptim.lr_scheduler.StepLR(a, verbose=True, gamma=2)\n",
        "from torch import optim\noptim.lr_scheduler.StepLR(a, gamma=2)\n",
    ),
    Port(
        "torchvision-names",
        "from torchvision import utils as u, transforms as t\nu.save_image(t.Scale(3)(x), range=(0, 1))\n",
        "from torchvision import utils as u, transforms as t\nu.save_image(t.Resize(3)(x), value_range=(0, 1))\n",
    ),
    Port(
        "torchvision-private-modules",
        "from torchvision.transforms.functional_tensor import rgb_to_grayscale\n",
        "from torchvision.transforms._functional_tensor import rgb_to_grayscale\n",
    ),
    Port(
        "version-test",
        "import torchvision\nold = float(torchvision.__version__[:3]) < 0.7\n",
        'import torchvision\nold = tuple(map(int, torchvision.__version__.split(".")[:2])) < (0, 7)\n',
    ),
    Port(
        "local-rank",
        "p.add_argument('--local_rank', type=int)\n",
        "p.add_argument('--local_rank', '--local-rank', type=int)\n",
    ),
    Port(
        "model-urls",
        "import torchvision\nload(torchvision.models.resnet.model_urls['resnet18'])\n",
        "import torchvision\nload(torchvision.models.get_model_weights('resnet18').IMAGENET1K_V1.url)\n",
    ),
    Port("pillow-names", "from PIL import Image\nf(Image.ANTIALIAS)\n", "from PIL import Image\nf(Image.LANCZOS)\n"),
    Port(
        "scipy-special",
        "import scipy.misc\nscipy.misc.comb(4, 2)\n",
        "import scipy.misc\nimport scipy.special\nscipy.special.comb(4, 2)\n",
    ),
    Port("numba-core", "from numba.errors import TypingError\n", "from numba.core.errors import TypingError\n"),
    Port("scipy-imread", "from scipy.misc import imresize, face\n", "from scipy.misc import face\n"),
    Port("numpy-in1d", "import numpy as np\n~np.in1d(a, b)\n", "import numpy as np\n~np.isin(a, b).ravel()\n"),
    Port("scipy-windows", "from scipy.signal import kaiser\n", "from scipy.signal.windows import kaiser\n"),
    Port(
        "scipy-trapezoid",
        "from scipy import integrate as i\ni.trapz(y)\n",
        "from scipy import integrate as i\ni.trapezoid(y)\n",
    ),
    Port(
        "scikit-image-names",
        "from skimage.measure import compare_ssim as ssim\n",
        "from skimage.metrics import structural_similarity as ssim\n",
    ),
    Port("yaml-loader", "import yaml\nyaml.load(f)\n", "import yaml\nyaml.load(f, Loader=yaml.FullLoader)\n"),
    Port(
        "stft-output",
        "import torch\ntorch.stft(x, 8, 2, 8, w)\ntorch.stft(x, 8, return_complex=True)\n",
        "import torch\ntorch.stft(x, 8, 2, 8, w, return_complex=False)\ntorch.stft(x, 8, return_complex=True)\n",
    ),
    Port("time-clock", "import time\ntime.clock()\n", "import time\ntime.process_time()\n"),
    Port(
        "getargspec", "import inspect\ninspect.getargspec(f).args\n", "import inspect\ninspect.getfullargspec(f).args\n"
    ),
    Port("torch-removed-maths", "import torch\ntorch.symeig(a)\n"),
    Port("scipy-images", "from scipy.misc import imread, imresize\nimresize(imread(name), 2)\n"),
]
