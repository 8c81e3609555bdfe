# Ports of a project's own Python. Each gives a name's exact successor, so none changes arithmetic or hides an error.
# The head of torch.yaml explains the fields.

- name: numpy-aliases
  packages: {numpy: ">=1.24"}
  why: NumPy 1.24 removed its aliases of Python's own types.
  source: the release notes of NumPy 1.20 and 1.24
  at_run_time: true
  renamed:
    'numpy\.(bool|int|float|complex|object|str)': '=\1'
    'numpy\.long': =int
    'numpy\.unicode': =str

- name: numpy-2-names
  packages: {numpy: ">=2"}
  why: NumPy 2 keeps only one name for each of these.
  source: the NumPy 2.0 migration guide
  at_run_time: true
  renamed:
    'numpy\.(?:NaN|NAN)': numpy.nan
    'numpy\.(?:Inf|Infinity|infty|PINF)': numpy.inf
    'numpy\.float_': numpy.float64
    'numpy\.(?:complex_|cfloat)': numpy.complex128
    'numpy\.string_': numpy.bytes_
    'numpy\.unicode_': numpy.str_
    'numpy\.(cum)?product': 'numpy.\1prod'
    'numpy\.alltrue': numpy.all
    'numpy\.sometrue': numpy.any
    'numpy\.round_': numpy.round
    'numpy\.mat': numpy.asmatrix
    'numpy\.lib\.pad': numpy.pad
    'numpy\.math': math

- name: numpy-in1d
  packages: {numpy: ">=2.4"}
  why: NumPy 2.4 removed in1d, which is isin with a flat result.
  source: the deprecation warning in NumPy 2.0
  at_run_time: true
  rewrite: in1d

- name: torch-six-names
  when: {torch: ">=2.0"}
  why: torch._six left torch. These names only stood for Python's own.
  source: torch/_six.py in torch 1.x
  at_run_time: true
  renamed:
    'torch\._six\.PY37?': =True
    'torch\._six\.PY2': =False

- name: torch-moved-names
  when: {torch: ">=1.10"}
  why: torch.hub now holds the functions that download a model.
  source: torch/hub.py, and torchvision/models/utils.py in torchvision 0.10
  at_run_time: true
  renamed:
    'torch\.(?:hub|utils\.model_zoo)\._download_url_to_file': torch.hub.download_url_to_file
    'torch\.utils\.model_zoo\.(urlparse|HASH_REGEX)': 'torch.hub.\1'
    'torchvision\.models\.utils\.load_state_dict_from_url': torch.hub.load_state_dict_from_url

- name: torch-accumulate
  when: {torch: ">=2.3"}
  why: torch dropped its copy of itertools.accumulate.
  source: torch/_utils.py in torch 2.2
  at_run_time: true
  renamed: {'torch\._utils\._accumulate': itertools.accumulate}

- name: scheduler-verbose
  when: {torch: ">=2.7"}
  why: The learning-rate schedulers no longer take `verbose`, which only printed the rate.
  source: the release notes of torch 2.7
  at_run_time: true
  keywords: {'torch\.optim\.lr_scheduler\.\w+ verbose': ""}

- name: stft-output
  when: {torch: ">=2.0"}
  why: torch.stft must now be told the form of its result. Pairs of real numbers were the default for a real signal.
  source: the documentation of torch.stft
  at_run_time: true
  unless: (?<!return_)complex|cfloat|cdouble  # A complex signal needs no such argument, and has another result.
  rewrite: stft-output

- name: torchvision-names
  when: {torch: ">=1.13"}
  why: torchvision renamed these transforms and arguments.
  source: the deprecation warnings in torchvision 0.9 to 0.13
  at_run_time: true
  renamed:
    'torchvision\.transforms\.(transforms\.)?Scale': 'torchvision.transforms.\1Resize'
    'torchvision\.transforms\.(transforms\.)?RandomSizedCrop': 'torchvision.transforms.\1RandomResizedCrop'
    'torchvision\.transforms\.functional\._get_image_(size|num_channels)': 'torchvision.transforms.functional.get_image_\1'
  keywords:
    'torchvision\.utils\.(?:save_image|make_grid) range': value_range
    'torchvision\.transforms\.(?:RandomAffine|RandomRotation|functional\.(?:affine|rotate)) resample': interpolation
    'torchvision\.transforms\.(?:RandomAffine|functional\.affine) fillcolor': fill

