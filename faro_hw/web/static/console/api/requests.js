// Requests to the table.

const TIMEOUT_MS = 20000;

// `status` is 0 if no answer came, in which case the table may or may not have acted.
export class Refusal extends Error {
  constructor(status, { error, ...details }) {
    super(error);
    Object.assign(this, { status, details });
  }
}

export const address = (path, query) =>
  `/console/api/${path}${query ? `?${new URLSearchParams(query)}` : ""}`;

export const get = (path, query) => request(address(path, query), {});

export function post(path, body = {}, timeoutMs = TIMEOUT_MS) {
  const headers = { "Content-Type": "application/json" };
  return request(address(path), { method: "POST", headers, body: JSON.stringify(body) }, timeoutMs);
}

// Fetched first, so that a refusal can be shown and is not saved as the file.
export async function download(path, query, name) {
  const href = URL.createObjectURL(await content(address(path, query), {}));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), TIMEOUT_MS);
}

const request = async (...asked) => JSON.parse(await (await content(...asked)).text());

async function content(url, options, timeoutMs = TIMEOUT_MS) {
  let response;
  let body;
  try {
    response = await fetch(url, { ...options, signal: AbortSignal.timeout(timeoutMs) });
    body = await response.blob();
  } catch {
    throw new Refusal(0, {
      error: "The table does not answer. Check the network and the service.",
    });
  }
  if (response.ok) return body;
  const text = await body.text();
  const isJson = response.headers.get("Content-Type") === "application/json";
  throw new Refusal(response.status, isJson ? JSON.parse(text) : { error: text });
}
