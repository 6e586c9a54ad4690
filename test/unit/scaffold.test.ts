// A test file as an agent is shown it.
import assert from 'node:assert/strict';
import { languageOf } from '../../server/src/languages/registry.ts';
import { scaffoldOf } from '../../server/src/mcp/scaffold.ts';
import { Source } from '../../server/src/syntax/source.ts';

async function scaffold(path, lines, nearName) {
  const source = new Source(path, Buffer.from(lines.join('\n')));
  const declared = await languageOf(path).testsIn(source);
  const near = declared.filter(({ nameSpan }) => source.slice(nameSpan).includes(nearName));
  return scaffoldOf(source.text, declared, near).split('\n');
}

describe("a test file's scaffold", () => {
  it("keeps the imports, the near test's set-up and the helpers at the end", async () => {
    const suite = (name) => [
      `describe('${name}', () => {`,
      `  before(() => ${name}Up());`,
      `  it('${name} works', () => {`,
      '    go();',
      '  });',
      '});',
    ];
    const lines = ["import go from './go';", ...suite('far'), ...suite('near'), 'function nearUp() {', '  return 1;', '}'];
    assert.deepEqual(await scaffold('go.test.js', lines, 'near'), [
      "import go from './go';",
      '…',
      "describe('near', () => {",
      '  before(() => nearUp());',
      '  …',
      '});',
      ...lines.slice(-3),
    ]);
  });

  it('keeps fixtures and the class of the near test', async () => {
    const head = [
      'import pytest',
      '@pytest.fixture',
      'def app():',
      '    return 1',
      'class TestNear:',
      '    def setup_method(self):',
      '        pass',
    ];
    const lines = [
      ...head,
      '    def test_near(self):',
      '        assert 1',
      'class TestFar:',
      '    def test_far(self):',
      '        assert 1',
    ];
    assert.deepEqual(await scaffold('test_app.py', lines, 'test_near'), [...head, '    …']);
  });
});
