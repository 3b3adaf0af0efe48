import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname } from "node:path";

const types = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css" };
const views = new Map();

function countView(site) {
  views.set(site, (views.get(site) ?? 0) + 1);
  return 204;
}

createServer(async (request, response) => {
  const { pathname, searchParams } = new URL(request.url, "http://127.0.0.1");
  if (pathname === "/api/views") return response.writeHead(countView(searchParams.get("site"))).end();
  if (pathname === "/api/ratings") return response.writeHead(201).end();
  const path = pathname.replace(/\/$/, "/index.html");
  const body = /^\/(hosts|widget)\//.test(path) && (await readFile(`.${path}`).catch(() => undefined));
  if (!body) return response.writeHead(404).end();
  response.writeHead(200, { "content-type": `${types[extname(path)]}; charset=utf-8` }).end(body);
}).listen(process.env.PORT, "127.0.0.1");
