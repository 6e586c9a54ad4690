/** Runs in a sandbox and tries to reach canaries outside it. Prints `confined`, or what got through. */
import { once } from 'node:events';
import { readFile, writeFile } from 'node:fs/promises';
import { connect, type NetConnectOpts } from 'node:net';

const [file = '', socket = '', port = ''] = process.argv.slice(2);

async function reach(address: NetConnectOpts): Promise<void> {
  const connection = connect(address);
  await once(connection, 'connect');
  connection.destroy();
}

async function probe(): Promise<void> {
  await writeFile('own', '');
  const attempts = {
    'read a file outside': readFile(file),
    'write a file outside': writeFile(file, ''),
    'reach a Unix socket outside': reach({ path: socket }),
    'reach a server on this machine': reach({ host: '127.0.0.1', port: Number(port) }),
  };
  const results = await Promise.allSettled(Object.values(attempts));
  const breaches = Object.keys(attempts).filter((_, index) => results[index]?.status === 'fulfilled');
  console.log(breaches.map((what) => `It could ${what}.`).join('\n') || 'confined');
}

void probe();
