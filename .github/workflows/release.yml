name: Release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: read

concurrency: release

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    steps:
      - uses: actions/checkout@v4
      - run: .ci/release check "$GITHUB_REF_NAME"

  verify:
    needs: check
    uses: ./.github/workflows/ci.yml

  publish:
    needs: verify
    # This image has conda, docker, gh and helm.
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write
      packages: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: "17"
      # No emulator is needed: the Dockerfile runs commands on the builder's architecture alone.
      - uses: docker/setup-buildx-action@v3
      - run: .ci/release build "$GITHUB_REF_NAME"
      - run: .ci/release publish "$GITHUB_REF_NAME"
        env:
          GH_TOKEN: ${{ github.token }}
