import { HttpError } from "./errors.js";

export const ok = (body) => ({ status: 200, body });
export const created = (body) => ({ status: 201, body });

export function sendJson(response, status, body) {
  const text = JSON.stringify(body);
  response.writeHead(status, { "content-type": "application/json; charset=utf-8" });
  response.end(text);
}

export function sendError(response, error) {
  if (error instanceof HttpError) {
    sendJson(response, error.status, { error: error.message });
    return;
  }
  console.error(error);
  sendJson(response, 500, { error: "Internal error" });
}
