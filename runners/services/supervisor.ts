/** Starts a jail's private services, and puts their data back when Corral asks. It ends with the jail. */
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream';
import { setTimeout as pause } from 'node:timers/promises';
import { SERVICE_FAILED, type ServicePlan, type ServiceReply, type ServiceRequest } from '../../server/src/jail/service-plan.ts';
import { mysql } from './mysql.ts';
import { postgres } from './postgres.ts';
import { redis } from './redis.ts';
import { run, type Snapshot } from './server.ts';

/** In memory, and out of sight of the search for a test's leftovers. */
const DATA = '/var/tmp';
const [POLL_MS, START_MS] = [15, 120_000];

const plan = JSON.parse(readFileSync(process.argv[2] ?? '', 'utf8')) as ServicePlan;
const servers = plan.databases.map((each) => ({
  ...each,
  ...{ postgres, mysql, redis }[each.use](each, join(DATA, String(each.port))),
}));
const snapshots = new Map<string, Snapshot[]>();
let latest: Snapshot[] = [];

async function knock(port: number): Promise<void> {
  const socket = connect({ port, host: 'localhost', autoSelectFamily: true });
  await once(socket, 'connect');
  socket.destroy();
}

function start([program = '', ...args]: string[]): { child: ChildProcess; said: () => string } {
  const child = spawn(program, args, { cwd: plan.folder, stdio: ['ignore', 'pipe', 'pipe'] });
  let said = '';
  for (const stream of [child.stdout, child.stderr])
    stream.on('data', (text: Buffer) => (said = (said + text.toString()).slice(-4000)));
  return { child, said: () => said };
}

async function serve(name: string, argv: string[], isReady: () => Promise<unknown>): Promise<ChildProcess> {
  const { child, said } = start(argv);
  const deadline = Date.now() + START_MS;
  for (;;) {
    const [probe] = await Promise.allSettled([isReady()]);
    if (probe.status === 'fulfilled') return child;
    const hasFailed = (child.exitCode ?? 0) !== 0 || child.signalCode !== null;
    if (hasFailed || Date.now() > deadline) throw new Error(`${name} did not start.\n${said()}`);
    await pause(POLL_MS);
  }
}

async function startAll(): Promise<ChildProcess[]> {
  for (const { port, socket } of plan.bridges)
    await once(createServer((near) => pipeline(near, connect(socket), near, () => undefined)).listen(port), 'listening');
  if (plan.template) await run(['cp', '-a', `${plan.template}/.`, DATA]);
  const started = servers.map(async (server) => {
    if (!plan.template) await server.initialise();
    const child = await serve(server.use, await server.command(), () => knock(server.port).then(() => server.ping()));
    if (!plan.template) await server.furnish();
    return child;
  });
  const children = await Promise.all(started);
  for (const { run: line, port } of plan.commands) await serve(`\`${line}\``, ['/bin/sh', '-c', line], () => knock(port));
  const { child, said } = plan.setup === undefined ? {} : start(['/bin/sh', '-c', plan.setup]);
  if (child && (await once(child, 'exit'))[0] !== 0) throw new Error(`\`${plan.setup}\` failed.\n${said?.()}`);
  return children;
}

function hasClients(): boolean {
  const table = ['tcp', 'tcp6']
    .map((name) => `/proc/net/${name}`)
    .filter(existsSync)
    .map((path) => readFileSync(path, 'utf8'))
    .join('');
  const established = [...table.matchAll(/ \w+:\w{4} \w+:(\w{4}) 01 /g)].map(([, port = '']) => parseInt(port, 16));
  return servers.some(({ port }) => established.includes(port));
}

async function answer(request: ServiceRequest): Promise<ServiceReply> {
  // Nothing is known of what a project's own service remembers.
  if (plan.commands.length > 0) return 'failed';
  if ('restore' in request) {
    const wanted = snapshots.get(request.restore);
    if (!wanted) return 'failed';
    await Promise.all((latest = wanted).map((each) => each.restore()));
    return 'done';
  }
  snapshots.delete(request.save);
  if (request.isForked && hasClients()) return 'failed';
  const before = latest;
  snapshots.set(request.save, (latest = await Promise.all(servers.map((each) => each.snapshot()))));
  return latest.every((each, index) => each === before[index]) ? 'same' : 'done';
}

async function main(): Promise<void> {
  delete process.env.ELECTRON_RUN_AS_NODE;
  const children = await startAll();
  if (plan.keepIn) {
    await Promise.all(children.filter((child) => child.kill('SIGTERM')).map((child) => once(child, 'exit')));
    await run(['cp', '-a', `${DATA}/.`, plan.keepIn]);
  }
  writeSync(1, 'ready\n');
  if (plan.keepIn) process.exit(0);
  if (plan.control === undefined) return;
  const line = connect(plan.control);
  for await (const text of createInterface({ input: line }))
    line.write(`${await answer(JSON.parse(text) as ServiceRequest).catch((): ServiceReply => 'failed')}\n`);
}

main().catch((error: unknown) => {
  writeSync(2, `${SERVICE_FAILED}${error instanceof Error ? error.message : String(error)}\n`);
  process.exit(1);
});
