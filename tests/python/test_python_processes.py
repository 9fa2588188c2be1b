"""The Python package among threads, forks and signals. Each case has a process of its own, so that
a hang fails it rather than the whole run."""

import os
import signal
import subprocess
import sys
import textwrap

import pytest
from faulty_vulkan import faulty_gpu

PRELUDE = """
import os, signal, sys, threading, traceback
import numpy as np, pytest, shoal

shoal.set_thread_count(3)
ONES = np.ones((300, 300), np.float32)

def compute():
    assert (shoal.asarray(ONES) @ ONES).max().item() == 300

def in_child(work):
    if (child := os.fork()) == 0:
        signal.alarm(120)
        work()
        sys.exit()
    assert os.waitpid(child, 0)[1] == 0
"""


def run(script, *arguments, status=0, env=None):
    command = [sys.executable, "-c", PRELUDE + textwrap.dedent(script), *map(str, arguments)]
    env = os.environ | (env or {})
    result = subprocess.run(
        command, capture_output=True, text=True, timeout=300, check=False, env=env
    )
    assert result.returncode == status, result.stderr
    return result


def test_the_cpu_works_after_forks():
    run("""
        shoal.set_default_device("cpu")
        def work():
            compute()
            assert len(os.listdir("/proc/self/task")) >= 3
            stream = shoal.codec.compress(ONES, lossless=True)
            assert (shoal.codec.decompress(stream) == 1).all()
        work()
        in_child(lambda: (work(), in_child(work)))
        work()
    """)


def test_a_child_speaks_with_its_own_espeak_and_leaves_its_parent_s(piper):
    script = """
        shoal.set_default_device("cpu")
        model = shoal.speech.Model(sys.argv[1])
        begun = model.stream(["One. Two.", " Three."])
        next(begun)
        expected = model.say("Hello.").samples
        def speak():
            assert np.array_equal(model.say("Hello.").samples, expected)
        def work():
            speak()
            with pytest.raises(RuntimeError, match="before a fork"):
                list(begun)
        in_child(work)
        speak()
        assert len(list(begun)) == 2
    """
    run(script, piper)


def test_a_gpu_serves_only_the_process_that_loaded_it():
    run("""
        def on_gpu():
            with shoal.device("gpu"):
                assert (shoal.asarray(ONES) + 1).tolist()[0][0] == 2
        in_child(on_gpu)

        shoal.set_default_device("gpu")
        kept = [shoal.asarray(ONES) + 1]
        shoal.eval(kept)
        def work():
            for use in (on_gpu, compute, shoal.synchronize, kept[0].tolist):
                with pytest.raises(RuntimeError, match="spawn"):
                    use()
            kept.clear()
            with shoal.device("cpu"):
                compute()
        in_child(work)
        assert kept[0].tolist()[0][0] == 2
    """)


@pytest.mark.parametrize("loading", ["shoal.list_devices()", "shoal.set_default_device('gpu')"])
def test_a_child_exits_without_its_parents_driver(loading):
    script = f"""
        import ctypes
        {loading}
        if (child := os.fork()) == 0:
            ctypes.CDLL(None).printf(b"buffered")
            sys.exit(7)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 7
        with shoal.device("gpu"):
            compute()
    """
    assert run(script, env=faulty_gpu()).stdout == "buffered"


@pytest.mark.parametrize("fault", ["LOSE_AT_SUBMISSION", "LOSE_AT_WAIT"])
def test_a_program_outlives_its_gpu(fault):
    script = """
        shoal.set_default_device("gpu")
        kept = [shoal.asarray(ONES) + 1]
        shoal.eval(kept)
        def fail_each_use():
            for use in (lambda: [compute() for _ in range(9)], shoal.synchronize, kept[0].tolist):
                with pytest.raises(RuntimeError, match="was lost"):
                    use()
        fail_each_use()
        from concurrent.futures import ThreadPoolExecutor
        ThreadPoolExecutor().submit(fail_each_use).result()
        kept.clear()
        with shoal.device("cpu"):
            compute()
    """
    run(script, env=faulty_gpu(**{fault: 4}))


@pytest.mark.parametrize("pause", [0.05, 0.1, 0.15, 0.2])
def test_a_program_may_end_while_its_gpu_works(pause):
    script = """
        import time
        shoal.set_default_device("gpu")
        x = shoal.asarray(np.ones((64, 1000), np.float32))
        shoal.eval([shoal.fft.fft(x, n=n) for n in (512, 1000, 360)])
        time.sleep(float(sys.argv[1]))
    """
    run(script, pause, env={"MESA_SHADER_CACHE_DISABLE": "true"})


def test_other_aborts_reach_the_program_s_own_handler():
    script = """
        import faulthandler
        faulthandler.enable()
        shoal.set_default_device("gpu")
        compute()
        os.abort()
    """
    assert "Fatal Python error: Aborted" in run(script, status=-signal.SIGABRT).stderr


def test_a_fork_amid_work_gives_an_error():
    run("""
        shoal.set_default_device("cpu")
        inside, forked = threading.Event(), threading.Event()
        wait = shoal.compile(lambda: (inside.set(), forked.wait()) and None)
        thread = threading.Thread(target=wait)
        kept = [shoal.asarray(ONES)]
        thread.start()
        inside.wait()
        def work():
            with pytest.raises(RuntimeError, match="forked while"):
                compute()
            kept.clear()
        in_child(work)
        forked.set()
        thread.join()
        in_child(compute)
    """)


def test_forks_at_any_moment_never_hang_and_daemons_do_not_spoil_the_exit():
    run("""
        shoal.set_default_device("cpu")
        def keep_busy():
            while True:
                compute()
        for _ in range(2):
            threading.Thread(target=keep_busy, daemon=True).start()
        def work():
            try:
                compute()
            except RuntimeError as error:
                assert "forked while" in str(error)
            os._exit(0)
        for _ in range(40):
            in_child(work)
    """)


def test_a_thread_that_waits_for_the_engine_lets_python_run():
    run("""
        # With this interval, `start` returns only when the other thread ends or lets go of the GIL.
        sys.setswitchinterval(1000)
        square = shoal.asarray(np.eye(2048, dtype=np.float32))
        product = square @ square @ square
        ended = []
        other = threading.Thread(target=lambda: ended.append(shoal.eval(product)))
        other.start()
        assert not ended
        other.join()
        assert ended
    """)


def test_a_trace_does_not_hold_up_another_thread():
    run("""
        ended = []
        other = threading.Thread(target=lambda: ended.append(compute()))
        def traced():
            other.start()
            other.join(60)
            assert ended
        shoal.compile(traced)()
    """)


def test_ctrl_c_stops_a_long_speech(piper):
    script = """
        model = shoal.speech.Model(sys.argv[1])
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.5)
        with pytest.raises(KeyboardInterrupt):
            model.say("This would go on for many hours. " * 100_000)
        assert len(model.say("Done.").samples) > 0
    """
    run(script, piper)
