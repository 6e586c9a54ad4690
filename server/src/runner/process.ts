/** One runner process in one cell. It starts when first needed, and again after it has stopped. */
import { once } from 'node:events';
import { readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as pause } from 'node:timers/promises';
import type { Cell } from '../jail/cell.ts';
import type { Launch } from '../jail/confinement.ts';
import type { Jail } from '../jail/jail.ts';
import type { Exit, RunningProcess } from '../jail/process.ts';
import type { ServiceReply, ServiceRequest } from '../jail/service-plan.ts';
import { parseJson } from '../support/attempt.ts';
import { debug, logCost } from '../support/costs.ts';
import { afterRunning } from '../support/deadline.ts';
import { giveWay } from '../support/turns.ts';
import { Refusal } from '../verdict/refusal.ts';
import { showTest, testIdSchema } from '../verdict/test-id.ts';
import { type EndRequest, failuresIn, type Ready, readySchema, type Reply, replySchema, type Request } from './protocol.ts';
import { ServiceLine } from './service-line.ts';

const START_DEADLINE_MS = 600_000;
const SWEEP_DEADLINE_MS = 60_000;
const LAST_WORDS_MS = 5000;

export type LaunchIn = (cell: Cell) => Launch;

interface Connection {
  process: RunningProcess;
  socket: Socket;
  lines: AsyncIterator<string, undefined>;
  ready: Ready;
}

/** Has switched code record what it reaches from the moment that a process starts. */
export function prepareExchange({ exchange }: Cell, mutants: number[] = []): void {
  for (const [name, text] of Object.entries({
    state: `${[1, 0, ...mutants].join(' ')}\n`,
    hits: '',
    current: '',
    sightings: '',
  })) {
    rmSync(join(exchange, name), { force: true, recursive: true });
    writeFileSync(join(exchange, name), text);
  }
}

/** What processes with no runner in them have reached, from this offset on. */
export function hitsIn({ exchange }: Cell, from = 0): number[] {
  return readFileSync(join(exchange, 'hits'), 'latin1').slice(from).match(/\d+/g)?.map(Number) ?? [];
}

/** What watched tests have reported since the last call. */
export function takeSightings({ exchange }: Cell): string {
  const path = join(exchange, 'sightings');
  const text = readFileSync(path, 'utf8');
  truncateSync(path);
  return text;
}

export class RunnerProcess {
  readonly cell: Cell;
  /** Whether it has been asked for anything since it started. */
  isUsed = false;
  /** The process that owes an answer, and since when. */
  asked: { pid: number | undefined; at: number } | undefined;
  private connection: Promise<Connection> | undefined;
  private services: ServiceLine | undefined;
  private latest: RunningProcess | undefined;

  constructor(
    private readonly jail: Jail,
    private launchIn: LaunchIn,
  ) {
    this.cell = jail.takeCell();
  }

  async ready(): Promise<Ready> {
    return (await (this.connection ??= this.start())).ready;
  }

  /** Starts it ahead of need. If that fails, whoever needs it is told. */
  startAhead(): void {
    this.ready().catch(() => undefined);
  }

  /** Gives other switched code to a process that has loaded none yet. */
  async renew(launchIn: LaunchIn): Promise<void> {
    this.launchIn = launchIn;
    const { files = new Map<string, Buffer>() } = this.launch();
    const { process, ready } = (await this.connection?.catch(() => undefined)) ?? {};
    if (process?.isAlive && !this.isUsed && ready?.startup.length === 0 && this.cell.holds(files.keys()))
      this.cell.rewrite(files);
    else await this.stop();
  }

  /** A runner that dies or overruns its deadline gives a reply too: one failed test. */
  async ask(request: Exclude<Request, EndRequest>): Promise<Reply> {
    const { process, socket, lines } = await (this.connection ??= this.start());
    this.isUsed = true;
    process.clearOutput();
    const began = performance.now();
    this.asked = { pid: process.group, at: began };
    socket.write(`${JSON.stringify(request)}\n`);
    const cancel = afterRunning(request.kind === 'sweep' ? SWEEP_DEADLINE_MS : request.deadlineMs, () =>
      process.stop('deadline'),
    );
    const { value: line } = await lines.next().catch(() => ({ value: undefined }));
    cancel();
    this.asked = undefined;
    this.jail.checkOpen();

    const sent = line === undefined ? undefined : replySchema.safeParse(parseJson(line)).data;
    // A process that closes its line is about to end, and its status tells how.
    if (line === undefined) await Promise.race([process.exited, pause(LAST_WORDS_MS, undefined, { ref: false })]);
    if (!sent) await this.stop();
    const reply =
      sent && !sent.died
        ? sent
        : this.deathOf(request, sent ? { output: process.output, code: sent.quit ? 0 : null } : await process.exited);
    if (debug.enabled) logCost(began, describe(request, reply));
    return reply;
  }

  /** Saves or restores the data of the jail's private services. Where there is none, nothing ever changes. */
  async askServices(request: ServiceRequest): Promise<ServiceReply> {
    const [began, { process } = {}] = [performance.now(), await this.connection];
    if (!this.services || !process) return 'same';
    const reply = await Promise.race([this.services.ask(request), process.exited.then((): ServiceReply => 'failed')]);
    logCost(began, `services ${JSON.stringify(request)}: ${reply}`);
    return reply;
  }

