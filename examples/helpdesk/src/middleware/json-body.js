import { badRequest, tooLarge } from "../http/errors.js";
import { object } from "../http/validate.js";

const MAX_BYTES = 100_000;

export async function jsonBody(context) {
  const chunks = [];
  let size = 0;
  // An oversized body is drained rather than cut off, so that the client gets the reply.
  for await (const chunk of context.request) {
    size += chunk.length;
    if (size <= MAX_BYTES) chunks.push(chunk);
  }
  if (size > MAX_BYTES) throw tooLarge();
  context.body = object(parse(Buffer.concat(chunks).toString()), "The body");
}

function parse(json) {
  try {
    return JSON.parse(json);
  } catch {
    throw badRequest("The body is not valid JSON");
  }
}
