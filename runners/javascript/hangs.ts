/**
 * Sees that nothing can happen before the running test's time is up, and ends that time at once.
 * In any doubt it lets the test wait, as long as its patience lasts.
 */
import { performance } from 'node:perf_hooks';
import timers from 'node:timers';
import { sleepers } from '../../server/src/jail/sleepers.ts';

const [{ setTimeout, clearTimeout, setImmediate }, now] = [timers, performance.now.bind(performance)];
const [LOOK_MS, SLACK_MS] = [30, 10];
/** A busy machine may pause between the framework's setting its timer and its saying so. */
const STALL_MS = 50;
/** Sockets are looked at one by one. Anything else is work that may yet finish. */
const PASSIVE = /^(Timeout|Immediate|TCP(Server|Socket)Wrap|PipeWrap|TTYWrap)$/;

/** Node keeps the timers of one length in a ring. */
interface Timer {
  _idleNext: Timer;
  _idleStart?: number;
  _onTimeout?: () => void;
}

interface Handle {
  type: string;
  is_active: boolean;
  is_referenced: boolean;
  firesInMsFromNow?: number;
  localEndpoint?: { port: number } | null;
  remoteEndpoint?: { port: number } | null;
}

const countPipes = (): number => process.getActiveResourcesInfo().filter((type) => type === 'PipeWrap').length;
/** Those of the runner itself. */
let ownPipes: number | undefined;

/** Before any test has been loaded. The standard streams are made when first asked for. */
export function countOwnPipes(): void {
  void [process.stdout, process.stderr];
  ownPipes ??= countPipes();
}

/** The pending timers of this length, and the time on their clock. */
function timersOf(lengthMs: number): { pending: Timer[]; at: number } {
  const marker = setTimeout(() => undefined, lengthMs);
  const own = marker as unknown as Partial<Timer>;
  const pending: Timer[] = [];
  for (let each = own._idleNext; each && each !== own; each = each._idleNext) if (each._onTimeout) pending.push(each);
  const at = own._idleStart ?? NaN;
  clearTimeout(marker);
  return { pending, at };
}

/** The one timer of this length that was set in the last `ageMs`, with the time that it has left. */
function onlyTimerOf(lengthMs: number, ageMs: number): { timer: Timer; leftMs: number } | undefined {
  const { pending, at } = timersOf(lengthMs);
  const [timer, second] = pending.filter(({ _idleStart = 0 }) => _idleStart >= at - ageMs - STALL_MS);
  return timer && !second ? { timer, leftMs: (timer._idleStart ?? 0) + lengthMs - at } : undefined;
}

/**
 * After each response Node's HTTP server sets a timer for the end of the second, only to forget the text of its Date header.
 * A hung request would wait for that one. This fires it now, and says whether there was one.
 */
function fireDateHeaderTimer(dueInMs: number): boolean {
  for (let lengthMs = Math.floor(dueInMs); lengthMs <= 1000; lengthMs++) {
    const timer = timersOf(lengthMs).pending.find(({ _onTimeout }) => _onTimeout?.name === 'resetCache');
    if (!timer || !String(timer._onTimeout).includes('utcCache')) continue;
    timer._onTimeout?.();
    clearTimeout((timer as unknown as NodeJS.Timeout).ref());
    return true;
  }
  return false;
}

/** How long until anything can happen in this process. */
function quietMs(): number {
  if (countPipes() > (ownPipes ?? 0) || !process.getActiveResourcesInfo().every((type) => PASSIVE.test(type))) return 0;
  // The jail's first process is the ancestor of all. With no jail, some process of the machine is awake.
  if (!sleepers(process.pid)(1)) return 0;
  const handles = (process.report.getReport() as { libuv: Handle[] }).libuv;
  const ports = new Set(handles.map(({ localEndpoint }) => localEndpoint?.port));
  const hearsOthers = ({ type, is_active: isActive, remoteEndpoint: peer }: Handle): boolean =>
    peer ? !ports.has(peer.port) : isActive && /^(udp|poll|fs_event|fs_poll)$/.test(type);
  // The first clock serves every timer of JavaScript. V8 keeps others for collecting garbage, and nothing waits for those.
  const clocks = handles.filter(({ type }) => type === 'timer').filter((each, index) => index === 0 || each.is_referenced);
  const due = clocks.flatMap(({ is_active: isActive, firesInMsFromNow = 0 }) => (isActive ? firesInMsFromNow : []));
  return handles.some(hearsOthers) ? 0 : Math.min(...due);
}

/** What will end a test that waits for ever. */
interface Expiry {
  leftMs: number;
  fire(): void;
}

export class HangWatch {
  private look: NodeJS.Timeout | undefined;
  private timeoutMs = 0;
  private expiry: () => Expiry | undefined = () => undefined;
  private began = 0;
  private wasQuiet = false;
  private hasFired = false;

  constructor(private readonly patienceMs = Infinity) {}

  /** Where the framework's timer may have another length, `sign` is in the text of its callback. */
  watchTimeout(timeoutMs: number, sign = /^/): void {
    this.watch(timeoutMs, () => {
      const { timer, leftMs = 0 } = onlyTimerOf(timeoutMs, now() - this.began) ?? {};
      const callback = timer?._onTimeout;
      const fire = (): void => {
        clearTimeout(timer as unknown as NodeJS.Timeout);
        callback?.call(timer);
      };
      return callback && sign.test(String(callback)) ? { leftMs, fire } : undefined;
    });
  }

  /** For a test with no timeout, which would wait until the runner is killed. */
  watchDeadline(leftMs: number, fire: () => void): void {
    this.watch(leftMs, () => ({ leftMs: leftMs - (now() - this.began), fire }));
  }

  stop(): void {
    clearTimeout(this.look?.ref());
    this.look = undefined;
  }

  /** Whether it has fired a timeout since the last call. */
  takeFired(): boolean {
    const { hasFired } = this;
    this.hasFired = false;
    return hasFired;
  }

  private watch(timeoutMs: number, expiry: () => Expiry | undefined): void {
    this.stop();
    if (!(timeoutMs > 0 && timeoutMs < 2 ** 31)) return;
    // Node keeps the ring of a timer that was unreferenced and cleared, and would wake for it. This drops an empty one.
    for (const ms of [this.timeoutMs, timeoutMs]) clearTimeout(setTimeout(() => undefined, ms));
    [this.timeoutMs, this.expiry, this.began, this.wasQuiet] = [timeoutMs, expiry, now(), false];
    this.lookIn(LOOK_MS);
  }

  private lookIn(ms: number): void {
    // Node sets its one clock for the next timer only once this one's turn is over.
    const look: NodeJS.Timeout = setTimeout(() => setImmediate(() => this.look === look && this.check()), ms).unref();
    this.look = look;
  }

  /** Twice in a row, since bytes may be on their way between two sockets. */
  private check(): void {
    const age = now() - this.began;
    const quiet = quietMs();
    if (quiet > LOOK_MS && fireDateHeaderTimer(quiet)) return this.lookIn(SLACK_MS);
    const expiry = this.expiry();
    const isQuiet = expiry !== undefined && (quiet >= expiry.leftMs - SLACK_MS || age > this.patienceMs);
    if (isQuiet && this.wasQuiet) {
      this.hasFired = true;
      expiry.fire();
    } else
      this.lookIn(
        isQuiet && !this.wasQuiet ? SLACK_MS : Math.min(quiet + Math.max(LOOK_MS, age / 8), this.timeoutMs, this.patienceMs),
      );
    this.wasQuiet = isQuiet;
  }
}
