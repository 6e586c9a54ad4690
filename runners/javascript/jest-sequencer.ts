/** Jest's `--testSequencer`: the one place that sees the test files of every project at once. */
import { shared, type TestFile } from './jest-shared.ts';

export default class Sequencer {
  sort(files: TestFile[]): TestFile[] {
    shared.files = files;
    return files;
  }

  shard(files: TestFile[]): TestFile[] {
    return files;
  }

  cacheResults(): void {}
}
