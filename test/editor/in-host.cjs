// The suite that runs inside the extension host, on a copy of examples/password-js.
const assert = require('node:assert/strict');
const Mocha = require('mocha');
const vscode = require('vscode');

const fileNamed = (name) => vscode.Uri.joinPath(vscode.workspace.workspaceFolders[0].uri, name);
const diagnosticsOf = (uri) => vscode.languages.getDiagnostics(uri).filter(({ source }) => source === 'Corral');

async function until(isSo) {
  while (!isSo()) await new Promise((resolve) => setTimeout(resolve, 50));
}

const TESTS = {
  async 'marks the function once, and each line once'() {
    const uri = fileNamed('password.js');
    const document = await vscode.workspace.openTextDocument(uri);
    await vscode.window.showTextDocument(document);
    assert.equal((await vscode.commands.executeCommand('corral.auditFile')).status, 'needs-review');
    await until(() => diagnosticsOf(uri).length === 3);
    assert.deepEqual(
      diagnosticsOf(uri)
        .map(({ range }) => range.start.line)
        .sort(),
      [2, 3, 4],
    );
  },

  async 'leaves a test file unsaved if it had unsaved changes, and one undo takes the test back'() {
    const uri = fileNamed('password.js');
    const tests = await vscode.workspace.openTextDocument(fileNamed('password.test.js'));
    await (await vscode.window.showTextDocument(tests)).edit((edit) => edit.insert(new vscode.Position(0, 0), '// Mine.\n'));
    const mine = tests.getText();
    const [{ command }] = await vscode.commands.executeCommand(
      'vscode.executeCodeActionProvider',
      uri,
      new vscode.Range(4, 4, 4, 4),
      'quickfix',
    );
    await vscode.commands.executeCommand(command.command, ...command.arguments);
    assert.match(tests.getText(), /^\/\/ Mine[^]*isStrong returns false/);
    assert.ok(tests.isDirty);
    await vscode.commands.executeCommand('undo');
    await until(() => tests.getText() === mine);
  },

  async 'audits an unsaved buffer as it stands'() {
    const uri = fileNamed('password.js');
    const editor = await vscode.window.showTextDocument(uri);
    await editor.edit((edit) => edit.insert(new vscode.Position(0, 0), 'export const unsaved = (x) => x + 1;\n'));
    await vscode.commands.executeCommand('corral.auditFile');
    await until(() => diagnosticsOf(uri).some(({ message }) => message.includes('No test calls `unsaved`')));
    assert.ok(editor.document.isDirty);
  },
};

exports.run = () => {
  const mocha = new Mocha({ timeout: 120_000, color: false });
  for (const [title, body] of Object.entries(TESTS)) mocha.suite.addTest(new Mocha.Test(title, body));
  return new Promise((resolve, reject) =>
    mocha.run((failures) => (failures > 0 ? reject(new Error(`${failures} failed`)) : resolve())),
  );
};
