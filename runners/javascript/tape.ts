/** Follows tape, in whose one process each declared test is handed to its results. Subtests belong to their test. */
import type { EventEmitter } from 'node:events';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { isMainThread } from 'node:worker_threads';
import type { TestId } from '../../server/src/verdict/test-id.ts';
import { fromRoot, root } from './channel.ts';
import type { Followed } from './followed.ts';
import { namer, type Recorder } from './recorder.ts';

type Test = EventEmitter & { name: string; _skip: boolean };
type Result = string | { ok: boolean; name?: string; skip?: unknown; todo?: unknown; operator?: string; error?: unknown };

function declaringFile(): string {
  const paths = [...(new Error().stack ?? '').matchAll(/[( ](?:file:\/\/)?(\/.*?):\d+:\d+\)?$/gm)].map(([, path = '']) =>
    decodeURI(path),
  );
  return fromRoot(paths.find((path) => path.startsWith(root) && path !== __filename && !path.includes('/node_modules/')) ?? root);
}

function watch(test: Test, id: TestId, recorder: Recorder): void {
  test.on('test', (inner: Test) => watch(inner, id, recorder));
  test.on('result', (result: Result) => {
    if (typeof result === 'string' || result.ok || result.skip || result.todo) return;
    if (result.operator === 'error') recorder.fail(id, result.error);
    else recorder.fail(id, result.error ?? result.name, 'assertion');
  });
}

export const tape: Followed = {
  launch: () => (isMainThread ? {} : undefined),
  follow(recorder) {
    const { prototype } = createRequire(join(process.cwd(), 'test'))('tape/lib/results') as {
      prototype: { push: (test: Test) => void };
    };
    const [{ push }, name] = [prototype, namer()];
    prototype.push = function (test): void {
      const id = name(declaringFile(), [test.name]);
      if (recorder.wants(id) && !test._skip) {
        test.once('prerun', () => (recorder.finished ? process.exit(1) : recorder.start(id)));
        test.once('end', () => recorder.end(id));
        watch(test, id, recorder);
      } else test._skip = true;
      push.call(this, test);
    };
  },
};
