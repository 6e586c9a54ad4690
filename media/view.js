// Shows the page that the extension draws, and reports clicks. The page is changed in place, so a click, the focus and the scroll survive.
const editor = acquireVsCodeApi();
const main = document.querySelector('main');
const opened = new Map(editor.getState()?.opened);
let shownAlert;

window.addEventListener('message', ({ data: { html } }) => {
  const next = document.createElement('main');
  next.innerHTML = html;
  for (const each of next.querySelectorAll('details')) each.open = opened.get(each.id) ?? each.open;
  morphdom(main, next, { childrenOnly: true });

  const alert = main.querySelector('[role="alert"]');
  if (alert && alert.textContent !== shownAlert) alert.scrollIntoView();
  shownAlert = alert?.textContent;
});

main.addEventListener('click', ({ target, detail: clicks }) => {
  const button = target.closest('button');
  const details = target.closest('summary')?.parentElement;
  // The second half of a double click may land on a button that has only just moved there.
  if (button && clicks < 2) editor.postMessage({ action: button.dataset.action });
  else if (details) editor.setState({ opened: [...opened.set(details.id, !details.open)] });
});

editor.postMessage({});
