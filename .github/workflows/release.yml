# Builds the command, the wheels and the npm package, and keeps them as the run's artifacts. It publishes nothing.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

defaults:
  run:
    shell: bash

jobs:
  # The container that builds Linux's wheels has no npm, and a build without the page only warns.
  page:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - name: Build the editor's page
        working-directory: crates/toolform-editor/page
        run: npm ci --ignore-scripts && npm run build
      - uses: actions/upload-artifact@v6
        with:
          name: page
          path: crates/toolform-editor/page/dist
          if-no-files-found: error

  # Each platform builds for itself, so that what it built can be tried there.
  build:
    needs: page
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x64, runner: ubuntu-22.04 }
          - { platform: linux-arm64, runner: ubuntu-22.04-arm }
          - { platform: darwin-x64, runner: macos-15-intel }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: win32-x64, runner: windows-2022, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    env:
      PLATFORM: ${{ matrix.platform }}
      PROGRAM: toolform${{ matrix.suffix }}
    steps:
      - name: Keep the line ends of the files that are compiled in
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v7
        with:
          name: page
          path: crates/toolform-editor/page/dist
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update

      # An artifact loses the permission to execute, and an archive keeps it.
      - name: Build the command
        run: |
          cargo build --locked --release --package toolform-cli
          "target/release/$PROGRAM" check examples/pantry.json
          tar -czf "toolform-$PLATFORM.tar.gz" LICENSE-APACHE LICENSE-MIT -C target/release "$PROGRAM"
      - uses: actions/upload-artifact@v6
        with:
          name: command-${{ matrix.platform }}
          path: toolform-${{ matrix.platform }}.tar.gz
          if-no-files-found: error

      - name: Build the addon
        run: |
          node bindings/node/build.mjs
          node --print "require('./bindings/node/addon/$PLATFORM.node').targets('all')"
      - uses: actions/upload-artifact@v6
        with:
          name: addon-${{ matrix.platform }}
          path: bindings/node/addon/${{ matrix.platform }}.node
          if-no-files-found: error

      # The container's glibc is older than the runner's, so it cannot share the runner's target folder.
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          maturin-version: v1.17.3
          rust-toolchain: ${{ env.RUSTUP_TOOLCHAIN }}
          manylinux: "2_28"
          args: --release --interpreter 3.13 --target-dir target/wheel --out wheels
      - name: Try the wheel
        run: |
          python -m pip install wheels/*-cp310-abi3-*.whl
          python -m toolform check examples/pantry.json
      - uses: actions/upload-artifact@v6
        with:
          name: wheel-${{ matrix.platform }}
          path: wheels/*.whl
          if-no-files-found: error

  # One package holds every platform's addon, and loads the one that is named after the machine.
  npm:
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - uses: actions/download-artifact@v7
        with:
          pattern: addon-*
          merge-multiple: true
          path: bindings/node/addon
      # The package's `prepare` script would build an addon again.
      - name: Pack
        run: |
          npm ci --ignore-scripts
          npm run build
          npm pack --ignore-scripts
      - name: Try the package
        run: |
          npm install --prefix "$RUNNER_TEMP/trial" "$PWD"/toolform-*.tgz
          .ci/installed "$RUNNER_TEMP/trial/node_modules/.bin/toolform"
      - uses: actions/upload-artifact@v6
        with:
          name: npm
          path: toolform-*.tgz
          if-no-files-found: error
