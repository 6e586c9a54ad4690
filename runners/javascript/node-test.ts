/** Serves node:test, which gives each test file a process of its own: every run is a new process, under `node-test-hook`. */
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Reply, Request } from '../../server/src/trial/protocol.ts';
import { Channel, exchange, fromRoot, readyWith } from './channel.ts';

const HOOK = join(__dirname, 'node-test-hook.cjs');
const [program = 'node', ...args] = process.argv.slice(2);

interface Launch {
  file: string;
  flags: string[];
}

/** Has Node find the files by its own rules. The hook notes how each was started, and ends it there. */
function findUnits(): Map<string, Launch> {
  const list = join(exchange, 'files');
  writeFileSync(list, '');
  const NODE_OPTIONS = `--require ${JSON.stringify(HOOK)} ${process.env.NODE_OPTIONS ?? ''}`;
  const { status } = spawnSync(program, args, { stdio: 'inherit', env: { ...process.env, NODE_OPTIONS, CORRAL_LIST: list } });
  if (status !== 0) process.exit(1);
  const launches = readFileSync(list, 'utf8')
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line) as Launch);
  return new Map(launches.map((launch) => [fromRoot(launch.file), launch]));
}

async function run({ file, flags }: Launch, request: Request): Promise<Partial<Reply>> {
  const [requestFile, replyFile] = [join(exchange, 'request'), join(exchange, 'reply')];
  writeFileSync(requestFile, JSON.stringify(request));
  rmSync(replyFile, { force: true });
  const env = { ...process.env, CORRAL_REQUEST: requestFile, CORRAL_REPLY: replyFile };
  const reporter = ['--test-reporter', join(__dirname, 'node-test-reporter.cjs')];
  await once(
    spawn(
      process.execPath,
      [
        ...(request.calls ? [] : ['--require', HOOK, ...reporter]),
        ...flags,
        request.calls ? join(__dirname, 'node-test-calls.cjs') : file,
      ],
      { stdio: ['ignore', 'ignore', 'inherit'], env },
    ),
    'exit',
  );
  return existsSync(replyFile) ? (JSON.parse(readFileSync(replyFile, 'utf8')) as Reply) : { tests: [], hit: true, died: '' };
}

async function serve(): Promise<void> {
  const units = findUnits();
  const channel = Channel.to<Request>('socket');
  channel.send(readyWith([...units.keys()]));
  for (let request = await channel.receive(); request; request = await channel.receive()) {
    const launch = units.get(request.unit);
    if (!launch) throw new Error(`There is no test file ${request.unit}.`);
    channel.send(await run(launch, request));
  }
}

void serve();
