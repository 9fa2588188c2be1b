"""Browsers and GPUs that let the package down."""

import pytest

SUM = """
const sh = await load("shoal");
const sum = () => sh.sum(sh.exp(sh.array(new Float32Array(5000)))).item();
"""


@pytest.mark.on("chromium-webgpu")
def test_a_gpu_that_computes_wrongly_gives_way_to_the_cpu(tab, site):
    site.worker_prefix = r"""
    const { createShaderModule } = GPUDevice.prototype;
    GPUDevice.prototype.createShaderModule = function ({ code }) {
      return createShaderModule.call(this, { code: code.replaceAll(/\bexp\(/g, "exp2(") });
    };
    """
    total, device, notices = tab(SUM + "return [await sum(), await sh.currentDevice(), notices];")
    assert (total, device["kind"]) == (5000, "cpu")
    assert "fails its self-check, so the CPU is used" in notices[-1]


@pytest.mark.on("chromium-webgpu", slow=["firefox-webgpu"])
def test_a_lost_device_is_named_and_can_be_opened_again(tab, site):
    site.worker_prefix = """
    const { requestDevice } = GPUAdapter.prototype;
    GPUAdapter.prototype.requestDevice = async function (wanted) {
      const device = await requestDevice.call(this, wanted);
      const channel = new BroadcastChannel("lose");
      channel.onmessage = () => channel.postMessage(device.destroy());
      return device;
    };
    """
    before, failure, after, device = tab(
        SUM
        + """
        const before = await sum();
        const channel = new BroadcastChannel("lose");
        await new Promise((resolve) => { channel.onmessage = resolve; channel.postMessage(""); });
        const failure = await failureOf(sum);
        sh.releaseAll();
        return [before, failure, await sum(), await sh.currentDevice()];
        """
    )
    assert (before, after, device["kind"]) == (5000, 5000, "gpu")
    assert failure.startswith("device-lost")


def test_a_browser_without_jspi_is_told_so(tab):
    failure = tab(SUM + "delete WebAssembly.Suspending; return failureOf(sum);")
    assert failure.startswith("unsupported: Shoal needs WebAssembly's JavaScript Promise")


def test_a_worker_that_cannot_start_fails_its_calls(tab, site):
    site.worker_prefix = "throw new Error('blocked');"
    assert "blocked" in tab(SUM + "return failureOf(sum);")


def test_running_out_of_memory_leaves_it_working(tab):
    failure, total = tab(
        SUM
        + """
        // Four arrays of 1 GiB each.
        const parts = [1, 2, 3, 4].map((step) => sh.cumsum(sh.full([2 ** 28], step)));
        return [await failureOf(() => sh.evaluate(...parts)), await sum()];
        """
    )
    assert failure.startswith("out-of-memory")
    assert total == 5000
