/** Asks the client which folder it works in. Some clients start their servers outside it. */
import { realpathSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import {
  CLIENT_CAPABILITIES_META_KEY,
  inputRequired,
  type InputRequiredResult,
  inputResponse,
  type McpServer,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { isFolder, isInside } from '../jail/paths.ts';
import { attempt } from '../support/attempt.ts';

const PATIENCE_MS = 5000;

/** Of several, the one that the server was started in. */
function folderAmong(roots: { uri: string }[]): string {
  const here = realpathSync(process.cwd());
  const folders = roots.flatMap(({ uri }) => attempt(() => realpathSync(fileURLToPath(uri))) ?? []).filter(isFolder);
  return folders.find((folder) => isInside(here, folder)) ?? folders[0] ?? here;
}

/** Since 2026 the protocol has no requests from the server: the call is answered with the question, and the client makes it again. */
export async function folderOfClient({ server }: McpServer, { mcpReq }: ServerContext): Promise<string | InputRequiredResult> {
  const answer = inputResponse(mcpReq.inputResponses, 'roots');
  if (answer.kind === 'roots') return folderAmong(answer.roots);
  const declared = (mcpReq.envelope as Record<string, { roots?: object } | undefined> | undefined)?.[
    CLIENT_CAPABILITIES_META_KEY
  ];
  if (declared?.roots && !mcpReq.inputResponses) return inputRequired({ inputRequests: { roots: inputRequired.listRoots() } });
  if (declared || !server.getClientCapabilities()?.roots) return folderAmong([]);
  const listed = await server.listRoots(undefined, { timeout: PATIENCE_MS }).catch(() => undefined);
  return folderAmong(listed?.roots ?? []);
}
