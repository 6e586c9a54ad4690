name: Test
on: { push: { branches: [main] }, pull_request: {} }
permissions: { contents: read }

jobs:
  ubuntu:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
      # The jail's tests change user, so the suite runs as root.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: sudo env "PATH=$PATH" .ci/run

  macos:
    runs-on: macos-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: 22 }
      - uses: actions/setup-go@v6
        with: { go-version: stable, cache: false }
      - run: python3 -m venv .tools/python && .tools/python/bin/pip install -r test/frameworks/requirements.txt
      # Suites that need Linux, or a tool that is not installed here, are then skipped by name.
      - run: CI=false CORRAL_TEST_FULL=1 npm test
      - run: CI=false npx mocha "test/situations/{generated,saved,faults}.full.ts" test/cli/package.full.ts
