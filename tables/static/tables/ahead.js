// Fetches the next page's files while the visitor reads this one. Safari ignores <link rel="prefetch">.

const addresses = document.querySelector("[data-ahead]").dataset.ahead.split(" ");
// A failure does no harm, since the next page asks again.
const keep = (address) => fetch(address, { priority: "low" }).then((reply) => reply.blob()).catch(() => null);

if (!navigator.connection?.saveData) addresses.forEach(keep);
