import settings from 'settings';

settings.unit = 'kg';

function register() {
  globalThis.separator = ' ';
}

export function label(weight) {
  if (weight > 0) register();
  return [weight, settings.unit].join(globalThis.separator);
}
