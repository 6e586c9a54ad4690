# Audits the whole project on four machines, and signs one verdict. Replace OWNER with the owner of your copy of Corral.
name: Corral, whole
on:
  schedule: [{ cron: '0 3 * * 1' }]
  workflow_dispatch:
permissions: { contents: read }

jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      matrix: { index: [1, 2, 3, 4] }
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: 22 }
      - run: npm ci
      - uses: OWNER/corral@main
        id: corral
        with:
          shard: ${{ matrix.index }}/${{ strategy.job-total }}
          signing-key: ${{ secrets.CORRAL_SIGNING_KEY }}
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.index }}
          path: ${{ steps.corral.outputs.record }}

  merge:
    needs: shard
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: 22 }
      - uses: actions/download-artifact@v5
        with:
          pattern: shard-*
          merge-multiple: true
          path: ${{ runner.temp }}/shards
      - uses: OWNER/corral@main
        with:
          merge: ${{ runner.temp }}/shards
          signing-key: ${{ secrets.CORRAL_SIGNING_KEY }}
