// Nobody scrolls a television, so a list that is too long for its place turns its own pages.

const PAGE_MS = 7000;

/** The list's styles must hide its overflow, and make it a whole number of rows high. */
export function turnPages(list) {
  setInterval(() => {
    const atEnd = list.scrollTop + list.clientHeight >= list.scrollHeight - 2;
    list.scrollTo({ top: atEnd ? 0 : list.scrollTop + list.clientHeight });
  }, PAGE_MS);
}
