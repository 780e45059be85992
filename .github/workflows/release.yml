name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  archive:
    strategy:
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup override set 1.95.0
      - run: scripts/archive dist
      - name: Play the demo from the archive
        run: tar -xzf dist/*.tar.gz && sesslog/bin/sesslog demo
      - name: Set the binary aside for the npm package
        run: |
          folder=binaries/$(uname -s)-$(uname -m)
          mkdir -p "$folder"
          cp sesslog/bin/sesslog* "$folder"
      - uses: actions/upload-artifact@v7
        with:
          name: release-${{ matrix.os }}
          path: dist/*.tar.gz
      - uses: actions/upload-artifact@v7
        with:
          name: binary-${{ matrix.os }}
          path: binaries

  npm:
    needs: archive
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          pattern: binary-*
          path: binaries
          merge-multiple: true
      - run: scripts/npm-package binaries dist
      - uses: actions/upload-artifact@v7
        with:
          name: release-npm
          path: dist/*.tgz

  try-npm:
    needs: npm
    strategy:
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: release-npm
      - name: Play the demo through both launchers
        run: |
          npm install --prefix . ./*.tgz
          npx --no sesslog demo
          sh node_modules/sesslog/bin/sesslog demo

  publish:
    needs: try-npm
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: release-*
          merge-multiple: true
      - run: sha256sum -- *.tar.gz *.tgz > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes -- *.tar.gz *.tgz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
