from support.images import shell


def test_real_ranks_run_and_each_shortage_names_its_remedy(run, engine):
    result = run("--check mpi --ranks 3 --oversubscribe")
    assert result.statuses == {"mpi": "compiled"}, result.out
    assert "3 ranks initialized and finalized" in result.row("mpi")["evidence"]
    assert shell(engine, result.json["images"][0], "command -v mpicc")[0] != 0

    row = run("--check mpi --ranks 4096").row("mpi")
    assert (row["status"], row["cause"]) == ("error", "mpi-slots")
    assert "--oversubscribe" in row["fix"]
    row = run("--check mpi --oversubscribe --shm-size 64k").row("mpi")
    assert (row["status"], row["cause"]) == ("error", "shm-too-small")
    assert "--shm-size" in row["fix"]
