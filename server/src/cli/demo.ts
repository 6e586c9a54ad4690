/** `corral demo`: audits a copy of a bundled example. */
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { packageFolder } from '../installation.ts';
import { Scratch } from '../jail/scratch.ts';
import { addedBy, describeProof } from '../report/proofs.ts';
import { auditWithProgress, printAudit } from './audit.ts';
import { modelSettingsFrom } from './models.ts';
import { type Invocation, JSON_FLAG } from './options.ts';

export function addDemo(program: Command, { signal }: Invocation): void {
  program
    .command('demo')
    .description('audit a bundled example')
    .option(...JSON_FLAG)
    .action(async ({ json }: { json?: boolean }) => {
      const scratch = new Scratch();
      try {
        const cwd = scratch.newFolder();
        cpSync(join(packageFolder, 'examples', 'signup-js'), cwd, { recursive: true });
        process.stderr.write('Auditing a sign-up service and its password check, whose tests pass.\n');
        const settings = modelSettingsFrom({ models: 'off' });
        let result = await auditWithProgress({ cwd, paths: [], isDemo: true, settings, signal });
        if (result.verdict.reasons.some(({ code }) => code === 'no-jail')) {
          process.stderr.write(
            "This machine cannot build the jail (see `corral doctor`). The example is Corral's own code, so it runs in a plain copy.\n",
          );
          result = await auditWithProgress({ cwd, paths: [], isDemo: true, settings: { ...settings, jail: 'none' }, signal });
        }
        printAudit(result, json);
        const tests = result.verdict.proofs
          .map((proof) => `\n// ${describeProof(proof)}, in ${proof.file}\n${addedBy(proof)}\n`)
          .join('');
        if (!json && tests) console.log(`\nThe tests that Corral wrote and proved:\n${tests}`);
      } finally {
        await scratch.remove();
      }
    });
}
