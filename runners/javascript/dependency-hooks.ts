/**
 * A dependency may add a hook as it loads, as Testing Library does to clear the page after each test. A reload
 * does not load dependencies again, so their hooks are noted the first time and added again from then on.
 */

type Register = (...args: unknown[]) => unknown;

const HOOKS = ['before', 'after', 'beforeAll', 'afterAll', 'beforeEach', 'afterEach'];
const scope = globalThis as unknown as Record<string, Register | undefined>;

/** Whether nothing but dependencies stands between Node's module loader and the caller. */
function isDependencyLoading(): boolean {
  const frames = String(new Error().stack).split('\n').slice(3);
  const firstOther = frames.findIndex((frame) => !frame.includes('/node_modules/'));
  return firstOther > 0 && /node:internal\/modules\//.test(frames[firstOther] ?? '');
}

export class DependencyHooks {
  private readonly byFile = new Map<string, [name: string, args: unknown[]][]>();

  async around(file: string, load: () => unknown): Promise<unknown> {
    const noted = this.byFile.get(file) ?? [];
    this.byFile.set(file, noted);
    for (const [name, args] of noted) scope[name]?.(...args);
    const originals = HOOKS.flatMap((name) => (scope[name] ? [[name, scope[name]] as const] : []));
    for (const [name, register] of originals)
      scope[name] = (...args): unknown => {
        if (isDependencyLoading()) noted.push([name, args]);
        return register(...args);
      };
    try {
      return await load();
    } finally {
      for (const [name, register] of originals) scope[name] = register;
    }
  }
}
