// Gives the editor one language model, which has one reply: a test for test/projects/js/ledger.
const vscode = require('vscode');

const REPLY = {
  tests: [
    {
      gaps: [1],
      file: 'test/ledger.js',
      before: null,
      code: "it('charges the exact total', () => {\n  assert.equal(settle({ charge: (amount) => amount }, [2, 3.5]), 5.5);\n});",
      imports: ["const { settle } = require('../ledger.js');"],
    },
  ],
  risks: [{ gap: 1, risk: 'A customer could be charged the wrong amount.' }],
};
const MODEL = {
  name: 'Scripted model',
  family: 'scripted',
  version: '1',
  maxInputTokens: 8000,
  maxOutputTokens: 1000,
  capabilities: {},
};

exports.activate = ({ subscriptions }) => {
  const changed = new vscode.EventEmitter();
  subscriptions.push(
    vscode.lm.registerLanguageModelChatProvider('scripted', {
      onDidChangeLanguageModelChatInformation: changed.event,
      provideLanguageModelChatInformation: () => ['one', 'twin'].map((id) => ({ ...MODEL, id })),
      provideTokenCount: async () => 1,
      async provideLanguageModelChatResponse(_model, _messages, _options, progress) {
        for (const piece of ['```json\n', JSON.stringify(REPLY), '\n```'])
          progress.report(new vscode.LanguageModelTextPart(piece));
      },
    }),
  );
  changed.fire();
};
