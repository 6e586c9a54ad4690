/** The buttons of one drawing of the sidebar. A button carries only a number: what it does stays on this side of the webview. */
import type { Place } from '../../../server/src/lsp/view-model.ts';
import type { Remedy } from '../remedies.ts';
import { markup, type Markup } from './markup.ts';

export type Action = Omit<Remedy, 'title'> | { go: Place } | { open: number } | { own: 'export' | 'key' | 'workspace' };

export class Buttons {
  readonly actions: Action[] = [];

  button(title: string, action: Action, look = 'secondary'): Markup {
    return markup`<button class="${look}" data-action="${this.actions.push(action) - 1}">${title}</button>`;
  }

  link(place: Place): Markup {
    return this.button(place.label, { go: place }, 'link');
  }
}
