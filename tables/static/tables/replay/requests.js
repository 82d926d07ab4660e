// Tells a round that the viewer may no longer see from a site that cannot be reached.

export class Denied extends Error {}

/** The response to a request, if it succeeded. */
export async function answered(request) {
  const response = await request;
  if ([401, 403, 404].includes(response.status)) throw new Denied();
  if (!response.ok) throw new Error(`${response.url} answered ${response.status}`);
  return response;
}
