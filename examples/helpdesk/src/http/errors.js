export class HttpError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const badRequest = (message) => new HttpError(400, message);
export const unauthorized = () => new HttpError(401, "A valid token is required");
export const forbidden = () => new HttpError(403, "You may not do that");
export const notFound = (what) => new HttpError(404, `${what} not found`);
export const tooLarge = () => new HttpError(413, "The body is too large");
