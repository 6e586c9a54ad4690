// A real Ollama on loopback, with instruction models from Hugging Face. `node scripts/models.mjs` prepares both.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, realpathSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { execa } from 'execa';
import { needs } from './needs.ts';
import { newFolder, repository, until } from './project.ts';

const program = join(repository, '.tools/ollama/bin/ollama');
const folderOf = (model) => join(repository, '.tools/models', model);

/** `models` maps a name to its folder, and then any flags for `ollama create`. */
export function withOllama(models) {
  const server = { env: {} };
  let child;
  needs(
    'Ollama and its models in .tools',
    () => existsSync(program) && Object.values(models).every(([each]) => existsSync(folderOf(each))),
  );

  before(async () => {
    const probe = createServer().listen(0, '127.0.0.1');
    await once(probe, 'listening');
    server.env.OLLAMA_HOST = `127.0.0.1:${probe.address().port}`;
    await new Promise((resolve) => probe.close(resolve));
    const home = newFolder();
    const env = { ...server.env, HOME: home, OLLAMA_MODELS: join(home, 'models'), OLLAMA_NO_CLOUD: '1' };
    child = spawn(program, ['serve'], { env: { ...process.env, ...env }, stdio: 'ignore', detached: true });
    server.ollama = (...args) => execa(program, args, { env, cwd: home });
    await until('Ollama answers', () => fetch(`http://${env.OLLAMA_HOST}`).then(Boolean, () => false));
    for (const [name, [folder, ...flags]] of Object.entries(models)) {
      writeFileSync(join(home, 'Modelfile'), `FROM ${realpathSync(folderOf(folder))}\n`);
      await server.ollama('create', name, ...flags);
    }
  });
  after(() => child && process.kill(-child.pid, 'SIGKILL'));
  return server;
}
