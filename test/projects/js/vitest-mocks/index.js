import { send } from './send.js';

export const remind = (text) => setTimeout(send, 1000, text);
export const label = (n) => n + 1;
