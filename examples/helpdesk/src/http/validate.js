import { badRequest } from "./errors.js";

export function object(value, name) {
  if (typeof value !== "object" || value === null || Array.isArray(value)) {
    throw badRequest(`${name} must be an object`);
  }
  return value;
}

export function text(value, name, maxLength) {
  const trimmed = typeof value === "string" ? value.trim() : "";
  if (trimmed === "" || trimmed.length > maxLength) {
    throw badRequest(`${name} must be text of 1 to ${maxLength} characters`);
  }
  return trimmed;
}

export function positiveInteger(value, name) {
  if (!Number.isSafeInteger(value) || value < 1) throw badRequest(`${name} must be a positive whole number`);
  return value;
}

export function oneOf(value, name, choices) {
  if (!choices.includes(value)) throw badRequest(`${name} must be one of ${choices.join(", ")}`);
  return value;
}

export function list(value, name, maxLength) {
  if (!Array.isArray(value) || value.length === 0 || value.length > maxLength) {
    throw badRequest(`${name} must be a list of 1 to ${maxLength} items`);
  }
  return value;
}
