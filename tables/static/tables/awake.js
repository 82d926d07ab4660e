// Keeps the screen on while the page is in sight. Browsers allow this only over HTTPS, or on the site's own machine.

let lock = null;

async function stayAwake() {
  if (document.hidden || (lock && !lock.released)) return;
  // A phone that is saving its battery refuses, and play goes on.
  lock = await navigator.wakeLock?.request("screen").catch(() => null);
}

// A hidden page loses its lock, and Safari may give one only after a tap.
for (const type of ["visibilitychange", "click"]) document.addEventListener(type, stayAwake);
stayAwake();
