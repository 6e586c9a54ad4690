/** The line of its file on which each test was declared, as its framework saw that happen. */
import type { TestId } from '../../server/src/verdict/test-id.ts';

/** They are asked only in a baseline, since reading a stack can mean reading source maps. */
const finders = new WeakMap<TestId, () => number | undefined>();

export function declaredAt(id: TestId, find: () => number | undefined): TestId {
  finders.set(id, find);
  return id;
}

export function lineOf(id: TestId): number | undefined {
  return finders.get(id)?.();
}

/** A helper of the file may declare the test, so of the file's first frames in a row it is the outermost. */
export function lineInStack(error: { stack?: string } | undefined, file: string): number | undefined {
  const lines = (error?.stack ?? '').split('\n').map((frame) => {
    const [, path = '', line] = /([^(]*):(\d+):\d+\)?$/.exec(frame) ?? [];
    return path.replace(/\?.*/, '').endsWith(file) ? Number(line) : undefined;
  });
  const own = lines.slice(lines.findIndex(Boolean));
  return own.find((_, index) => own[index + 1] === undefined);
}
