// `corral setup` in an empty home. test/models/agents.full.ts has the agents themselves read what it writes.
import assert from 'node:assert/strict';
import { lstatSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { parse } from 'jsonc-parser';
import * as toml from 'smol-toml';
import { cli, newFolder } from '../support/project.ts';

const ALL = ['claude', 'codex', 'gemini', 'cursor', 'vscode'].flatMap((name) => ['--agent', name]);
const THEIRS = {
  '.claude.json': '{\n  "numStartups": 3,\n  "mcpServers": {\n    "other": {\n      "command": "other"\n    }\n  }\n}\n',
  '.claude/settings.json': '{\n\t"hooks": {\n\t\t"Stop": [\n\t\t\t{\n\t\t\t\t"hooks": []\n\t\t\t}\n\t\t]\n\t}\n}\n',
  '.codex/config.toml': '# Mine.\r\nmodel = "x"\r\n\r\n[mcp_servers.other]\r\ncommand = "other"\r\n',
  '.gemini/settings.json': '\uFEFF{\r\n  // A remark.\r\n  "theme": "dark"\r\n}\r\n',
  '.cursor/hooks.json': '{\n  "version": 1,\n  "hooks": {\n    "afterFileEdit": []\n  }\n}\n',
};

function homeWith(files = {}) {
  const home = newFolder();
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), text, { mode: 0o600 });
  }
  const read = (path) => readFileSync(join(home, path), 'utf8');
  const contents = () => {
    const paths = readdirSync(home, { recursive: true }).filter((path) => statSync(join(home, path)).isFile());
    return Object.fromEntries(paths.map((path) => [path, read(path)]));
  };
  const options = { cwd: home, extendEnv: false, reject: false, all: true };
  const setup = (args, env = {}) =>
    execa(process.execPath, [cli, 'setup', ...args], { ...options, env: { HOME: home, PATH: home, ...env } });
  return { home, read, contents, setup };
}

describe('corral setup', () => {
  it('shows each change, and makes none without an answer', async () => {
    const { setup, contents } = homeWith(THEIRS);
    const { stdout, exitCode } = await setup([]);
    assert.equal(exitCode, 0);
    assert.match(stdout, /\.codex\/config\.toml\n.*\n {2}\+\[mcp_servers\.corral\][^]*add --yes/);
    assert.doesNotMatch(stdout, /VS Code/);
    assert.deepEqual(contents(), THEIRS);
  });

  it('keeps all else, does nothing the second time, and can be undone to the byte', async () => {
    const { setup, read, contents, home } = homeWith(THEIRS);
    assert.equal((await setup([...ALL, '--yes'])).exitCode, 0);
    const server = { command: process.execPath, args: [cli, 'mcp'] };
    assert.deepEqual(JSON.parse(read('.claude.json')).mcpServers, {
      other: { command: 'other' },
      corral: { type: 'stdio', ...server },
    });
    assert.equal(JSON.parse(read('.claude/settings.json')).hooks.Stop.length, 2);
    assert.ok(toml.parse(read('.codex/config.toml')).mcp_servers.corral.env_vars.includes('CORRAL_HOME'));
    assert.deepEqual(Object.keys(parse(read('.gemini/settings.json').slice(1))), ['theme', 'mcpServers', 'hooks']);
    assert.match(JSON.parse(read('.cursor/hooks.json')).hooks.stop[0].command, /hook stop$/);
    assert.equal(JSON.parse(read('.config/Code/User/mcp.json')).servers.corral.command, process.execPath);
    assert.equal(Object.keys(contents()).filter((path) => path.endsWith('corral/SKILL.md')).length, 5);
    assert.equal(statSync(join(home, '.claude.json')).mode & 0o777, 0o600);

    const once = contents();
    assert.equal((await setup([...ALL, '--yes'])).stdout.match(/connected already/g).length, 5);
    assert.deepEqual(contents(), once);
    await setup(['--remove', '--yes']);
    assert.deepEqual(contents(), THEIRS);
  });

  it('leaves an empty home empty again', async () => {
    const { setup, contents } = homeWith();
    await setup([...ALL, '--yes']);
    await setup(['--remove', '--yes']);
    assert.deepEqual(contents(), {});
  });

  it("keeps a server that the user wrote, mends its own after a move, and writes through the user's link", async () => {
    const own = JSON.stringify({ mcpServers: { corral: { command: 'corral', args: ['mcp', '--pass-env', 'DB'] } } });
    const moved =
      '[mcp_servers.corral]\ncommand = "/old/node"\nargs = ["/old/cli.cjs", "mcp"]\nenabled = false\n\n[other]\nx = 1\n';
    const { setup, read, home } = homeWith({
      '.claude.json': own,
      '.codex/config.toml': moved,
      'dotfiles/mcp.json': '{}\n',
      '.cursor/x': '',
    });
    symlinkSync(join(home, 'dotfiles/mcp.json'), join(home, '.cursor/mcp.json'));
    await setup([...ALL, '--yes']);
    const { mcp_servers: servers, other } = toml.parse(read('.codex/config.toml'));
    assert.deepEqual([servers.corral.command, servers.corral.enabled, other.x], [process.execPath, false, 1]);
    assert.match(read('dotfiles/mcp.json'), /corral/);
    await setup(['--remove', '--yes']);
    assert.equal(read('.claude.json'), own);
    assert.ok(lstatSync(join(home, '.cursor/mcp.json')).isSymbolicLink());
    assert.equal(read('dotfiles/mcp.json'), '{}\n');
  });

  for (const [name, path, text] of [
    ['claude', '.claude/settings.json', '{ "hooks": '],
    ['claude', '.claude/settings.json', '{ "hooks": { "Stop": "x" } }'],
    ['codex', '.codex/config.toml', 'model = '],
    ['codex', '.codex/config.toml', 'mcp_servers = { other = { command = "x" } }\n'],
  ])
    it(`changes nothing of an agent whose file holds ${text.trim()}`, async () => {
      const { setup, contents } = homeWith({ [path]: text });
      const { exitCode, stderr } = await setup(['--agent', name, '--yes']);
      assert.equal(exitCode, 2);
      assert.ok(stderr.includes(path), stderr);
      assert.deepEqual(contents(), { [path]: text });
    });

  it('seats a writer only when it is named, and unseats only its own', async () => {
    const { setup, read, contents, home } = homeWith();
    const env = { OPENAI_API_KEY: 'none' };
    assert.match((await setup(['--yes'], env)).stdout, /corral setup --writer-model openai:/);
    assert.deepEqual(contents(), {});
    const seat = () => setup(['--yes', '--writer-model', 'openai:gpt-5'], env);
    const seated = () => JSON.parse(read('.config/corral/config.json')).writerModel;
    assert.match((await seat()).stdout, /sends it the source/);
    assert.equal(seated(), 'openai:gpt-5');
    await setup(['--remove', '--yes']);
    assert.equal(seated(), undefined);
    await seat();
    writeFileSync(join(home, '.config/corral/config.json'), '{ "writerModel": "ollama:mine" }');
    await setup(['--remove', '--yes']);
    assert.equal(seated(), 'ollama:mine');
  });
});
