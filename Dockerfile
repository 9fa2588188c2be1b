# An image that runs `shoal serve`. docs/serve.md says how to use it.
FROM mambaorg/micromamba:2 AS micromamba

FROM debian:12-slim AS build
COPY --from=micromamba /bin/micromamba /usr/local/bin/
COPY . /src
RUN /src/scripts/wheel /dist

FROM debian:13-slim
# Mesa drives AMD's and Intel's GPUs. NVIDIA's driver comes from the host, and needs libegl1 and libxext6.
# hadolint ignore=DL3008
RUN apt-get update && \
    apt-get install -y --no-install-recommends ca-certificates espeak-ng libegl1 libheif1 libxext6 \
      mesa-vulkan-drivers poppler-utils python3-venv && \
    rm -rf /var/lib/apt/lists/*
COPY --from=build /dist /dist
RUN python3 -m venv /opt/shoal && /opt/shoal/bin/pip install --no-cache-dir /dist/*.whl && \
    useradd --create-home --uid 1000 shoal && install -d -o shoal /models
ENV PATH=/opt/shoal/bin:$PATH HF_HOME=/models NVIDIA_DRIVER_CAPABILITIES=graphics,utility
USER 1000
VOLUME /models
EXPOSE 8000
ENTRYPOINT ["shoal", "serve", "--host", "0.0.0.0"]
