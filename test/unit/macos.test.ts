// Decisions that only a Mac acts on.
import assert from 'node:assert/strict';
import { chmodSync, existsSync, mkdirSync, readFileSync, readlinkSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ProjectCopy } from '../../server/src/jail/copy.ts';
import { profileFor } from '../../server/src/jail/sandbox.ts';
import { scratchParent } from '../../server/src/jail/scratch.ts';
import { Project } from '../support/project.ts';

describe('on macOS', () => {
  it('keeps the scratch folder short enough for a socket', () => {
    assert.equal(scratchParent('/var/folders/v8/fgmgjxps3wz55j2f1mwqgh4m0000gn/T'), '/tmp');
    assert.equal(scratchParent('/Volumes/fast/tmp'), '/Volumes/fast/tmp');
  });

  it("lets tests write to /tmp only by a grant, and never to another worker's folder", () => {
    const rulesWith = (granted) =>
      profileFor({ takenPorts: [] }, { own: '/scratch/1', granted, readable: [], hidden: [], network: false })
        .split('\n')
        .filter((rule) => rule.includes('file-write'))
        .map((rule) => [rule.slice(1, rule.indexOf(' ')), ...(rule.match(/(?<=subpath ")[^"]+/g) ?? [])].join(' '));
    assert.deepEqual(rulesWith(['/usr/share']), ['deny', 'allow', 'deny /scratch', 'allow /scratch/1']);
    assert.deepEqual(rulesWith(['/tmp']), ['deny', `allow ${realpathSync('/tmp')}`, 'deny /scratch', 'allow /scratch/1']);
  });

  it('clones each folder that holds nothing hidden, and still repairs the copy', () => {
    const project = new Project(null, {
      'node_modules/a/index.js': 'a',
      'node_modules/own': { link: '$ROOT/src' },
      'src/main.js': 'main',
      'home/key': 'secret',
      '../bin/cp': '#!/bin/sh\necho "$2" >>"$0.log"\nexec /bin/cp -Rp "$2" "$3"\n',
    });
    const [bin, to, { PATH }] = [join(project.base, 'bin'), join(project.base, 'copy'), process.env];
    chmodSync(join(bin, 'cp'), 0o755);
    const copy = new ProjectCopy(project.path, to, { moved: true, leaveOut: [join(project.path, 'home')], clones: true });
    process.env.PATH = `${bin}:${PATH}`;
    try {
      copy.restore();
    } finally {
      process.env.PATH = PATH;
    }
    const cloned = readFileSync(join(bin, 'cp.log'), 'utf8').replaceAll(`${project.path}/`, '');
    assert.deepEqual(cloned.trim().split('\n').sort(), ['node_modules', 'src']);
    assert.equal(readlinkSync(join(to, 'node_modules/own')), join(to, 'src'));
    assert.ok(!existsSync(join(to, 'home')));

    const kept = statSync(join(to, 'node_modules/a/index.js')).ctimeMs;
    writeFileSync(join(to, 'src/main.js'), 'changed');
    mkdirSync(join(to, 'src/left'));
    copy.restore();
    assert.equal(readFileSync(join(to, 'src/main.js'), 'utf8'), 'main');
    assert.ok(!existsSync(join(to, 'src/left')));
    assert.equal(statSync(join(to, 'node_modules/a/index.js')).ctimeMs, kept);
  });
});
