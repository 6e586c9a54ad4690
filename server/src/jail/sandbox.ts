/** The macOS jail: a `sandbox-exec` profile around a copy of the project, and the probe that it must pass. */
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { homedir, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { runnersFolder } from '../installation.ts';
import { Refusal } from '../verdict/refusal.ts';
import type { Launch, Sandbox } from './confinement.ts';
import { askHost } from './host.ts';
import { OPT_OUT } from './methods.ts';
import { realPathOf } from './paths.ts';
import type { Exit } from './process.ts';
import { quote } from './quote.ts';
import { findProgram, installationOf, NO_TOOLCHAIN } from './toolchain.ts';

export interface Bounds {
  /** The one folder of the audit's scratch folder that can be read and written. */
  own: string;
  /** The user's grants. One that is a temporary folder can be written too. */
  granted: string[];
  readable: string[];
  hidden: string[];
  network: boolean;
  ports?: number[] | undefined;
}

const PERSONAL = ['/Users', '/Volumes', '/private/tmp'];
const SERVICES = ['com.apple.SecurityServer', 'com.apple.securityd.xpc', 'com.apple.pasteboard.1'];

const literal = (text: string): string => `"${text.replace(/["\\]/g, '\\$&')}"`;
const under = (paths: string[]): string => paths.map((path) => `(subpath ${literal(realPathOf(path) ?? path)})`).join(' ');

/** Of the rules that match, the last one counts. */
export function profileFor({ takenPorts }: Sandbox, { own, granted, readable, hidden, network, ports = [] }: Bounds): string {
  const temporary = ['/tmp', tmpdir()].map((path) => realPathOf(path) ?? path);
  const writable = granted.filter((path) => temporary.includes(realPathOf(path) ?? path));
  const offline = [
    '(deny network*)',
    `(allow network-bind network-inbound (local unix-socket ${under([own])}) (local ip "localhost:*"))`,
    `(allow network-outbound (remote unix-socket ${under([own])}) (remote ip "localhost:*"))`,
    // `localhost` misses `::ffff:127.0.0.1`, to which a dual-stack server binds. Binding by itself lets nothing in or out.
    '(allow network-bind (local ip "*:*"))',
    ...takenPorts
      .filter((port) => !ports.includes(port))
      .map((port) => `(deny network-outbound (remote ip "localhost:${port}"))`),
  ];
  return [
    '(version 1)',
    '(allow default)',
    '(deny file-write*)',
    `(allow file-write* ${under(writable)} (regex #"^/dev/(null|zero|tty|ptmx|dtracehelper|fd/)"))`,
    `(deny file-read-data ${under([homedir(), tmpdir(), ...PERSONAL])})`,
    `(allow file-read-data ${under([...readable, ...granted])})`,
    `(deny file-read-data file-write* ${under([dirname(own)])})`,
    `(allow file-read-data file-write* ${under([own])})`,
    ...(hidden.length > 0 ? [`(deny file-read-data ${under(hidden)})`] : []),
    '(deny appleevent-send lsopen signal)',
    '(allow signal (target same-sandbox))',
    `(deny mach-lookup ${SERVICES.map((name) => `(global-name ${literal(name)})`).join(' ')})`,
    ...(network ? [] : offline),
  ].join('\n');
}

/** On some versions of macOS `netstat` prints nothing, and `lsof` sees only the user's own processes. */
async function portsInUse(): Promise<number[]> {
  const ask = async (name: string, args: string[]): Promise<string> =>
    (await askHost(findProgram(name) ?? `/usr/sbin/${name}`, args, '/')).stdout;
  const said = await Promise.all([ask('netstat', ['-an', '-p', 'tcp']), ask('lsof', ['-nP', '-iTCP', '-sTCP:LISTEN'])]);
  return [...new Set([...said.join('\n').matchAll(/[.:](\d+)\s+(?:\S+\s+|\()LISTEN/g)].map(([, port]) => Number(port)))];
}

/** Sets up canaries in `outside`, an empty folder, and refuses unless a process that `run` starts in the sandbox reaches none. */
export async function probedSandbox(
  program: string,
  outside: string,
  run: (sandbox: Sandbox, launch: Launch) => Promise<Exit>,
): Promise<Sandbox> {
  const [file, socket] = [join(outside, 'canary'), join(outside, 'socket')];
  writeFileSync(file, '');
  const answer = (): ReturnType<typeof createServer> => createServer((connection) => connection.destroy());
  const servers = [answer().listen(0, '127.0.0.1'), answer().listen(socket)] as const;
  try {
    await Promise.all(servers.map((server) => once(server, 'listening')));
    const { port } = servers[0].address() as AddressInfo;
    const sandbox = { program, takenPorts: await portsInUse() };
    const node = findProgram('node') ?? process.execPath;
    const { code, output } = await run(sandbox, {
      command: quote(node, join(runnersFolder, 'jail', 'probe.cjs'), file, socket, String(port)),
      folder: '.',
      toolchain: { ...NO_TOOLCHAIN, readOnly: installationOf(node), env: { ELECTRON_RUN_AS_NODE: '1' } },
    });
    if (code === 0 && output.trim().endsWith('confined'))
      return { program, takenPorts: sandbox.takenPorts.filter((each) => each !== port) };
    const message = `The tests cannot be jailed: sandbox-exec failed its probe. ${OPT_OUT}`;
    throw new Refusal('no-jail', message, output);
  } finally {
    for (const server of servers) server.close();
  }
}
