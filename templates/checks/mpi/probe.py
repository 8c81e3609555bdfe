from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from probekit import Probe, main, output, require

# Variables, not flags, because another MPI passes over them.
OPEN_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_hwloc_base_use_hwthreads_as_cpus": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "^tcp,openib,ofi,uct",
    # Copying between processes directly needs a capability that containers lack.
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
}
OVERSUBSCRIBE = {
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
}


def compare_sums(probe: Probe, printed: str, ranks: int) -> None:
    reports = re.findall(r"finalized rank (\d+) of (\d+) with sum (-?\d+)", printed)
    found = sorted((int(rank), int(size)) for rank, size, _ in reports)
    together = found == [(rank, ranks) for rank in range(ranks)]
    require(together, "wrong-result", f"{ranks} ranks were started, but these (rank, size) finalized: {found}")
    probe.shown(f"{ranks} ranks initialized and finalized")
    sums = [float(total) for _, _, total in reports]
    probe.require_close("the all-reduce", sums, [ranks * (ranks + 1) / 2] * ranks, 0)


def without_gpu(probe: Probe) -> None:
    settings = json.loads(Path(sys.argv[1]).read_text())["settings"]
    ranks = settings["ranks"]
    require(shutil.which("mpicc") and shutil.which("mpirun"), "mpi-missing", "mpicc or mpirun is not on PATH")
    program = str(Path(tempfile.mkdtemp(), "allreduce"))
    subprocess.run(["mpicc", str(Path(__file__).with_name("allreduce.c")), "-o", program], check=True)
    probe.shown(f"mpicc compiles the program, for {output('mpirun', '--version').splitlines()[0]}")

    variables = {**OPEN_MPI, **os.environ, **(OVERSUBSCRIBE if settings["oversubscribe"] else {})}
    command = ["mpirun", "-n", str(ranks), program]
    done = subprocess.run(command, env=variables, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    print(done.stdout)
    require("not enough slots" not in done.stdout, "mpi-slots", f"there are too few cores for {ranks} ranks")
    short = re.search(r"shared-memory backing file|Space Available|Bus error", done.stdout)
    megabytes = shutil.disk_usage("/dev/shm").total / 2**20
    require(not short, "shm-too-small", f"{megabytes:g} MB of shared memory is too little for {ranks} ranks")
    done.check_returncode()
    compare_sums(probe, done.stdout, ranks)


if __name__ == "__main__":
    main(without_gpu)
