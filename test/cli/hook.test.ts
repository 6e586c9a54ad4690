// `corral hook stop`, given what each agent gives it.
import assert from 'node:assert/strict';
import { CHANGE, committedFees } from '../support/fees.ts';
import { itInFull, needsJail } from '../support/needs.ts';
import { newFolder } from '../support/project.ts';

describe('corral hook stop', () => {
  needsJail();
  async function stop(project, given = {}) {
    const input = typeof given === 'string' ? given : JSON.stringify({ cwd: project.path, hook_event_name: 'Stop', ...given });
    const { exitCode, stdout, stderr } = await project.corral(['hook', 'stop'], { input, cwd: project.base });
    assert.equal(exitCode, 0);
    return { reply: stdout === '' ? undefined : JSON.parse(stdout), stderr };
  }
  const SILENT = { reply: undefined, stderr: '' };

  it("tells the change's gaps once, and only those", async () => {
    const project = committedFees();
    assert.deepEqual(await stop(project), SILENT);
    project.write(CHANGE);
    assert.deepEqual(await stop(project, { stop_hook_active: true }), SILENT);
    const { reply } = await stop(project);
    assert.deepEqual(Object.keys(reply), ['decision', 'reason']);
    assert.equal(reply.decision, 'block');
    assert.deepEqual(reply.reason.match(/fees\.js:\d+/g), ['fees.js:6']);
    assert.deepEqual(await stop(project), SILENT);

    project.write({ 'fees.js': `${CHANGE['fees.js']}\nexports.tax = function tax(total) {\n  return total / 5;\n};\n` });
    assert.match((await stop(project)).reply.reason, /found 1 gap in its tests:\n.*`.*tax`/);
  });

  it('never blocks because it could not run', async () => {
    const project = committedFees().write({
      ...CHANGE,
      'fees.test.js': `${CHANGE['fees.test.js']}test('fails', () => assert.fail());\n`,
    });
    for (const [given, why] of [
      [{}, /not audited.*fails/],
      ['{ "cwd": ', /not a stop hook's JSON/],
      [{ cwd: '/no/such/folder' }, /not audited/],
      [{ cwd: newFolder() }, /^$/],
    ]) {
      const { reply, stderr } = await stop(project, given);
      assert.equal(reply, undefined);
      assert.match(stderr, why);
    }
  });

  for (const [agent, inputFor, reasonIn] of [
    [
      'Cursor',
      (path) => ({ cwd: undefined, workspace_roots: [path], status: 'completed', loop_count: 0 }),
      (reply) => reply.followup_message,
    ],
    [
      'Gemini CLI',
      () => ({ hook_event_name: 'AfterAgent', timestamp: 'now' }),
      (reply) => reply.decision === 'deny' && reply.reason,
    ],
    ['VS Code', () => ({ timestamp: 'now' }), (reply) => reply.hookSpecificOutput.reason],
  ])
    itInFull(`answers ${agent} in its own form`, async () => {
      const project = committedFees().write(CHANGE);
      assert.match(reasonIn((await stop(project, inputFor(project.path))).reply), /fees\.js:6/);
    });
});
