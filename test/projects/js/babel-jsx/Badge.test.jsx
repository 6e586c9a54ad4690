import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';
import { Badge } from './Badge';

test('shows many', () => {
  flushSync(() => createRoot(document.body).render(<Badge count={20} />));
  expect(document.body.textContent).toBe('many');
});
