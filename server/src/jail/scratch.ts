/** An audit's temporary folder. A small watcher removes it, and ends the audit's processes, even if Corral is killed. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runnersFolder } from '../installation.ts';
import { messageOf, Refusal } from '../verdict/refusal.ts';

/** A socket's path may have 104 bytes, and macOS's folder for the user takes over half of them. */
export const scratchParent = (temporary = tmpdir()): string =>
  /^(\/private)?\/var\/folders\//.test(temporary) ? '/tmp' : temporary;

export class Scratch {
  readonly path: string;
  /** For what a compiler makes of the project, which every cell would otherwise make again. */
  readonly cache: string;
  private readonly reaper;
  private readonly reaped: Promise<unknown>;
  private made = 0;

  /** `keptCache` is a folder to use as the `cache`, where that is to outlast the audit. */
  constructor(keptCache?: string) {
    try {
      this.path = realpathSync(mkdtempSync(join(scratchParent(), 'corral-')));
      this.cache = keptCache ?? join(this.path, 'cache');
      for (const folder of [join(this.path, 'groups'), this.cache]) mkdirSync(folder, { recursive: true });
    } catch (error) {
      throw new Refusal(
        'no-scratch',
        `Corral cannot write to ${scratchParent()}. Set TMPDIR to a writable folder.`,
        messageOf(error),
      );
    }
    this.reaper = spawn('/bin/sh', [join(runnersFolder, 'jail', 'reap.sh'), this.path], {
      detached: true,
      cwd: '/',
      env: { PATH: `/usr/bin:/bin:${process.env.PATH ?? ''}` },
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    this.reaped = once(this.reaper, 'exit');
  }

  newFolder(): string {
    const folder = join(this.path, String(this.made++));
    mkdirSync(folder);
    return folder;
  }

  /** Has the watcher end this process group if Corral dies. Returns the function that calls it off. */
  watchGroup(id: number): () => void {
    const marker = join(this.path, 'groups', String(id));
    writeFileSync(marker, '');
    return () => rmSync(marker, { force: true });
  }

  async remove(): Promise<void> {
    this.reaper.stdin.end();
    await this.reaped;
  }
}
