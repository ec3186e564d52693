"""However the daemon ends, its log says why."""

import os
import signal
import socket
import subprocess
import sys

from tools.broker import HOST
from tools.rig.launcher import tuned

STUCK = ["--never-compile", *tuned(stop_seconds=0.2)]


async def test_a_fault_is_named_even_if_a_thread_will_not_end(rig):
    (model := rig.folder / "tagger.model").write_bytes(b"no model")
    daemon = rig.start("analyser", "detector", arguments=STUCK, tagger={"model": str(model)})
    assert await daemon.ended() == 1
    assert "tagger.model" in daemon.output.splitlines()[-1]


async def test_a_hangup_is_a_stop_and_waits_for_no_stuck_thread(rig):
    daemon = rig.start("detector", arguments=STUCK)
    await daemon.says("serving")
    daemon.signal(signal.SIGHUP)
    assert await daemon.ended() == 0
    assert "stopped without waiting" in daemon.output.splitlines()[-1]


async def test_a_crash_in_native_code_leaves_the_stacks(rig):
    daemon = rig.start("detector")
    await daemon.says("serving")
    daemon.signal(signal.SIGSEGV)
    assert await daemon.ended() == -signal.SIGSEGV
    assert "in run_daemon" in daemon.output


def test_a_signal_during_the_start_is_a_clean_stop(tmp_path):
    # The daemon cannot get past reading its settings from a pipe until they are written.
    os.mkfifo(config := tmp_path / "config.yaml")
    command = [sys.executable, "-m", "tdtstream", "run", "--role=detector", f"--config={config}"]
    with (
        socket.create_server((HOST, 0)) as mute_broker,
        subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as daemon,
    ):
        with config.open("w") as pipe:
            daemon.terminate()
            pipe.write(f"kafka: {{bootstrap_servers: '{HOST}:{mute_broker.getsockname()[1]}'}}")
        assert '"stopped"' in daemon.communicate()[1]
    assert daemon.returncode == 0
