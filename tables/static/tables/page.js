// The data that the server put in the page, and small helpers for the DOM and for requests.

export const data = JSON.parse(document.getElementById("page-data").textContent);
export const byId = (id) => document.getElementById(id);

/** Strings among `children` become text, never markup. */
export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}

export const spoken = (text) => element("span", "visually-hidden", text);

export function post(url, body) {
  // The token is read each time, because signing in or up in another tab replaces it.
  const token = document.cookie.match(`(?:^|; )${data.csrfCookie}=(\\w+)`)?.[1];
  return fetch(url, { method: "POST", headers: { "X-CSRFToken": token }, body: body && JSON.stringify(body) });
}

export async function getJson(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return response.json();
}

/** Copies text, and says so on the button that asked. */
export function copy(text, button) {
  // Browsers offer navigator.clipboard only over HTTPS, and a site on a home network often has none.
  const carrier = document.body.appendChild(spoken(text));
  getSelection().selectAllChildren(carrier);
  const copied = document.execCommand("copy");
  carrier.remove();
  if (!copied) return;
  const note = element("span", "copied", data.phrases.copied);
  note.role = "status";
  button.append(note);
  setTimeout(() => note.remove(), 1400);
}
