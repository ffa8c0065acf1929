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

async function request(url, options, timeoutMs = TIMEOUT_MS) {
  let response;
  let text;
  try {
    response = await fetch(url, { ...options, signal: AbortSignal.timeout(timeoutMs) });
    text = await response.text();
  } catch {
    throw new Refusal(0, {
      error: "The table does not answer. Check the network and the service.",
    });
  }
  if (response.ok) return JSON.parse(text);
  const isJson = response.headers.get("Content-Type") === "application/json";
  throw new Refusal(response.status, isJson ? JSON.parse(text) : { error: text });
}
