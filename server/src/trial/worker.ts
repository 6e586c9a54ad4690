/** One runner process in one cell. It starts when first needed, and again after it dies. */
import { once } from 'node:events';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { debuglog } from 'node:util';
import type { Cell } from '../jail/cell.ts';
import type { Jail } from '../jail/jail.ts';
import type { Launch } from '../jail/launch.ts';
import type { Exit, RunningProcess } from '../jail/process.ts';
import { FIRST_NUMBER } from '../languages/switches.ts';
import { parseJson } from '../support/attempt.ts';
import { Refusal } from '../verdict/refusal.ts';
import { NO_MUTANT, type Ready, readySchema, type Reply, replySchema, type Request } from './protocol.ts';

/** `NODE_DEBUG=corral` prints every request and its cost. */
const debug = debuglog('corral');
const START_DEADLINE_MS = 600_000;
/** Reloading leaks, so a runner that has grown past this is replaced. */
const MAX_RUNNER_MEMORY = 2 ** 30;

interface Session {
  process: RunningProcess;
  socket: Socket;
  lines: AsyncIterator<string, undefined>;
  ready: Ready;
}

/** Has switched code record what it reaches from the moment that a process starts. */
export function prepareExchange({ exchange }: Cell): void {
  for (const [name, text] of Object.entries({ state: `${NO_MUTANT} 1 0`, hits: '', current: '' })) {
    rmSync(join(exchange, name), { force: true, recursive: true });
    writeFileSync(join(exchange, name), text);
  }
}

export class Worker {
  /** The unit that the runner has loaded. */
  unit: string | undefined;
  /** Units that the runner has loaded before, and may still hold. */
  readonly visited = new Set<string>();
  /** Units whose modules were last loaded with a mutant on, or only in part. */
  readonly stale = new Set<string>();
  readonly cell: Cell;
  private readonly jail: Jail;
  private launch: Launch;
  /** Set while the runner may still hold code from an earlier audit, whose switches have numbers below `firstNumber`. */
  private renewal: { changed: string[] | undefined; firstNumber: number } | undefined;
  private session: Promise<Session> | undefined;

  constructor(jail: Jail, launchIn: (cell: Cell) => Launch) {
    this.jail = jail;
    this.cell = jail.takeCell();
    this.launch = withFolders(launchIn(this.cell), this.cell);
  }

  /** Gives a worker that was kept from an earlier audit the new switched code. */
  async renew(launchIn: (cell: Cell) => Launch, firstNumber: number): Promise<void> {
    this.launch = withFolders(launchIn(this.cell), this.cell);
    const { files = new Map<string, Buffer>() } = this.launch;
    if (!(await this.session)?.process.isAlive || !this.cell.holds(files.keys())) return this.stop();
    this.cell.rewrite(files);
    this.renewal = { changed: [...files.keys()], firstNumber };
    for (const unit of this.visited) this.stale.add(unit);
  }

  async ready(): Promise<Ready> {
    return (await (this.session ??= this.start())).ready;
  }

  /** A runner that dies or overruns its deadline gives a reply too: one failed test. */
  async ask(request: Request): Promise<Reply> {
    const { process, socket, lines } = await (this.session ??= this.start());
    if (request.fresh)
      this.stale[request.mutant !== NO_MUTANT || request.tests?.length || request.files ? 'add' : 'delete'](request.unit);
    this.visited.add(request.unit);
    this.unit = request.unit;
    process.clearOutput();
    const began = performance.now();
    const { renewal } = this;
    socket.write(`${JSON.stringify({ ...request, changed: renewal?.changed })}\n`);
    if (renewal) renewal.changed = undefined;
    const timer = setTimeout(() => process.stop('deadline'), request.deadlineMs);
    const { value: line } = await lines.next().catch(() => ({ value: undefined }));
    clearTimeout(timer);
    this.jail.checkOpen();

    const reply = line === undefined ? undefined : replySchema.safeParse(parseJson(line)).data;
    if (debug.enabled) {
      const { unit, mutant, fresh, tests } = request;
      const failed = reply?.tests.find(({ status }) => status === 'failed')?.id ?? reply?.stray ?? '';
      debug(
        '%d ms %s mutant %d%s, %s tests %s',
        Math.round(performance.now() - began),
        unit,
        mutant,
        fresh ? ' fresh' : '',
        tests?.length ?? 'all',
        reply ? failed : 'died',
      );
    }
    if (reply && renewal && ranOldCode(reply, renewal.firstNumber)) {
      await this.stop();
      return this.ask(request);
    }
    if (reply && reply.died === undefined) {
      if (reply.memory > MAX_RUNNER_MEMORY) await this.stop();
      return reply;
    }
    await this.stop();
    return this.obituary(request, await process.exited, reply?.died);
  }

  /** The next request then meets a new process and an untouched project. */
  async stop(): Promise<void> {
    const session = await this.session?.catch(() => undefined);
    this.session = this.unit = this.renewal = undefined;
    this.visited.clear();
    this.stale.clear();
    session?.process.stop();
    session?.socket.destroy();
    await session?.process.exited;
  }

  async release(): Promise<void> {
    await this.stop();
    this.jail.returnCell(this.cell);
  }

  private obituary({ unit }: Request, exit: Exit, lastWords: string | undefined): Reply {
    this.jail.checkOpen();
    const timedOut = exit.stopped === 'deadline' || exit.stopped === 'flood';
    const died = timedOut ? 'The tests did not finish.' : 'The test process ended early.';
    const running = readFileSync(join(this.cell.exchange, 'current'), 'utf8').split('\n')[0] ?? '';
    const message = [died, lastWords, exit.output.slice(-4000)].filter(Boolean).join('\n');
    const test = {
      id: running || `${unit}::(loading)`,
      status: 'failed',
      cause: timedOut ? 'timeout' : 'crash',
      message,
    } as const;
    return { tests: [test], died, hit: true, outside: [], elsewhere: [], steps: 0, memory: 0 };
  }

  private async start(): Promise<Session> {
    const address = join(this.cell.exchange, 'socket');
    prepareExchange(this.cell);
    rmSync(address, { force: true });
    const server = createServer().listen(address);
    try {
      await once(server, 'listening');
      const process = this.jail.start(this.cell, this.launch);
      const timer = setTimeout(() => process.stop('deadline'), START_DEADLINE_MS);
      const connected = once(server, 'connection').then(async ([connection]) => {
        const socket = connection as Socket;
        socket.on('error', () => socket.destroy());
        const reader = createInterface({ input: socket });
        socket.on('close', () => reader.close());
        const lines = reader[Symbol.asyncIterator]() as Session['lines'];
        const ready = readySchema.safeParse(parseJson((await lines.next()).value ?? '')).data;
        return ready && { process, socket, lines, ready };
      });
      const session = await Promise.race([connected, process.exited.then(() => undefined)]);
      clearTimeout(timer);
      this.jail.checkOpen();
      if (session) {
        this.cell.noteReady();
        return session;
      }
      process.stop();
      throw new Refusal('runner-failed', 'its runner did not start', (await process.exited).output);
    } finally {
      server.close();
    }
  }
}

function withFolders(launch: Launch, { inside }: Cell): Launch {
  return { ...launch, env: { ...launch.env, CORRAL_EXCHANGE: inside.exchange, CORRAL_ROOT: inside.root } };
}

function ranOldCode({ outside, tests }: Reply, firstNumber: number): boolean {
  const isOld = (number: number, index: number): boolean => index % 2 === 0 && number >= FIRST_NUMBER && number < firstNumber;
  return outside.some(isOld) || tests.some(({ hits }) => hits?.some(isOld));
}
