"""A real Dask scheduler and two workers, all on loopback."""

import subprocess
import sys
import threading
from contextlib import ExitStack

import pytest
from distributed import Client, LocalCluster
from invented import SATIRE, many_rows
from sites import eventually

import newsprism
from newsprism import NewsprismError
from newsprism.examples import EXAMPLES


@pytest.fixture(scope="module")
def cluster():
    with ExitStack() as stack:
        scheduler = stack.enter_context(
            LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0")
        )
        client, workers = stack.enter_context(Client(scheduler, set_as_default=False)), []
        for _ in range(2):
            options = [
                "--host",
                "127.0.0.1",
                "--nthreads",
                "1",
                "--no-nanny",
                "--no-dashboard",
                "--dashboard-address",
                "127.0.0.1:0",
            ]
            command = [sys.executable, "-m", "dask", "worker", scheduler.scheduler_address, *options]
            workers.append(stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL)))
            stack.callback(workers[-1].kill)
        client.wait_for_workers(2, 60)
        yield scheduler.scheduler_address, client, workers


def test_every_command_gives_the_local_result(cluster, cli, write, collection):
    address, _, _ = cluster
    pairs, satire = write("pairs.csv", "a,b\nferry-en,ferry-de\n"), write("a.txt", SATIRE)
    for command in (("stories", EXAMPLES), ("score", pairs, EXAMPLES), ("check", EXAMPLES, satire)):
        spread = cli(*command, "--cluster", address)
        assert (spread.returncode, spread.stdout) == (0, cli(*command).stdout), spread.stderr
    assert (
        cli("add", EXAMPLES, "--cluster", address).stdout
        == cli("add", EXAMPLES, "--db", "local.db").stdout
        != ""
    )


def test_a_worker_that_dies_midway_changes_nothing(cluster):
    address, client, workers = cluster
    rows = many_rows(900)

    def kill_one():
        eventually(lambda: all(client.processing().values()))
        workers[0].kill()

    threading.Thread(target=kill_one, daemon=True).start()
    spread = newsprism.stories(rows, cluster=address)
    assert workers[0].poll() is not None
    assert spread == newsprism.stories(rows)


def test_cuda_gives_the_processors_result_or_says_that_there_is_none():
    import ctranslate2

    pairs = [("ferry-en", "ferry-de"), ("ferry-en", "strike-fr")]
    if ctranslate2.get_cuda_device_count():
        on_gpu, on_cpu = (
            [s.overall for s in newsprism.score(pairs, EXAMPLES, device=d)] for d in ("cuda", "cpu")
        )
        assert on_gpu == pytest.approx(on_cpu, abs=0.05)
    else:
        with pytest.raises(NewsprismError, match="No CUDA GPU"):
            newsprism.score(pairs, EXAMPLES, device="cuda")
