// Downloads the instruction models that the tests import into Ollama. `--full` adds the one for `npm run test:full`.
import { createWriteStream, existsSync, mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';

const FILES = [
  'config.json',
  'tokenizer.json',
  'tokenizer_config.json',
  'special_tokens_map.json',
  'generation_config.json',
  'model.safetensors',
];
const sizes = ['135M', '360M', ...(process.argv.includes('--full') ? ['1.7B'] : [])];

for (const model of sizes.map((size) => `SmolLM2-${size}-Instruct`)) {
  const folder = join(import.meta.dirname, '../.tools/models', model);
  if (existsSync(folder)) continue;
  mkdirSync(`${folder}.part`, { recursive: true });
  for (const file of FILES) {
    const response = await fetch(
      `${process.env.HF_ENDPOINT ?? 'https://huggingface.co'}/HuggingFaceTB/${model}/resolve/main/${file}`,
    );
    if (!response.ok) throw new Error(`${model}/${file} could not be downloaded: status ${response.status}`);
    await pipeline(response.body, createWriteStream(join(`${folder}.part`, file)));
  }
  renameSync(`${folder}.part`, folder);
}
