/** Watches a running test, and moves the clock to the next timer whenever nothing else can happen. In any doubt the test waits. */

import { performance } from 'node:perf_hooks';
import timers from 'node:timers';
import { parentsNow, sleeps } from '../../server/src/jail/sleepers.ts';
import type { RunRequest } from '../../server/src/runner/protocol.ts';
import { clockOfProcess, type Clock } from './clock.ts';
import { openSockets, trafficAtRest, watchConnections } from './connections.ts';
import { hasNativeSocket, socketsOfProcess } from './native-sockets.ts';
import { unreferencedHelpers } from './unreferenced.ts';

const { setTimeout, clearTimeout, setImmediate } = timers;
/** How soon a test is looked at: where every wait is skipped, and where only hangs are. */
const LOOK_MS = { jumping: 2, real: 30 };
/** A shorter wait is over before two looks are. */
const SHORTEST_JUMP_MS = 3;
/** A mutant may double a wait in a server, as from one second to two. A test is overdue only once it has outlasted that. */
const OVERDUE_TIMES = 2;
/** Sockets are looked at one by one. Anything else is work that may yet finish. */
const PASSIVE = /^(Timeout|TCP(Server|Socket)Wrap|PipeWrap|TTYWrap)$/;

const countPipes = (): number => process.getActiveResourcesInfo().filter((type) => type === 'PipeWrap').length;
/** Those of the runner itself. */
let own: { pipes: number; sockets: string[] } | undefined;

/** Before any test has been loaded. The standard streams are made when first asked for. */
export function noteOwnChannels(): void {
  void [process.stdout, process.stderr];
  own ??= { pipes: countPipes(), sockets: socketsOfProcess() };
}

/**
 * Whether this process is connected to a server in another, which may answer at any time. Once a test is overdue, a connection whose last
 * request has been answered no longer counts: a pool keeps such ones open.
 */
function awaitsOtherProcess(isOverdue: boolean): boolean {
  const sockets = openSockets();
  const ownPorts = new Set(sockets.map(({ localPort }) => localPort));
  const { sentWhenAnswered } = watchConnections();
  return sockets
    .filter(({ server, remotePort }) => !server && remotePort !== undefined && !ownPorts.has(remotePort))
    .some((socket) => !isOverdue || sentWhenAnswered.get(socket) !== socket.bytesWritten);
}

/** Node does not count an unreferenced Unix socket among its pipes. One that cannot be read, such as a child's input, awaits nothing. */
function awaitsUnixSocket(): boolean {
  const { unreferenced, sentWhenAnswered } = watchConnections();
  return [...unreferenced].some(
    (socket) => socket.readable && socket.remotePort === undefined && socket.bytesWritten > (sentWhenAnswered.get(socket) ?? 0),
  );
}

function onlyTimersArePending(isOverdue: boolean): boolean {
  const isPassive = process.getActiveResourcesInfo().every((type) => PASSIVE.test(type));
  if (!isPassive || countPipes() > (own?.pipes ?? 0) || awaitsUnixSocket() || awaitsOtherProcess(isOverdue)) return false;
  // The jail's first process is the ancestor of all. With no jail, some process of the machine is awake.
  return sleeps(1, parentsNow(), process.pid);
}

/**
 * A text that changes whenever anything happens. It counts the loop's events, since Node lists no job of the thread pool, such as zlib's.
 * Undefined while bytes are under way, and in a Node that is too old to have that count.
 */
function stateAtRest(): string | undefined {
  const { uvMetricsInfo } = performance.nodeTiming as { uvMetricsInfo?: { events: number } };
  const traffic = trafficAtRest();
  return uvMetricsInfo && traffic && `${uvMetricsInfo.events} ${traffic}`;
}

export class IdleWatch {
  private readonly clock = clockOfProcess();
  private readonly helpers = unreferencedHelpers();
  private look: NodeJS.Timeout | undefined;
  /** Of the running test: the time that has really passed, as far as the looks show, and the time that was skipped. */
  private ageMs = 0;
  private skippedMs = 0;
  /** The `stateAtRest` at the last look, if the test seemed idle then. */
  private idleAt: string | undefined;

  /** `onOverrun` is called when the test would have waited past the request's deadline. */
  constructor(
    private readonly request: Pick<RunRequest, 'jumps' | 'hangsAfterMs' | 'patienceMs' | 'deadlineMs'>,
    private readonly onOverrun: () => void,
  ) {
    this.clock?.putDateBack();
  }

  start(): void {
    const { jumps, hangsAfterMs, patienceMs } = this.request;
    this.stop();
    this.ageMs = 0;
    this.skippedMs = 0;
    this.idleAt = undefined;
    if (jumps || hangsAfterMs !== undefined || patienceMs !== undefined) this.lookIn(this.usualLookMs);
  }

  stop(): void {
    clearTimeout(this.look);
    this.look = undefined;
  }

  private get usualLookMs(): number {
    return this.request.jumps ? LOOK_MS.jumping : LOOK_MS.real;
  }

  private lookIn(ms: number): void {
    const { clock } = this;
    if (!clock) return;
    this.ageMs += ms;
    // By the time of the immediate, the sockets have been read, and the look itself is no longer pending.
    const look: NodeJS.Timeout = setTimeout(() => setImmediate(() => this.look === look && this.check(clock)), ms).unref();
    this.look = look;
  }

  /** Between two steps of a conversation nothing is pending either. So the test must seem idle at two looks in a row, with no event between them. */
  private check(clock: Clock): void {
    const { jumps, hangsAfterMs = Infinity, patienceMs = Infinity, deadlineMs } = this.request;
    const waitMs = clock.nextTimerInMs();
    // That brings the framework's timeout, however often another timer ticks.
    if (this.ageMs > patienceMs || this.skippedMs > deadlineMs) clock.jumpPastAll();
    const isOverdue = this.ageMs > OVERDUE_TIMES * hangsAfterMs;
    const isLong = waitMs < Infinity ? waitMs > (jumps ? SHORTEST_JUMP_MS : hangsAfterMs) : isOverdue;
    const maySkip = isLong && this.ageMs <= patienceMs && this.skippedMs <= deadlineMs;
    const seemsIdle = maySkip && this.helpers.size === 0 && onlyTimersArePending(isOverdue);
    // Finding an addon's sockets is slow, so that waits for the second look.
    const awaitsAddon = seemsIdle && this.idleAt !== undefined && hasNativeSocket(own?.sockets ?? []);
    const state = seemsIdle && !awaitsAddon ? stateAtRest() : undefined;
    const isIdle = state !== undefined && state === this.idleAt;
    // With no timer, only an idle socket keeps the process alive, and nothing will ever wake the test.
    if (isIdle && waitMs === Infinity) this.onOverrun();
    else if (isIdle) {
      clock.jump(waitMs - 1);
      this.skippedMs += waitMs - 1;
      if (this.skippedMs > deadlineMs) this.onOverrun();
    }
    this.idleAt = isIdle ? undefined : state;
    // A test that is busy for long is disturbed ever more seldom.
    const backOffMs = isLong && state === undefined ? Math.round(this.ageMs / 16) : 0;
    this.lookIn(this.idleAt !== undefined ? 1 : this.usualLookMs + backOffMs);
  }
}
