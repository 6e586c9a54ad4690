/** Stands in for ts-jest, which starts a compiler just to name a file's entry in the cache. Each name is asked for once in an audit. */
import { createHash, randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { exchange } from './channel.ts';

interface Setting {
  path: string;
  options: unknown;
}
type Request = [text: string, path: string, how: { configString: string; instrument: boolean; supportsStaticESM: boolean }];
interface Transformer {
  getCacheKey(...request: Request): string;
  process(...request: Request): unknown;
  processAsync(...request: Request): Promise<unknown>;
}

const folder = join(exchange, 'cache', 'ts-jest-keys');
const { stringify } = JSON;

function createTransformer({ path, options }: Setting): Transformer {
  let real: Transformer | undefined;
  const started = (): Transformer =>
    (real ??= (
      createRequire(path)(path) as { default: { createTransformer(options: unknown): Transformer } }
    ).default.createTransformer(options));
  process.env.TS_JEST = '1';

  return {
    process: (...request) => started().process(...request),
    processAsync: (...request) => started().processAsync(...request),
    getCacheKey(...request) {
      const [text, file, { configString, instrument, supportsStaticESM }] = request;
      const facts = [readFileSync(join(exchange, 'written'), 'utf8'), text, file, configString, instrument, supportsStaticESM];
      const kept = join(folder, createHash('sha256').update(stringify(facts)).digest('hex'));
      if (existsSync(kept)) return readFileSync(kept, 'utf8');
      const [key, draft] = [started().getCacheKey(...request), join(folder, randomUUID())];
      mkdirSync(folder, { recursive: true });
      writeFileSync(draft, key);
      renameSync(draft, kept);
      return key;
    },
  };
}

export default { createTransformer };
