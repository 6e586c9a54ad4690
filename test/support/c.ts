import { needs, works } from './needs.ts';

const TOOLS = ['gcc', 'clang', 'make', 'cmake', 'meson'];

export const needsC = () => needs(TOOLS.join(', '), () => TOOLS.every((name) => works(name, '--version')));
