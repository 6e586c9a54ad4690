# Audits each pull request's changes. Replace OWNER with the owner of your copy of Corral.
name: Corral
on: pull_request
permissions: { contents: read, pull-requests: write }

jobs:
  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with: { fetch-depth: 0 }
      - uses: actions/setup-node@v5
        with: { node-version: 22 }
      - run: npm ci
      - uses: OWNER/corral@main
