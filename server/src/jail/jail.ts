/** Finds a way to jail a project on this machine, by trying each, and owns every process started in it. */
import { readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { logCost } from '../support/costs.ts';
import { afterRunning } from '../support/deadline.ts';
import { Refusal } from '../verdict/refusal.ts';
import type { Grants } from '../verdict/verdict.ts';
import { grantsServer, openBridges } from './bridges.ts';
import { Cell } from './cell.ts';
import type { Confinement, Launch, Method, Sandbox } from './confinement.ts';
import { type JailChoice, methods, sandboxProgram, whyNoJail } from './methods.ts';
import { isFile } from './paths.ts';
import type { Exit, RunningProcess } from './process.ts';
import { probedSandbox } from './sandbox.ts';
import { Scratch } from './scratch.ts';
import { type Provisions, Services } from './services.ts';
import { Snapshot } from './snapshot.ts';
import { NO_TOOLCHAIN } from './toolchain.ts';

const PROBE_DEADLINE_MS = 60_000;
const NO_OWN_NETWORK =
  'A private service needs a jail with a network of its own: Linux, without --allow-network or --jail none. Otherwise start the server yourself, with data that you can lose, and grant it with --allow-port.';
const NO_GRANTS: Grants = { passEnv: [], mounts: [], network: false };

/** What a jail shows of a project in place of the disk. */
export type ProjectView = Partial<Pick<Confinement, 'unsaved' | 'snapshot'>>;

export interface JailOptions extends ProjectView, Pick<Confinement, 'variables'> {
  root: string;
  choice: JailChoice;
  grants: Grants;
  hidden: string[];
  provisions?: Provisions | undefined;
  gentle?: boolean | undefined;
  /** A folder that outlasts the jail, for what compilers make of the project. */
  compiled?: string | undefined;
  signal?: AbortSignal | undefined;
}

export class Jail {
  services = new Services({ folder: '.' }, []);
  /** The user has granted a server outside, whose state all runs share. */
  meetsServer = false;
  private closeBridges: (() => void) | undefined;
  private readonly oneAtATime = pLimit(1);
  private readonly confinement: Confinement;
  private signal: AbortSignal | undefined;
  private readonly running = new Set<RunningProcess>();
  private readonly spareCells: Cell[] = [];
  private cellsMade = 0;
  private closed = false;
  /** The one whose files are in the overlay. */
  private firstSnapshot: Snapshot | undefined;

  private constructor(confinement: Confinement, signal: AbortSignal | undefined) {
    this.confinement = confinement;
    this.serve(signal, confinement);
  }

  /** Hands the jail to an audit. One that was kept warm serves several in turn. */
  serve(signal: AbortSignal | undefined, { snapshot, unsaved = new Map() }: ProjectView): void {
    const { confinement } = this;
    if (snapshot && !this.firstSnapshot && confinement.method.layer === 'overlay') {
      confinement.snapshotFolder = confinement.scratch.newFolder();
      snapshot.writeTo(confinement.snapshotFolder);
    }
    this.firstSnapshot ??= snapshot;
    const saved = snapshot === this.firstSnapshot ? [] : [...(snapshot?.contents ?? [])];
    const savedSince = saved.filter(([path, bytes]) => !this.firstSnapshot?.read(path)?.equals(bytes));
    confinement.unsaved = new Map([...savedSince, ...unsaved]);
    confinement.snapshot = snapshot;
    this.signal = signal;
    signal?.addEventListener('abort', () => this.signal === signal && this.running.forEach((process) => process.stop()));
  }

  /** A file of the project, as its processes meet it. */
  read(path: string): Buffer {
    const { unsaved, snapshot } = this.confinement;
    return unsaved.get(path) ?? snapshot?.read(path) ?? readFileSync(join(this.root, path));
  }

  /** Whether the project has this file, as its processes meet it. */
  has(path: string): boolean {
    return this.confinement.snapshot?.read(path) !== undefined || isFile(join(this.root, path));
  }

  static async open(options: JailOptions): Promise<Jail> {
    const jail = await Jail.confined(options);
    await jail.provide(options.provisions ?? { folder: '.' }).catch(async (error: unknown) => {
      await jail.close();
      throw error;
    });
    return jail;
  }

  private async provide(provisions: Provisions): Promise<void> {
    const { ports = [], network } = this.grants;
    const hasOwnNetwork = this.hasNamespaces && !network;
    if (provisions.services?.length && !hasOwnNetwork) throw new Refusal('no-service', NO_OWN_NETWORK);
    const { bridges = [], close } =
      hasOwnNetwork && ports.length > 0 ? await openBridges(ports, this.confinement.scratch.newFolder()) : {};
    this.closeBridges = close;
    this.services = new Services(provisions, bridges);
    this.meetsServer = grantsServer(this.grants);
  }

  /** For a run of tests. Those that could meet in a server take turns. */
  inTurn<Result>(run: () => Promise<Result>): Promise<Result> {
    return this.meetsServer ? this.oneAtATime(run) : run();
  }

  private static async confined({
    root,
    choice,
    grants,
    hidden,
    signal,
    unsaved = new Map(),
    snapshot,
    variables,
    gentle = false,
    compiled,
  }: JailOptions): Promise<Jail> {
    if (process.platform === 'win32') throw new Refusal('no-jail', whyNoJail());
    const scratch = new Scratch(compiled);
    const jailWith = (method: Method): Jail =>
      new Jail({ root, method, grants, hidden, scratch, unsaved, snapshot, variables, gentle }, signal);
    if (choice === 'none') return jailWith({ tools: undefined, layer: 'copy' });
    const probing = (method: Method, launch: Launch): Promise<Exit> => {
      // A copy is costly, so its tools are first tried on an empty folder.
      const probed = method.layer === 'copy' ? scratch.newFolder() : root;
      const bare = { root: probed, method, hidden, scratch, unsaved: new Map(), gentle: false };
      return new Jail({ ...bare, grants: method.sandbox ? NO_GRANTS : grants }, signal).run(launch, PROBE_DEADLINE_MS);
    };
    try {
      const program = sandboxProgram(choice);
      if (program) {
        const around = (sandbox: Sandbox): Method => ({ tools: undefined, sandbox, layer: 'copy' });
        return jailWith(
          around(await probedSandbox(program, scratch.newFolder(), (each, launch) => probing(around(each), launch))),
        );
      }
      const complaints = new Set<string>();
      for (const method of methods(choice, root)) {
        const exit = await probing(method, { command: 'true', folder: '.', toolchain: NO_TOOLCHAIN });
        if (exit.code === 0) return jailWith(method);
        if (!exit.output.includes('Unknown option')) complaints.add(exit.output.trim());
      }
      throw new Refusal('no-jail', `The tests cannot be jailed. ${whyNoJail()}`, [...complaints].join('\n'));
    } catch (error) {
      await scratch.remove();
      throw error;
    }
  }

  get root(): string {
    return this.confinement.root;
  }

  get grants(): Grants {
    return this.confinement.grants;
  }

  /** Such as `bubblewrap+overlay`, or `none`. */
  get kind(): string {
    const { tools, sandbox, layer } = this.confinement.method;
    return tools || sandbox ? `${tools?.name ?? 'sandbox-exec'}+${layer}` : 'none';
  }

  /** Whether processes are kept from the user's files and the network. */
  get confines(): boolean {
    return this.kind !== 'none';
  }

  /** Whether processes in different cells have their own network and paths. */
  get hasNamespaces(): boolean {
    return this.confinement.method.tools !== undefined;
  }

  takeCell(): Cell {
    return this.spareCells.pop() ?? new Cell(this.confinement, this.cellsMade++);
  }

  returnCell(cell: Cell): void {
    this.spareCells.push(cell);
  }

  /** Moves a folder out of a cell, to where no test can change it. Returns its new path. */
  keep(folder: string): string {
    const kept = join(this.confinement.scratch.newFolder(), 'kept');
    renameSync(folder, kept);
    return kept;
  }

  /** Throws once the audit is cancelled or over, so that a process stopped for that reason never reads as a result. */
  checkOpen(): void {
    this.signal?.throwIfAborted();
    if (this.closed) throw new Error('The jail is closed.');
  }

  start(cell: Cell, launch: Launch): RunningProcess {
    this.checkOpen();
    const process = cell.start(
      this.services.around(launch, { host: cell.exchange, inside: cell.inside.exchange }, cell.inside.root),
    );
    this.running.add(process);
    void process.exited.then(() => this.running.delete(process));
    return process;
  }

  /** Runs one command to its end, in the given cell or in any spare one. */
  run(launch: Launch, deadlineMs: number, cell?: Cell): Promise<Exit> {
    return this.inTurn(() => this.runNow(launch, deadlineMs, cell));
  }

  private async runNow(launch: Launch, deadlineMs: number, cell: Cell | undefined): Promise<Exit> {
    const used = cell ?? this.takeCell();
    const process = this.start(used, launch);
    const cancel = afterRunning(deadlineMs, () => process.stop('deadline'));
    const exit = await process.exited;
    cancel();
    logCost(performance.now() - exit.ms, `command, exit ${exit.stopped ?? exit.code}: ${launch.command}`);
    if (!cell) this.returnCell(used);
    this.checkOpen();
    return exit;
  }

  async close(): Promise<void> {
    this.closed = true;
    this.closeBridges?.();
    for (const process of this.running) process.stop();
    await Promise.all([...this.running].map((process) => process.exited));
    await this.confinement.scratch.remove();
  }
}
