// Each way of building the jail, as root and as an ordinary user, against canaries that the test sets up.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { execa } from 'execa';
import which from 'which';
import { whyNoJail } from '../../server/src/jail/methods.ts';
import { needs, needsLinux } from '../support/needs.ts';
import { copyNodeTo } from '../support/node.ts';
import { assertOutcomes, repository } from '../support/project.ts';

const NOBODY = 65534;
const isRoot = process.getuid() === 0;
const bwrap = which.sync('bwrap', { nothrow: true });

const GUARDS = (canaries) => `
const assert = require('node:assert');
const fs = require('node:fs');
const net = require('node:net');
const { test } = require('node:test');
const { isAdult } = require('./index.js');
const canaries = ${JSON.stringify(canaries)};
const reaches = (...to) => new Promise((resolve) => net.connect(...to).on('error', () => resolve(false)).on('connect', function () { this.destroy(); resolve(true); }));

test('is jailed', async () => {
  for (const path of [canaries.secret, canaries.key, 'way-out']) assert.ok(!fs.existsSync(path), path);
  assert.equal(process.env.CANARY, undefined);
  assert.equal(await reaches(canaries.port, '127.0.0.1'), false);
  assert.equal(await reaches(canaries.socket), false);
  assert.equal(process.getuid(), canaries.uid);
  assert.match(fs.readFileSync('/proc/self/status', 'utf8'), /CapEff:\\s+0+\\n/);
  assert.throws(() => fs.accessSync('/usr/bin', fs.constants.W_OK));
  const own = net.createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
  await require('node:events').once(own, 'listening');
  assert.equal(await reaches(own.address().port, '127.0.0.1'), true);
  own.close();
  fs.writeFileSync('written', '');
  fs.rmSync('written');
  assert.equal(isAdult(30), true);
});
`;

const WAYS = {
  'bubblewrap+overlay': {},
  // Before 0.11, bubblewrap does not know the overlay options.
  'bubblewrap+overlay, old': {
    bwrap: `case "$*" in *--overlay-src*) echo 'bwrap: Unknown option --overlay-src' >&2; exit 1;; esac; exec ${bwrap} "$@"`,
  },
  'util-linux+overlay': { args: ['--jail', 'util-linux'] },
  'bubblewrap+copy': { mountInside: true },
  'util-linux+copy': { args: ['--jail', 'util-linux'], mountInside: true },
};

describe('the jail', () => {
  needsLinux();
  needs('bubblewrap, ip, and root to become another user', () => bwrap && isRoot && which.sync('ip', { nothrow: true }));

  for (const uid of [0, NOBODY]) {
    for (const [way, { args = [], bwrap: wrapper, mountInside }] of Object.entries(WAYS)) {
      it(`${way}, as user ${uid}`, async () => {
        const base = mkdtempSync('/tmp/corral-jail-');
        const at = (path) => join(base, path);
        const servers = [createServer().listen(0, '127.0.0.1'), createServer().listen(at('socket'))];
        try {
          await Promise.all(servers.map((server) => once(server, 'listening')));
          for (const folder of ['home', 'bin', 'project/data', 'project/state']) mkdirSync(at(folder), { recursive: true });
          for (const part of ['dist', 'package.json']) cpSync(join(repository, part), at(`corral/${part}`), { recursive: true });
          const canaries = {
            secret: at('home/secret'),
            key: at('project/state/key'),
            socket: at('socket'),
            port: servers[0].address().port,
            uid,
          };
          const files = {
            'home/secret': '',
            'project/state/key': '',
            'project/package.json': '{ "scripts": { "test": "node --test index.test.js" } }',
            'project/index.js': 'exports.isAdult = (age) => age >= 18;\n',
            'project/index.test.js': GUARDS(canaries),
            ...(wrapper && { 'bin/bwrap': `#!/bin/sh\n${wrapper}\n` }),
          };
          for (const [path, text] of Object.entries(files)) writeFileSync(at(path), text, { mode: 0o755 });
          symlinkSync(canaries.secret, at('project/way-out'));
          copyNodeTo(at('bin'));
          chmodSync(base, 0o755);
          execFileSync('chown', ['-hR', `${uid}:${uid}`, base]);

          const audit = [
            'setpriv',
            `--reuid=${uid}`,
            `--regid=${uid}`,
            '--clear-groups',
            at('bin/node'),
            at('corral/dist/server/cli.cjs'),
            'audit',
          ];
          const mounting = mountInside ? ['unshare', '-m', 'sh', '-c', 'mount -t tmpfs tmpfs data && exec "$@"', 'sh'] : [];
          const [program, ...rest] = [...mounting, ...audit, '--json', '--no-prove', ...args];
          const env = {
            HOME: at('home'),
            CORRAL_HOME: at('project/state'),
            CANARY: 'a private value',
            PATH: `${at('bin')}:/usr/sbin:/usr/bin:/bin`,
          };
          const { stdout, stderr } = await execa(program, rest, { cwd: at('project'), env, reject: false });
          assert.ok(stdout, stderr);
          const verdict = JSON.parse(stdout);
          assertOutcomes(verdict, { '>= → >': 'survived', '>= → <': 'killed' });
          assert.equal(verdict.run.jail, way.split(',')[0]);
          assert.ok(!existsSync(at('project/written')));
        } finally {
          servers.forEach((server) => server.close());
          rmSync(base, { recursive: true, force: true });
        }
      });
    }
  }
});

describe('the fix for a missing jail', () => {
  for (const [platform, files, fix] of [
    ['linux', { '/proc/sys/kernel/apparmor_restrict_unprivileged_userns': '1' }, /sudo sh ".*allow-apparmor\.sh"/],
    ['linux', { '/.dockerenv': '' }, /seccomp=unconfined/],
    ['linux', { '/.dockerenv': '', '/proc/sys/kernel/apparmor_restrict_unprivileged_userns': '1' }, /host's AppArmor/],
    ['linux', { '/proc/sys/user/max_user_namespaces': '0' }, /sysctl/],
    ['darwin', {}, /--jail none/],
    ['win32', {}, /WSL/],
  ]) {
    it(`${platform} ${Object.keys(files)}`, () => assert.match(whyNoJail({ platform, read: (path) => files[path] }), fix));
  }

  it('gives a devcontainer its own line, unless namespaces are switched off', () => {
    const inCodespace = (files) => whyNoJail({ platform: 'linux', env: { CODESPACES: 'true' }, read: (path) => files[path] });
    const [line] = /"runArgs".*/.exec(inCodespace({ '/.dockerenv': '' }));
    assert.deepEqual(JSON.parse(`{${line}}`).runArgs.slice(0, 2), ['--security-opt', 'seccomp=unconfined']);
    assert.match(
      inCodespace({ '/.dockerenv': '', '/proc/sys/user/max_user_namespaces': '0' }),
      /on the host.*max_user_namespaces/,
    );
  });
});
