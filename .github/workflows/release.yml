# Builds the command and the wheel for each system, tries both, and for a tag puts them in a draft release.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    env:
      RUSTUP_TOOLCHAIN: "1.95"
      PACKAGE: sentval-${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.10"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal

      - name: Build and pack the command
        run: |
          cargo install --locked --path . --root "$PACKAGE" --no-track
          cp -r README.md LICENSE-* crates/english/model/NOTICE* crates/english/model/licences "$PACKAGE"
          mkdir dist
          format=$([ "$RUNNER_OS" = Windows ] && echo zip || echo gztar)
          python -c "import shutil; shutil.make_archive('dist/$PACKAGE', '$format', '.', '$PACKAGE')"
          "$PACKAGE/bin/sentval" check --text "She has two cats."
          rm -r target

      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          rust-toolchain: ${{ env.RUSTUP_TOOLCHAIN }}
          args: --release --out dist

      - name: Try the wheel
        run: |
          python tests/install/inspect_wheel.py dist/*.whl
          pip install --no-index dist/*.whl
          cd "$RUNNER_TEMP"
          sentval check --text "She has two cats."
          python -c "import sentval; assert sentval.check('She have two cats.').corrected() == 'She has two cats.'"

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: |
          sha256sum sentval-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes sentval-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
