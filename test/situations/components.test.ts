import assert from 'node:assert/strict';
import { itInFull, needsJail } from '../support/needs.ts';
import { assertOutcomes, check, Project } from '../support/project.ts';

const withVitest = (plugin, from) => ({
  'package.json': JSON.stringify({ type: 'module', scripts: { test: 'vitest run' } }),
  'vitest.config.js': `import ${plugin} from '${from}';\nexport default { plugins: [${plugin.replace(/[{} ]/g, '')}()] };\n`,
});
const CHECKS = `
test('shows the total', async () => {
  const page = await html(3);
  expect(page).toContain('6');
  expect(page).not.toContain('Free');
});
`;

const VUE = {
  ...withVitest('vue', '@vitejs/plugin-vue'),
  'Total.vue': `<script setup lang="ts">
import { computed } from 'vue';
const props = withDefaults(defineProps<{ count?: number }>(), { count: 77 });
const tier = computed(() => (props.count > 9 ? 'gold' : 'plain'));
</script>

<template>
  <p :class="tier">{{ count * 2 }} <b v-if="count >= 50">Free</b></p>
</template>
`,
  'total.test.js': `import { expect, test } from 'vitest';
import { createSSRApp } from 'vue';
import { renderToString } from 'vue/server-renderer';
import Total from './Total.vue';

const html = (count) => renderToString(createSSRApp(Total, { count }));
${CHECKS}`,
};

const SVELTE = {
  ...withVitest('{ svelte }', '@sveltejs/vite-plugin-svelte'),
  'Total.svelte': `<script lang="ts">
  let { count }: { count: number } = $props();
  const tier = $derived(count > 9 ? 'gold' : 'plain');
</script>

<p class={tier}>{count * 2} {#if count >= 50}<b>Free</b>{/if}</p>
`,
  'total.test.js': `import { render } from 'svelte/server';
import { expect, test } from 'vitest';
import Total from './Total.svelte';

const html = (count) => render(Total, { props: { count } }).body;
${CHECKS}`,
};

describe('components', () => {
  needsJail();

  for (const [name, files] of Object.entries({ Vue: VUE, Svelte: SVELTE })) {
    (name === 'Vue' ? it : itInFull)(`${name}: the script and the template are audited`, async () => {
      const verdict = await new Project(undefined, files).audit();
      assertOutcomes(verdict, {
        '* → /': 'killed',
        '>= → <': 'killed',
        '>= → >': 'survived',
        "'plain' → ''": 'survived',
        "'gold' → ''": 'uncovered',
      });
      assert.deepEqual(
        verdict.run.suites.map(({ path }) => path),
        ['warm'],
      );
      assert.ok(!verdict.mutants.some(({ original }) => /77|\$props/.test(original)));
    });

    itInFull(`${name}: the cold path agrees`, () => check(undefined, {}, { files, cold: true }));
  }
});