  /** Lets the runner finish. `stray` is set unless it ends well. */
  async end(request: EndRequest, deadlineMs: number): Promise<{ stray: string | undefined; reached: number[] }> {
    const { process, socket } = await (this.connection ??= this.start());
    const [began, hitsBefore] = [performance.now(), readFileSync(join(this.cell.exchange, 'hits')).length];
    socket.end(`${JSON.stringify(request)}\n`);
    const cancel = afterRunning(deadlineMs, () => process.stop('deadline'));
    const { code, output } = await process.exited;
    cancel();
    await this.stop();
    this.jail.checkOpen();
    logCost(began, `end, exit ${code}`);
    return {
      stray: code === 0 ? undefined : `The run did not end well.\n${output.slice(-4000)}`,
      reached: hitsIn(this.cell, hitsBefore),
    };
  }

  /** The next request then meets a new process and an untouched project. */
  async stop(): Promise<void> {
    const connection = await this.connection?.catch(() => undefined);
    [this.connection, this.isUsed] = [undefined, false];
    connection?.process.stop();
    connection?.socket.destroy();
    this.services?.close();
    await connection?.process.exited;
  }

  async release(): Promise<void> {
    this.latest?.stop();
    await this.stop();
    this.jail.returnCell(this.cell);
  }

  /** `written` tells a runner which switched code it has, so that it can keep what it works out from that code. */
  private launch(): Launch {
    const [launch, stamp] = [this.launchIn(this.cell), join(this.cell.exchange, 'written')];
    rmSync(stamp, { force: true, recursive: true });
    writeFileSync(stamp, String(launch.writtenAt));
    return launch;
  }

  private deathOf(request: Request, { stopped, output, code }: Pick<Exit, 'stopped' | 'output' | 'code'>): Reply {
    this.jail.checkOpen();
    const timedOut = stopped === 'deadline' || stopped === 'flood';
    const [running = ''] = readFileSync(join(this.cell.exchange, 'current'), 'utf8').split('\n');
    const id = testIdSchema.safeParse(parseJson(running)).data ?? { file: 'group' in request ? request.group : '', name: '' };
    const message = `${timedOut ? 'The tests did not finish.' : 'The test process ended early.'}\n${output.slice(-4000)}`;
    const tests = [{ id, status: 'failed', cause: timedOut ? 'timeout' : 'crash', message }];
    return replySchema.parse({ tests, died: true, quit: code === 0, acted: 'mutants' in request ? request.mutants : [] });
  }

  private async start(): Promise<Connection> {
    const { cell } = this;
    await giveWay();
    const [address, began] = [join(cell.exchange, 'socket'), performance.now()];
    prepareExchange(cell);
    rmSync(address, { force: true });
    const server = createServer().listen(address);
    try {
      await once(server, 'listening');
      const launch = this.launch();
      const env = { ...launch.env, CORRAL_EXCHANGE: cell.inside.exchange, CORRAL_ROOT: cell.inside.root };
      this.services = this.jail.services.holdData ? new ServiceLine(cell) : undefined;
      const process = (this.latest = this.jail.start(cell, { ...launch, env, services: { control: this.services?.address } }));
      const cancel = afterRunning(START_DEADLINE_MS, () => process.stop('deadline'));
      const connected = once(server, 'connection').then(([socket]) => greet(process, socket as Socket));
      const connection = await Promise.race([connected, process.exited.then(() => undefined)]);
      cancel();
      this.jail.checkOpen();
      logCost(began, 'start');
      if (connection) return connection;
      process.stop();
      throw new Refusal('runner-failed', 'its runner did not start', (await process.exited).output);
    } finally {
      server.close();
    }
  }
}

async function greet(process: RunningProcess, socket: Socket): Promise<Connection | undefined> {
  socket.on('error', () => socket.destroy());
  const reader = createInterface({ input: socket });
  socket.on('close', () => reader.close());
  const lines = reader[Symbol.asyncIterator]() as Connection['lines'];
  const ready = readySchema.safeParse(parseJson((await lines.next()).value ?? '')).data;
  return ready && { process, socket, lines, ready };
}

function describe(request: Exclude<Request, EndRequest>, reply: Reply): string {
  if (request.kind === 'sweep') return `sweep ${request.paths.join(' ')}`;
  const [failure] = failuresIn(reply);
  const manner = 'anew' in request && request.anew ? ' anew' : 'toTheEnd' in request && request.toTheEnd ? ' to the end' : '';
  const result = failure ? `${failure.runaway ? 'runaway' : failure.cause} in ${showTest(failure.id)}` : (reply.stray ?? 'ok');
  const said = failure?.message ? ` (${failure.message.replace(/\s+/g, ' ').slice(0, 300)})` : '';
  const start = 'fixtures' in request && request.fixtures?.areShared ? ' after fixtures' : '';
  const clock = 'jumps' in request && request.jumps ? ' on the jumping clock' : '';
  const retests = reply.retests.length > 0 ? `, then ${reply.retests.map(({ status }) => status).join(', ')}` : '';
  return `${request.kind}${manner} ${request.group}${start}${clock} [${request.mutants.join()}] ${reply.tests.length} tests: ${result}${said}${retests}`;
}