- name: torchvision-private-modules
  when: {torch: ">=2.2"}
  why: torchvision 0.17 made functional_tensor and functional_pil private.
  source: the deprecation warnings in torchvision 0.15
  at_run_time: true
  renamed:
    'torchvision\.transforms\.functional_(tensor|pil)\.(\w+)': 'torchvision.transforms._functional_\1.\2'
    'torchvision\.transforms\.functional_(tensor|pil)': 'torchvision.transforms._functional_\1'

- name: model-urls
  when: {torch: ">=2.0"}
  why: torchvision 0.15 keeps the address of a model's weights with those weights.
  source: the deprecation warning in torchvision 0.13
  at_run_time: true
  rewrite: model-urls

- name: version-test
  when: {torch: ">=1.9"}
  why: The first three characters of a version misread a minor number with two digits, as in torchvision 0.23.
  source: seen in repositories that descend from DETR
  at_run_time: true
  rewrite: version-test

- name: local-rank
  when: {torch: ">=2.0"}
  why: torch.distributed.launch now passes --local-rank, with a hyphen.
  source: the documentation of torch.distributed.launch
  at_run_time: true
  rewrite: local-rank

- name: pillow-names
  packages: {pillow: ">=10"}
  why: Pillow 10 removed the second names of its filters.
  source: Pillow's list of deprecations and removals
  at_run_time: true
  renamed:
    'PIL\.Image\.ANTIALIAS': PIL.Image.LANCZOS
    'PIL\.Image\.(CUBIC|LINEAR)': 'PIL.Image.BI\1'
    'PIL\.PILLOW_VERSION': PIL.__version__

- name: numba-core
  packages: {numba: ">=0.50"}
  why: Numba 0.50 keeps these modules in numba.core alone.
  source: the wheels of Numba 0.49.1 and 0.50.1
  at_run_time: true
  renamed:
    'numba\.(errors|decorators)\.(\w+)': 'numba.core.\1.\2'
    'numba\.(errors|decorators)': 'numba.core.\1'

- name: scipy-special
  packages: {scipy: ">=1.3"}
  why: SciPy 1.3 keeps these functions in scipy.special alone.
  source: the release notes of SciPy 1.3
  at_run_time: true
  renamed: {'scipy\.misc\.(comb|factorial[2k]?|logsumexp)': 'scipy.special.\1'}

- name: scipy-imread
  packages: {scipy: ">=1.3"}
  why: SciPy 1.3 removed imread, which only wrapped Pillow. Imports of its removed relatives go if nothing uses them.
  source: the release notes of SciPy 1.3, and the documentation of scipy.misc.imread in 1.2
  at_run_time: true
  rewrite: imread
  value: &scipy-images 'scipy\.(?:misc\.(?:imread|imsave|imresize|imrotate|toimage|bytescale)|ndimage\.imread)'

- name: scipy-windows
  packages: {scipy: ">=1.13"}
  why: SciPy 1.13 keeps the window functions in scipy.signal.windows alone.
  source: the release notes of SciPy 1.13
  at_run_time: true
  renamed:
    'scipy\.signal\.(bartlett|blackman|blackmanharris|boxcar|cosine|gaussian|hamming|hann|kaiser|triang|tukey)': 'scipy.signal.windows.\1'

- name: scipy-trapezoid
  packages: {scipy: ">=1.14"}
  why: SciPy 1.14 removed the short names of the trapezoidal rule.
  source: the release notes of SciPy 1.14
  at_run_time: true
  renamed:
    'scipy\.integrate\.trapz': scipy.integrate.trapezoid
    'scipy\.integrate\.cumtrapz': scipy.integrate.cumulative_trapezoid

- name: scikit-image-names
  packages: {scikit-image: ">=0.18"}
  why: scikit-image moved and renamed these functions.
  source: the deprecation warnings in scikit-image 0.16 and 0.17
  at_run_time: true
  renamed:
    'skimage\.measure\.compare_ssim': skimage.metrics.structural_similarity
    'skimage\.measure\.compare_psnr': skimage.metrics.peak_signal_noise_ratio
    'skimage\.measure\.compare_mse': skimage.metrics.mean_squared_error
    'skimage\.measure\.marching_cubes_lewiner': skimage.measure.marching_cubes
    'skimage\.morphology\.watershed': skimage.segmentation.watershed

