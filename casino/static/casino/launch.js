// Sends a launch link's form, once someone can see the page. A browser may load it unseen, in advance.

function sendIfSeen() {
  if (document.hidden) return;
  document.removeEventListener("visibilitychange", sendIfSeen);
  document.getElementById("launch").submit();
}

document.addEventListener("visibilitychange", sendIfSeen);
sendIfSeen();
