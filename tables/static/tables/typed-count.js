// Lets a number field take a count as people write it.

/** The browser would drop a true minus sign or a decimal comma, and so read −2 as 2 and 1,5 as 15. */
export function acceptAsWritten(field) {
  field.addEventListener("beforeinput", (event) => {
    const plain = event.data?.replace(/[−–—]/g, "-").replaceAll(",", ".");
    if (!plain || plain === event.data) return;
    event.preventDefault();
    // A number field has no other way to insert text at the caret.
    document.execCommand("insertText", false, plain);
  });
}
