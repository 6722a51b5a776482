name: Packages

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-22.04, command: "sudo -E env PATH=\"$PATH\" installer/build" }
          - { os: macos-latest, command: installer/build-desktop }
          - { os: windows-2022, command: installer/build-desktop }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 17
          cache: maven
      - run: ${{ matrix.command }}
        shell: bash
      - uses: actions/upload-artifact@v4
        with:
          name: gresdeck-${{ matrix.os }}
          path: installer/target/*.*
          if-no-files-found: error
