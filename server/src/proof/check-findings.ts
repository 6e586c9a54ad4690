/** What the checker learns of each draft that falls short, for the user and for the model's next attempt. */
import type { WrittenTest } from '../languages/proving.ts';
import type { Mutant } from '../mutation/plant.ts';
import type { Draft } from './drafts.ts';

export interface Rejection {
  /** It completes the words "the test written for it". */
  why: string;
  output?: string | undefined;
}

/** What a draft's test did with a fault on that it did not catch. */
export type Miss = 'not-reached' | 'passed';

export class CheckFindings {
  readonly rejections = new Map<WrittenTest['source'], Rejection>();
  private readonly misses = new Map<string, Miss>();
  /** The sources of the tests that pass on the unchanged code. */
  readonly passing = new Set<WrittenTest['source']>();

  reject(drafts: Draft[], why: string, output?: string): void {
    for (const { test } of drafts) this.rejections.set(test.source, { why, output });
  }

  noteMiss({ test }: Draft, mutant: Mutant, miss: Miss): void {
    this.misses.set(mutant.id + test.source, miss);
  }

  missOf({ test }: Draft, mutant: Mutant): Miss | undefined {
    return this.misses.get(mutant.id + test.source);
  }

  /** Why this draft is no proof for the mutant. */
  explain(draft: Draft, mutant: Mutant): string {
    const why = this.rejections.get(draft.test.source)?.why;
    const miss = this.missOf(draft, mutant) === 'not-reached' ? 'never reaches it' : 'does not fail on it';
    return `the test written for it ${why ?? miss}`;
  }
}
