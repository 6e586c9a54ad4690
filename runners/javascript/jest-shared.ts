/** What the three jest bundles pass to each other in one process, and the parts of jest's types that they use. */
import type { Line } from './group.ts';

export interface ProjectConfig {
  rootDir: string;
  displayName?: { name: string };
  testRunner: string;
  testEnvironment: string;
  setupFiles: string[];
  /** The project's `setupFiles`, kept from jest so that they load with the mutant on. */
  corralSetupFiles?: string[];
  setupFilesAfterEnv: string[];
  transform: [pattern: string, path: string, options: Record<string, unknown>][];
  globalTeardown?: string;
  fakeTimers?: { enableGlobally?: boolean };
}

export interface TestFile {
  path: string;
  context: { config: ProjectConfig };
}

interface Shared {
  files: TestFile[];
  /** The group being served: set by the runner, and taken up by the adapter. */
  serving?: { line: Line; circus: string; label: string };
}

const KEY = Symbol.for('corral.jest');
const holder = globalThis as { [KEY]?: Shared };
export const shared = (holder[KEY] ??= { files: [] });
