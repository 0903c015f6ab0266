name: Bundle
on:
  workflow_dispatch:
  push:
    tags: ["v*"]
jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - uses: astral-sh/setup-uv@v10.3.3
        with:
          python-version: "3.15"
      - if: runner.os == 'Linux'
        run: .ci/system-packages
      - run: |
          uv venv
          uv pip install --constraints constraints.txt --editable . --group bundle
          uv run --no-sync resources/packaging/build.py
      # An archive keeps the links and modes that an uploaded folder would lose.
      - run: tar -czf "Postil-$RUNNER_OS.tar.gz" -C dist "$(test -d dist/Postil.app && echo Postil.app || echo Postil)"
      - uses: actions/upload-artifact@v7
        with:
          name: Postil-${{ runner.os }}
          path: Postil-*.tar.gz
