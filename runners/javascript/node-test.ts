/** Serves node:test, which gives each test file a process of its own. It passes each request on to that process. */
import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import type { LoadRequest, SentReply } from '../../server/src/runner/protocol.ts';
import { abort, Channel, exchange, fromRoot, type GroupRequest, serve } from './channel.ts';
import { type Answer, LINE } from './node-test-line.ts';
import { withRetests } from './retests.ts';

const HOOK = join(__dirname, 'node-test-hook.cjs');
const KEPT = join(__dirname, 'node-test-kept.cjs');
const FORCES_EXIT = /^--test-force-exit/;
const [program = 'node', ...args] = process.argv.slice(2);

interface Launch {
  file: string;
  flags: string[];
}

/** Has Node find the files by its own rules. The hook notes how each would be started. */
function listFiles(list: string): void {
  const partial = join(exchange, 'files');
  writeFileSync(partial, '');
  const NODE_OPTIONS = `--require ${JSON.stringify(HOOK)} ${process.env.NODE_OPTIONS ?? ''}`;
  const { status } = spawnSync(program, args, { stdio: 'inherit', env: { ...process.env, NODE_OPTIONS, CORRAL_LIST: partial } });
  if (status !== 0) process.exit(1);
  renameSync(partial, list);
}

/** A worker that restarts on the same code and command keeps its list. */
function findGroups(): Map<string, Launch> {
  const facts = [readFileSync(join(exchange, 'written'), 'utf8'), process.cwd(), process.env.NODE_OPTIONS, program, args];
  const list = join(exchange, `files-${createHash('sha256').update(JSON.stringify(facts)).digest('hex')}`);
  if (!existsSync(list)) listFiles(list);
  const launches = readFileSync(list, 'utf8')
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line) as Launch);
  return new Map(launches.map((launch) => [fromRoot(launch.file), launch]));
}

/** One process of one test file. */
class Child {
  isAlive = true;
  private readonly process: ChildProcess;
  private readonly line: Channel<Answer>;
  private readonly exited: Promise<unknown>;

  constructor(
    { file, flags }: Launch,
    readonly load: LoadRequest,
  ) {
    const isClean = load.anew && load.purpose === 'tests';
    const own = ['--require', HOOK, '--test-reporter', join(__dirname, 'node-test-reporter.cjs')];
    const rest = isClean ? [...flags, file] : [...flags.filter((flag) => !FORCES_EXIT.test(flag)), KEPT];
    const env = { ...process.env, CORRAL_FILE: file };
    // Node gives a test file a pipe for its output, and code may count on that kind of stream.
    this.process = spawn(process.execPath, [...own, ...rest], { stdio: ['ignore', 'pipe', 'inherit', 'pipe'], env });
    this.process.stdout?.resume();
    this.line = new Channel(this.process.stdio[LINE] as Socket);
    this.exited = once(this.process, 'exit');
  }

  serves({ group, purpose, anew }: LoadRequest): boolean {
    return this.isAlive && !anew && !this.load.anew && group === this.load.group && purpose === this.load.purpose;
  }

  async ask(request: GroupRequest): Promise<SentReply> {
    this.line.send(request);
    const { reply, isLast = true } = (await this.line.receive()) ?? {};
    if (isLast) await this.end();
    return reply ?? { died: true, quit: this.process.exitCode === 0 };
  }

  async end(): Promise<void> {
    this.isAlive = false;
    this.process.kill('SIGKILL');
    await this.exited;
  }
}

const launches = findGroups();
const groups = [...launches.keys()].map((name) => ({ name, path: name }));
let child: Child | undefined;

async function answer(request: GroupRequest): Promise<SentReply> {
  const launch = launches.get(request.group);
  if (!launch) throw new Error(`There is no test file ${request.group}.`);
  if (request.kind === 'load' && !child?.serves(request)) {
    await child?.end();
    child = new Child(launch, request);
  }
  return child?.isAlive && child.load.group === request.group ? child.ask(request) : { unloaded: true };
}

serve({ abilities: { state: 'shared' }, groups }, withRetests(answer)).catch(abort);
