# Builds the wheels and the npm package for a tag, as artifacts of the run. It publishes nothing.
name: Packages

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        script: [wheel, espeak-wheel, npm-package]
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: scripts/${{ matrix.script }} dist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.script }}
          path: dist/*
          if-no-files-found: error

  try-wheel:
    needs: build
    strategy:
      matrix:
        python: ["3.11", "3.13"]
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/download-artifact@v4
        with:
          pattern: "*wheel"
          merge-multiple: true
      - run: pip install ./*.whl
      - run: shoal say "Hello there" -o hello.mp3
      - run: python -c "import shoal; assert float(shoal.sum(shoal.arange(4))) == 6"
