name: Package

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:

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
          - { target: linux-x64-glibc, runner: ubuntu-24.04 }
          - { target: linux-arm64-glibc, runner: ubuntu-24.04-arm }
          - { target: linux-x64-musl, runner: ubuntu-24.04 }
          - { target: linux-arm64-musl, runner: ubuntu-24.04-arm }
          - { target: darwin-arm64, runner: macos-15 }
          - { target: darwin-x64, runner: macos-15-intel }
          - { target: win32-x64, runner: windows-2022 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    env:
      TARGET: ${{ matrix.target }}
      TEST: npx vitest run --config test/platform/vitest.config.ts
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - if: runner.os == 'Linux'
        uses: mlugg/setup-zig@v2
        with:
          version: 0.15.2
      - run: npm ci --ignore-scripts
      - run: npm run prebuild -- "$TARGET"
      - run: npm run build:js
      - name: Test
        if: ${{ !endsWith(matrix.target, 'musl') }}
        run: sh -c "$TEST && node dist/cli.js demo"
      - name: Test on Alpine
        if: endsWith(matrix.target, 'musl')
        run: |
          docker run --rm --volume "$PWD:/src" --workdir /src node:24-alpine \
            sh -c "npm ci --ignore-scripts && $TEST && node dist/cli.js demo"
      - uses: actions/upload-artifact@v4
        with:
          name: prebuild-${{ matrix.target }}
          path: prebuilds
          if-no-files-found: error

  pack:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - uses: actions/download-artifact@v5
        with:
          pattern: prebuild-*
          merge-multiple: true
          path: prebuilds
      - run: npm ci
      - run: npm test
      - run: npm run lint:package
      - run: npm run test:package
      - run: npm pack
      - uses: actions/upload-artifact@v4
        with:
          name: package
          path: a2a-airlock-*.tgz
          if-no-files-found: error
