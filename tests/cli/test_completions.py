"""`shoal completions`, through the shells themselves."""

import os
import pty
import select
import subprocess

import pytest

CASES = [
    ("shoal dec", ["decompress"]),
    ("shoal models ", ["list", "pull", "remove"]),
    ("shoal models pull kok", ["kokoro", "kokoro-int8"]),
    ("shoal say --model kokoro-", ["kokoro-int8"]),
    ("shoal say --device ", ["auto", "cpu", "gpu"]),
    ("shoal infer --device cpu --precision f", ["f16", "f32"]),
    ("shoal ocr --json --thr", ["--threads"]),
]


@pytest.fixture
def env(shoal, tmp_path):
    (tmp_path / "field.npy").touch()
    home = {"HOME": str(tmp_path), "HF_HOME": str(tmp_path), "HF_HUB_CACHE": "", "TERM": "dumb"}
    return os.environ | home | {"PATH": f"{shoal.path.parent}:{os.environ['PATH']}"}


@pytest.mark.parametrize(("line", "offers"), [*CASES, ("shoal compress fi", ["field.npy"])])
def test_fish(env, tmp_path, line, offers):
    script = "shoal completions fish | source; complete -C $argv[1]"
    found = subprocess.check_output(["fish", "-c", script, line], env=env, cwd=tmp_path, text=True)
    assert sorted(found.split()) == offers


@pytest.mark.parametrize(
    ("shell", "setup"),
    [("bash --norc", ""), ("zsh -f", "autoload compinit; compinit -u; ")],
)
def test_the_tab_key(env, tmp_path, shell, setup):
    """Each line is completed, and then runs a function that notes its words."""
    lines = {
        "shoal mod\tpu\tkokoro-\t": "models pull kokoro-int8",
        "shoal compress fi\t--dev\tc\t": "compress field.npy --device cpu",
    }
    note = (
        'shoal() { if [ "$1" = completions ]; then command shoal "$@"; else echo "$*" >>log; fi; }'
    )
    typed = [f'{setup}eval "$(shoal completions {shell.split()[0]})"', note, *lines, "exit"]
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
    with subprocess.Popen(
        [*shell.split(), "-i"], env=env, cwd=tmp_path, start_new_session=True, **streams
    ) as process:
        os.write(ours, "".join(f"{line}\n" for line in typed).encode())
        while process.poll() is None:
            if select.select([ours], [], [], 0.05)[0]:
                os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert (tmp_path / "log").read_text().splitlines() == list(lines.values())
