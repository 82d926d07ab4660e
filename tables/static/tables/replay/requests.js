// Separates two failures of a request: the viewer may no longer see the round, or the site cannot be reached.

export class Denied extends Error {}

export async function answered(request) {
  const response = await request;
  if ([401, 403, 404].includes(response.status)) throw new Denied();
  if (!response.ok) throw new Error(`${response.url} answered ${response.status}`);
  return response;
}
