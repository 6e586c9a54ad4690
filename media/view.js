// Shows the page that the extension draws, and reports clicks. What the user has opened or focused survives a redraw.
const editor = acquireVsCodeApi();
const main = document.querySelector('main');
const opened = new Map(editor.getState()?.opened);
let shown;

window.addEventListener('message', ({ data: { serial, html, progress } }) => {
  if (serial !== shown) {
    const focusable = () => [...main.querySelectorAll('button, summary')];
    const focused = focusable().indexOf(document.activeElement);
    main.innerHTML = html;
    for (const each of main.querySelectorAll('details')) each.open = opened.get(each.id) ?? each.open;
    focusable()[focused]?.focus();
    shown = serial;
  }
  document.getElementById('progress')?.replaceChildren(progress ?? '');
});

main.addEventListener('click', ({ target }) => {
  const [button, details] = [target.closest('button'), target.closest('summary')?.parentElement];
  if (button) editor.postMessage({ serial: shown, action: Number(button.dataset.action) });
  else if (details) editor.setState({ opened: [...opened.set(details.id, !details.open)] });
});

editor.postMessage({});
