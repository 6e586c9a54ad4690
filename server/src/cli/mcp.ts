/** `corral mcp`. The server is a bundle of its own, so that no other command has to load it. */
import { realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { Command } from 'commander';
import type * as Server from '../mcp/main.ts';
import { type Invocation, type JailFlags, settingsFrom, withJailFlags } from './options.ts';

export function addMcp(program: Command, { testCommand: command, signal }: Invocation): void {
  const declared = program
    .command('mcp')
    .description('serve the Model Context Protocol on standard input and output, for a coding agent')
    .usage('[options] [-- test command]');
  withJailFlags(declared).action((flags: JailFlags) => {
    const { serve } = createRequire(import.meta.url)('./mcp.cjs') as typeof Server;
    return serve({ cwd: realpathSync(process.cwd()), settings: settingsFrom(flags), command }, signal);
  });
}
