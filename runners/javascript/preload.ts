/** Preloaded into a plain test command, so that switched code finds the runtime even inside a framework's sandbox. */
import { attach } from './runtime.ts';

attach();
