/** Corral's messages name flags and commands. An editor has settings and commands of its own for the same things. */

const REWORDINGS: [RegExp, string][] = [
  // A button offers these grants.
  [/^(The jail [^\n]*?): grant .*$/gm, '$1.'],
  // In an editor the code has often just been changed, and is as likely to be wrong as the test.
  [/(fails?) on the unchanged code/, '$1 with no fault planted'],
  [/^Mend the tests first\..*$/m, 'The tests must pass first.'],
  [/,? or give (one|another command): corral audit -- COMMAND/, '.'],
  [/: corral audit -- ("BUILD && TEST"|COMMAND)/g, ' as `testCommand` in corral.json.'],
  // The rate that stands above it also counts what has been closed or dismissed since.
  [/^The kill rate, (.*?), is under/, "That audit's kill rate, $1, was under"],
  [/--allow-port (\d+)/g, 'add $1 to the setting `corral.allowPorts`.'],
  [/--allow-port/g, 'the setting `corral.allowPorts`'],
  [/--allow-network/g, 'the setting `corral.allowNetwork`'],
  [/--mount( PATH)?/g, 'the setting `corral.mounts`'],
  [/--pass-env( NAME)?/g, 'the setting `corral.passEnv`'],
  [/pass --jail none/g, 'choose "Run unjailed"'],
  [/--jail none/g, 'the setting `corral.jail` as "none"'],
  [/--(mutant|writer|critic)-model/g, 'the setting `corral.$1Model`'],
  [/^--since needs (.*?)\. Leave the flag out\./, 'Auditing the changed lines needs $1.'],
  [/run: corral pin/g, 'run "Corral: pin the tests".'],
  [/ Give the signer's public key with --key/, ''],
  [/prints it with: corral key/, 'gets it with "Corral: export the public key".'],
  [/ A record is written by: corral audit --record FILE/, ''],
];

export function inEditorWords(message: string): string {
  return REWORDINGS.reduce((text, [pattern, replacement]) => text.replace(pattern, replacement), message);
}
