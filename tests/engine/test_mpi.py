from support.images import shell


def test_real_ranks_run_and_each_shortage_names_its_remedy(project, engine):
    project.matrix("mpi")
    project.stage("gcc", "{{ run_online() }} apt gcc libc6-dev")
    result = project.run("--ranks", "3", "--oversubscribe")
    assert result.statuses == {"mpi": "compiled"}, result.out
    assert "3 ranks initialized and finalized" in result.row("mpi")["evidence"]
    assert shell(engine, project.tag, "command -v mpicc")[0] != 0

    row = project.run("--ranks", "4096").row("mpi")
    assert (row["status"], row["cause"]) == ("error", "mpi-slots")
    assert "--oversubscribe" in row["fix"]
    row = project.run("--oversubscribe", "--shm-size", "64k").row("mpi")
    assert (row["status"], row["cause"]) == ("error", "shm-too-small")
    assert "--shm-size" in row["fix"]
