/** The sidebar's buttons. A button carries only a name for what it does, which stays on this side of the webview. */
import type { Place } from '../../../server/src/lsp/view-model.ts';
import { sha256Hex } from '../../../server/src/support/hash.ts';
import type { Remedy } from '../remedies.ts';
import { breakable, markup, type Markup } from './markup.ts';

export type Action = Omit<Remedy, 'title'> | { go: Place } | { open: number } | { own: 'export' | 'key' | 'workspace' | 'close' };

export class Buttons {
  /** An action has the same name in every drawing, so a click on a page that is being replaced still does what it showed. */
  readonly actions = new Map<string, Action>();

  button(title: string | Markup, action: Action, look = 'secondary'): Markup {
    const name = sha256Hex(JSON.stringify(action)).slice(0, 16);
    this.actions.set(name, action);
    return markup`<button class="${look}" data-action="${name}">${title}</button>`;
  }

  link(place: Place): Markup {
    return this.button(breakable(place.label), { go: place }, 'link');
  }
}
