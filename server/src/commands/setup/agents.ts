/** The coding agents that Corral can be connected to: where each keeps its settings, and what goes there. */
import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { packageFolder } from '../../installation.ts';
import { isFolder } from '../../jail/paths.ts';
import { quote } from '../../jail/quote.ts';
import { findProgram } from '../../jail/toolchain.ts';
import { type Entry, jsonHook, jsonServer, tomlServer, wholeFile } from './entries.ts';
import { SKILL, SKILL_SIGNATURE } from './skill.ts';

export const AGENT_NAMES = ['claude', 'codex', 'gemini', 'cursor', 'vscode'] as const;

/** The hook ends itself well before this. */
const HOOK_SECONDS = 120;
const TOOL_SECONDS = 300;
/** Codex gives a server only the variables that it is told to. These say where Corral and the toolchains keep their things. */
const NEEDED_VARIABLES = [
  'CORRAL_HOME',
  'XDG_CACHE_HOME',
  'XDG_CONFIG_HOME',
  'XDG_DATA_HOME',
  'VIRTUAL_ENV',
  'CONDA_PREFIX',
  'CONDA_DEFAULT_ENV',
  'GOPATH',
  'GOMODCACHE',
  'GOFLAGS',
  'GEM_HOME',
  'GEM_PATH',
];

export interface Agent {
  name: (typeof AGENT_NAMES)[number];
  title: string;
  isInstalled: boolean;
  entries: Entry[];
  /** What the user must still do. */
  lastStep: string;
}

const skillIn = (folder: string): Entry => wholeFile(join(folder, 'skills/corral/SKILL.md'), SKILL, SKILL_SIGNATURE);

const has = (program: string, folder: string): boolean => existsSync(folder) || findProgram(program) !== undefined;

/** Of the desktop, or else of the server that a remote window starts. */
function vscodeUserFolder(home: string): string {
  const config =
    process.platform === 'darwin'
      ? join(home, 'Library/Application Support')
      : process.env.XDG_CONFIG_HOME || join(home, '.config');
  const desktop = join(config, 'Code/User');
  return [desktop, join(home, '.vscode-server/data/User')].find(isFolder) ?? desktop;
}

function hasExtension(home: string): boolean {
  const folders = ['.vscode/extensions', '.vscode-server/extensions'].map((each) => join(home, each)).filter(isFolder);
  return folders.some((folder) => readdirSync(folder).some((name) => name.startsWith('corral.corral-')));
}

/** `passEnv` are the variables that the user has granted to tests. */
export function allAgents(passEnv: string[]): Agent[] {
  const { env } = process;
  const home = homedir();
  // An agent that was started from the desktop does not have the shell's PATH.
  const cli = join(packageFolder, 'dist/server/cli.cjs');
  const server = { command: process.execPath, args: [cli, 'mcp'] };
  const command = `${quote(process.execPath, cli)} hook stop`;
  const hook = { type: 'command', command, timeout: HOOK_SECONDS };

  const claude = env.CLAUDE_CONFIG_DIR || join(home, '.claude');
  const codex = env.CODEX_HOME || join(home, '.codex');
  const gemini = join(env.GEMINI_CLI_HOME || home, '.gemini');
  const cursor = join(home, '.cursor');
  const vscode = vscodeUserFolder(home);
  const vscodeServer = jsonServer(join(vscode, 'mcp.json'), 'servers', { type: 'stdio', ...server });
  return [
    {
      name: 'claude',
      title: 'Claude Code',
      isInstalled: has('claude', claude),
      entries: [
        jsonServer(join(env.CLAUDE_CONFIG_DIR || home, '.claude.json'), 'mcpServers', { type: 'stdio', ...server }),
        skillIn(claude),
        jsonHook(join(claude, 'settings.json'), { event: 'Stop', entry: { hooks: [hook] } }),
      ],
      lastStep: 'Restart it.',
    },
    {
      name: 'codex',
      title: 'Codex',
      isInstalled: has('codex', codex),
      entries: [
        tomlServer(join(codex, 'config.toml'), {
          ...server,
          env_vars: [...NEEDED_VARIABLES, ...passEnv],
          tool_timeout_sec: TOOL_SECONDS,
        }),
        skillIn(join(home, '.agents')),
        jsonHook(join(codex, 'hooks.json'), { event: 'Stop', entry: { hooks: [hook] } }),
      ],
      lastStep: 'Restart it, and trust the new hook under /hooks.',
    },
    {
      name: 'gemini',
      title: 'Gemini CLI',
      isInstalled: has('gemini', gemini),
      entries: [
        jsonServer(join(gemini, 'settings.json'), 'mcpServers', server),
        skillIn(gemini),
        jsonHook(join(gemini, 'settings.json'), {
          event: 'AfterAgent',
          entry: { hooks: [{ ...hook, name: 'corral', timeout: 1000 * HOOK_SECONDS }] },
        }),
      ],
      lastStep: 'Restart it.',
    },
    {
      name: 'cursor',
      title: 'Cursor',
      isInstalled: has('cursor', cursor),
      entries: [
        jsonServer(join(cursor, 'mcp.json'), 'mcpServers', { type: 'stdio', ...server }),
        skillIn(cursor),
        jsonHook(join(cursor, 'hooks.json'), {
          event: 'stop',
          entry: { command, timeout: HOOK_SECONDS },
          header: { version: 1 },
        }),
      ],
      lastStep: 'Restart it.',
    },
    {
      name: 'vscode',
      title: 'VS Code',
      isInstalled: has('code', vscode),
      entries: [
        // The extension offers the server by itself.
        hasExtension(home) ? { ...vscodeServer, addedTo: (text) => text } : vscodeServer,
        skillIn(join(home, '.copilot')),
        jsonHook(join(home, '.copilot/hooks/corral.json'), { event: 'Stop', entry: hook }),
      ],
      lastStep: 'Reload its window.',
    },
  ];
}
