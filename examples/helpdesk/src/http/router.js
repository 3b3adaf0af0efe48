import { notFound } from "./errors.js";

/** A route is `[method, path, ...middleware, controller]`. `:id` in its path matches a number. */
export function createRouter(routes) {
  const compiled = routes.map(([method, path, ...handlers]) => ({
    method,
    pattern: new RegExp(`^${path.replace(":id", "(\\d+)")}$`),
    middleware: handlers.slice(0, -1),
    controller: handlers.at(-1),
  }));

  async function handle({ db, request }) {
    const [path, ...search] = request.url.split("?");
    const route = compiled.find(({ method, pattern }) => method === request.method && pattern.test(path));
    if (!route) throw notFound("Route");

    const [, id] = route.pattern.exec(path);
    const context = { db, request, query: new URLSearchParams(search.join("?")) };
    if (id !== undefined) context.id = Number(id);
    for (const step of route.middleware) await step(context);
    return route.controller(context);
  }

  return { handle };
}