- name: yaml-loader
  packages: {pyyaml: ">=6"}
  why: PyYAML 6 needs the loader to be named. FullLoader was the default of PyYAML 5.
  source: the changelog of PyYAML
  at_run_time: true
  rewrite: yaml-loader

- name: time-clock
  when: {python: ">=3.8"}
  why: Python 3.8 removed time.clock, which on Linux gave the process's CPU time.
  source: What's New In Python 3.8
  at_run_time: true
  renamed: {'time\.clock': time.process_time}

- name: getargspec
  when: {python: ">=3.11"}
  why: Python 3.11 removed inspect.getargspec. getfullargspec has the same args, varargs and defaults.
  source: What's New In Python 3.11
  at_run_time: true
  unless: '\.keywords\b|,[^=\n(]*=\s*(?:inspect\.)?getargspec\([^\n\[]*\n'  # The new result has other fields after those.
  renamed: {'inspect\.getargspec': inspect.getfullargspec}

- name: yapf-verify
  packages: {yapf: ">=0.40"}
  why: yapf 0.40.2 removed the `verify` argument, with which it tested its own output.
  source: the changelog of yapf
  at_run_time: true
  keywords: {'yapf\.yapflib\.yapf_api\.FormatCode verify': ""}

- name: copy-stream-device
  when: {torch: ">=2.1"}
  why: Since torch 2.1, _get_stream takes a device and not its number.
  source: torch/nn/parallel/_functions.py
  language: python
  at_run_time: true
  patterns:
    - find: '\b_get_stream\((?P<old>\w+)\)'
      put: 'torch.device("cuda", \g<old>) if isinstance(\g<old>, int) else \g<old>'
      only_with: '^import torch$[\s\S]*^from torch\.nn\.parallel\._functions import .*\b_get_stream\b'
      unless: '\b_get_stream\(torch\.device|def _get_stream'

- name: ddp-sync-buffers
  when: {torch: ">=1.11"}
  why: torch 1.11 split DistributedDataParallel._sync_params into a test and _sync_buffers.
  source: torch/nn/parallel/distributed.py
  language: python
  at_run_time: true
  patterns:
    - find: '^(?P<indent>[ \t]+)(?P<old>self\._sync_params\(\))$'
      put: "if self._check_sync_bufs_pre_fwd():\n\\g<indent>    self._sync_buffers()"
      only_with: &subclass '^class \w+\((?:[\w.]+\.)?DistributedDataParallel\):'
      unless: 'def _sync_params|_sync_buffers'

- name: ddp-replicated-module
  when: {torch: ">=2.1"}
  why: DistributedDataParallel no longer has a replicated module, so the plain one is always used.
  source: torch/nn/parallel/distributed.py
  language: python
  at_run_time: true
  patterns:
    - find: '\bself\._use_replicated_tensor_module\b(?!\s*=[^=])'
      put: 'getattr(self, "_use_replicated_tensor_module", False)'
      only_with: *subclass

- name: torch-removed-maths
  when: {torch: ">=2.0"}
  advice: This function has left torch. Its successor in torch.linalg or torch.fft orders or shapes its results differently, so port the call by hand.
  source: the release notes of torch 1.8 and 2.0
  at_run_time: true
  removed: 'torch\.(?:symeig|eig|solve|lstsq|matrix_rank|i?rfft|ifft)'

- name: scipy-images
  packages: {scipy: ">=1.3"}
  advice: SciPy no longer reads, writes or resizes images. imageio and Pillow do, but they do not rescale values as SciPy did, so port the call by hand.
  source: the release notes of SciPy 1.3
  at_run_time: true
  removed: *scipy-images

- name: fractions-gcd
  when: {python: ">=3.9"}
  advice: Python 3.9 removed fractions.gcd. math.gcd gives the same for positive integers, so use it if those are all that occur.
  source: What's New in Python 3.9
  at_run_time: true
  removed: 'fractions\.gcd'
