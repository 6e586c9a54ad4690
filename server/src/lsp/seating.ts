/** What an audit needs of the editor for its seats: the keys, the user's consent, and the editor's own models. */
import { CancellationTokenSource } from 'vscode-languageserver';
import type { SeatRequest } from '../audit/request.ts';
import type { Lender } from '../models/editor.ts';
import { unique } from '../support/collections.ts';
import { NeedsConsent } from './answers.ts';
import type { Editor } from './editor.ts';
import { ASK_MODEL_REQUEST, type AuditOptions, LENT_MODELS_REQUEST } from './messages.ts';

function lenderOf({ connection }: Editor): Lender {
  return {
    list: () => connection.sendRequest(LENT_MODELS_REQUEST),
    ask(name, { system, user }, signal) {
      const cancellation = new CancellationTokenSource();
      // A model that ignores the cancellation must not hold the audit.
      return new Promise((resolve, reject) => {
        signal.throwIfAborted();
        signal.addEventListener('abort', () => {
          cancellation.cancel();
          reject(signal.reason as Error);
        });
        connection.sendRequest<string>(ASK_MODEL_REQUEST, { name, system, user }, cancellation.token).then(resolve, reject);
      });
    },
  };
}

export function seatingFor(editor: Editor, { keys, consented }: AuditOptions): SeatRequest {
  return {
    keys,
    lender: editor.abilities.isRich ? lenderOf(editor) : undefined,
    consent(cloud) {
      const named = unique(cloud.map(({ model }) => `${model.provider}:${model.name}`));
      const models = named.filter((each) => consented && !consented.includes(each));
      if (models.length > 0) throw new NeedsConsent(models);
    },
  };
}
