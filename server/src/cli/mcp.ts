/** `corral mcp`. The server is a bundle of its own, so that no other command has to load it. */
import { createRequire } from 'node:module';
import type { Command } from 'commander';
import { isFolder, realPathOf } from '../jail/paths.ts';
import type * as Server from '../mcp/main.ts';
import { UsageError } from '../verdict/refusal.ts';
import { type Invocation, type JailFlags, settingsFrom, withJailFlags } from './options.ts';

export function addMcp(program: Command, { testCommand: command, signal }: Invocation): void {
  const declared = program
    .command('mcp')
    .description('serve the Model Context Protocol on standard input and output, for a coding agent')
    .usage('[options] [-- test command]')
    .option('--root <dir>', "the project to serve (default: the client's roots, or else the current folder)");
  withJailFlags(declared).action((flags: JailFlags & { root?: string }) => {
    if (flags.root !== undefined && !isFolder(flags.root)) throw new UsageError(`--root: ${flags.root} is not a folder.`);
    const root = flags.root && realPathOf(flags.root);
    const { serve } = createRequire(import.meta.url)('./mcp.cjs') as typeof Server;
    return serve({ root, settings: settingsFrom(flags), command }, signal);
  });
}
