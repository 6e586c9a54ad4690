/** Offers `corral mcp` to the editor's own agent, where the editor can take it. */
import * as vscode from 'vscode';
import { userSettings } from './settings.ts';

/** These came with VS Code 1.101, which is later than the oldest that the extension runs in. */
interface McpApi {
  McpStdioServerDefinition?: new (label: string, command: string, args: string[], env: Record<string, string>) => object;
  lm?: {
    registerMcpServerDefinitionProvider?: (
      id: string,
      provider: { onDidChangeMcpServerDefinitions: vscode.Event<unknown>; provideMcpServerDefinitions: () => object[] },
    ) => vscode.Disposable;
  };
}

function flags(): string[] {
  const { jail, jobs, passEnv = [], mounts = [], allowNetwork, allowPorts = [], services = [] } = userSettings();
  return [
    ...(jail ? [`--jail=${jail}`] : []),
    ...(jobs ? [`--jobs=${jobs}`] : []),
    ...passEnv.map((name) => `--pass-env=${name}`),
    ...mounts.map((path) => `--mount=${path}`),
    ...allowPorts.map((port) => `--allow-port=${port}`),
    ...services.map((name) => `--service=${name}`),
    ...(allowNetwork ? ['--allow-network'] : []),
  ];
}

/** One server for each folder of a trusted workspace. */
export function offerToAgents(context: vscode.ExtensionContext): vscode.Disposable[] {
  const { McpStdioServerDefinition: Definition, lm } = vscode as McpApi;
  if (!Definition || !lm?.registerMcpServerDefinitionProvider || process.platform === 'win32') return [];
  const changed = new vscode.EventEmitter<void>();
  const provideMcpServerDefinitions = (): object[] =>
    (vscode.workspace.isTrusted ? (vscode.workspace.workspaceFolders ?? []) : []).map(({ name, uri }, _, { length }) => {
      const args = [context.asAbsolutePath('dist/server/cli.cjs'), 'mcp', `--root=${uri.fsPath}`, ...flags()];
      const label = length > 1 ? `Corral (${name})` : 'Corral';
      return Object.assign(new Definition(label, process.execPath, args, { ELECTRON_RUN_AS_NODE: '1' }), { cwd: uri });
    });
  return [
    changed,
    lm.registerMcpServerDefinitionProvider('corral', {
      onDidChangeMcpServerDefinitions: changed.event,
      provideMcpServerDefinitions,
    }),
    vscode.workspace.onDidGrantWorkspaceTrust(() => changed.fire()),
    vscode.workspace.onDidChangeWorkspaceFolders(() => changed.fire()),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration('corral') && changed.fire()),
  ];
}
