// A GitHub on loopback, with real git repositories on disk. Every exchange is checked against GitHub's description.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { faultsIn, shaped } from "./api-description.mjs";

const notFound = { status: 404, body: { message: "Not Found" } };
const git = (dir, ...args) => execFileSync("git", ["-C", dir, ...args], { encoding: "utf8", stdio: "pipe" });

/**
 * `repositories` maps `owner/name` to `{ source, issues, pulls, ...fields }`, where `source` is a repository to serve.
 * `intercept(request, answer)` may return another reply. With `overHttp`, git is served too, and a push needs `token`.
 */
export async function startGitHub({ dir, repositories, token, login = "farmer", overHttp, intercept, port = 0 }) {
  const mock = { requests: [], faults: [], opened: [], intercept, remote: (name) => join(dir, `${name}.git`) };
  const copy = (from, name) => {
    mkdirSync(dirname(mock.remote(name)), { recursive: true });
    if (!existsSync(mock.remote(name))) git(dir, "clone", "-q", "--bare", from, mock.remote(name));
  };
  for (const [name, { source }] of Object.entries(repositories)) if (source) copy(source, name);

  const repository = (name) => {
    const { source: _source, issues: _issues, pulls: _pulls, privateReports: _reports, ...fields } = repositories[name];
    const [owner, short] = name.split("/");
    return shaped("full-repository", {
      full_name: name,
      name: short,
      owner: { login: owner },
      clone_url: overHttp ? `${mock.url}/git/${name}.git` : mock.remote(name),
      default_branch: "main",
      stargazers_count: 90,
      pushed_at: new Date().toISOString(),
      ...fields,
    });
  };
  const issue = (name, { labels = ["bug"], timeline: _timeline, assignee, ...fields }, schema = "issue") =>
    shaped(schema, {
      state: "open",
      title: "It is wrong",
      body: "It gives the wrong result.",
      html_url: `https://example.test/${name}/issues/${fields.number}`,
      repository_url: `${mock.url}/repos/${name}`,
      labels: labels.map((label) => ({ name: label })),
      assignee: assignee ? { login: assignee } : null,
      ...fields,
    });
  const pull = (name, { head = "someone:topic", base = "main", ...fields }, schema) =>
    shaped(schema, {
      state: "open",
      html_url: `https://example.test/${name}/pull/${fields.number}`,
      head: { label: head, ref: head.split(":")[1] },
      base: { ref: base },
      ...fields,
    });
  const event = (name, { pull: linked, in: where = name, ...fields }) => {
    if (!linked) return shaped("state-change-issue-event", fields);
    const { merged_at = null, ...rest } = linked;
    const source = { type: "issue", issue: issue(where, { ...rest, pull_request: { merged_at } }) };
    return shaped("timeline-cross-referenced-event", { event: "cross-referenced", source });
  };
  const paged = (items, { page = 1, per_page = 30 }, wrap = (body) => body, shape = (item) => item) => ({
    body: wrap(items.slice((page - 1) * per_page, page * per_page).map(shape)),
    headers: page * per_page < items.length ? { link: `<${mock.url}/next>; rel="next"` } : {},
  });

  function contents({ name, rest = "" }) {
    const object = `main:${rest}`;
    const type = spawnSync("git", ["-C", mock.remote(name), "cat-file", "-t", object], {
      encoding: "utf8",
    }).stdout.trim();
    if (type === "blob") {
      const content = Buffer.from(git(mock.remote(name), "cat-file", "blob", object)).toString("base64");
      return { body: shaped("content-file", { encoding: "base64", content, path: rest }) };
    }
    if (type !== "tree") return notFound;
    const entries = [...git(mock.remote(name), "ls-tree", object).matchAll(/ (\w+) \w+\t(.*)/g)];
    const entry = ([, kind, file]) =>
      shaped("content-directory/items", { name: file, type: kind === "tree" ? "dir" : "file" });
    return { body: entries.map(entry) };
  }

  function openPull({ name, body }) {
    const refuse = (message) => ({ status: 422, body: { message, documentation_url: "https://example.test/" } });
    const [owner, branch] = body.head.split(":");
    const fork = `${owner}/${name.split("/")[1]}`;
    if (!repositories[fork] || !git(mock.remote(fork), "branch", "--list", branch)) return refuse("Invalid head");
    repositories[name].pulls ??= [];
    const { pulls } = repositories[name];
    if (pulls.some(({ head, state }) => head === body.head && state !== "closed"))
      return refuse("A pull request already exists");
    const made = { ...body, number: 1000 + pulls.length };
    pulls.push(made);
    mock.opened.push({ ...made, repository: name, fork, branch });
    return { status: 201, body: pull(name, made, "pull-request") };
  }

  const issueIn = ({ name, rest }) => repositories[name].issues?.find(({ number }) => number === Number(rest));
  const routes = {
    "GET /search/issues": ({ query }) => {
      if (query.page * query.per_page > 1000)
        return {
          status: 422,
          body: { message: "Only the first 1000 search results are available", documentation_url: "" },
        };
      const words = query.q.split(" ").filter((word) => !word.includes(":"));
      const found = Object.entries(repositories)
        .flatMap(([name, { issues = [] }]) => issues.map((fields) => [name, fields]))
        .filter(([, { title = "" }]) => words.every((word) => title.includes(word)));
      const wrap = (items) => ({ total_count: found.length, incomplete_results: false, search_type: "lexical", items });
      return paged(found, query, wrap, ([name, fields]) => issue(name, fields, "issue-search-result-item"));
    },
    "GET /repos/{owner}/{repo}": ({ name }) => ({ body: repository(name) }),
    "GET /repos/{owner}/{repo}/contents/{path}": contents,
    "GET /repos/{owner}/{repo}/issues": ({ name, query }) =>
      paged(
        (repositories[name].issues ?? []).map((fields) => issue(name, fields)),
        query,
      ),
    "GET /repos/{owner}/{repo}/issues/{issue_number}": (request) =>
      issueIn(request) ? { body: issue(request.name, issueIn(request)) } : notFound,
    "GET /repos/{owner}/{repo}/issues/{issue_number}/timeline": (request) =>
      paged(
        (issueIn(request).timeline ?? []).map((fields) => event(request.name, fields)),
        request.query,
      ),
    "GET /repos/{owner}/{repo}/private-vulnerability-reporting": ({ name }) => ({
      body: { enabled: repositories[name].privateReports ?? false },
    }),
    "GET /repos/{owner}/{repo}/pulls": ({ name, query }) => {
      const pulls = (repositories[name].pulls ?? []).filter(
        ({ state = "open", head }) => ["all", state].includes(query.state) && (query.head ?? head) === head,
      );
      return paged(
        pulls.map((fields) => pull(name, fields, "pull-request-simple")),
        query,
      );
    },
    "POST /repos/{owner}/{repo}/forks": ({ name }) => {
      const fork = `${login}/${name.split("/")[1]}`;
      repositories[fork] ??= { fork: true };
      copy(mock.remote(name), fork);
      return { status: 202, body: repository(fork) };
    },
    "POST /repos/{owner}/{repo}/pulls": openPull,
  };

  function match(method, path) {
    for (const [key, handler] of Object.entries(routes)) {
      const pattern = key
        .replace("{owner}/{repo}", "([^/]+/[^/]+)")
        .replace("/{path}", "(?:/(.*))?")
        .replace(/\{\w+\}/, "(\\d+)");
      const found = new RegExp(`^${pattern}$`).exec(`${method} ${path}`);
      if (found) return { route: key.split(" ")[1], name: found[1], rest: found[2], handler };
    }
    return { handler: () => notFound };
  }

  function serveGit(incoming, url, input, response) {
    const expected = `Basic ${Buffer.from(`x-access-token:${token}`).toString("base64")}`;
    if (url.href.includes("git-receive-pack") && incoming.headers.authorization !== expected)
      return response.writeHead(401, { "www-authenticate": 'Basic realm="GitHub"' }).end();
    const env = {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: dir,
      GIT_HTTP_EXPORT_ALL: "1",
      REMOTE_USER: login,
      REQUEST_METHOD: incoming.method,
      PATH_INFO: url.pathname.slice("/git".length),
      QUERY_STRING: url.search.slice(1),
      CONTENT_TYPE: incoming.headers["content-type"] ?? "",
    };
    const output = spawnSync("git", ["http-backend"], { env, input }).stdout;
    const end = output.indexOf("\r\n\r\n");
    const headers = output
      .subarray(0, end)
      .toString()
      .split("\r\n")
      .map((line) => line.split(": "));
    response.writeHead(200, Object.fromEntries(headers)).end(output.subarray(end + 4));
  }

  const server = createServer(async (incoming, response) => {
    const url = new URL(incoming.url, mock.url);
    const input = await buffer(incoming);
    if (url.pathname.startsWith("/git/")) return serveGit(incoming, url, input, response);
    const { method } = incoming;
    const { handler, ...matched } = match(method, decodeURIComponent(url.pathname));
    const query = Object.fromEntries(url.searchParams);
    const request = {
      method,
      path: url.pathname,
      query,
      body: input.length ? JSON.parse(input) : undefined,
      ...matched,
    };
    mock.requests.push(request);
    const answer = () => {
      if (method !== "GET" && incoming.headers.authorization !== `token ${token}`)
        return { status: 401, body: { message: "Requires authentication" } };
      return request.name && !repositories[request.name] ? notFound : handler(request);
    };
    const reply = { status: 200, ...((await mock.intercept?.(request, answer)) ?? answer()) };
    mock.faults.push(...faultsIn(request, reply).map((fault) => `${method} ${url.pathname}: ${fault}`));
    response.writeHead(reply.status, { "content-type": "application/json", ...reply.headers });
    response.end(JSON.stringify(reply.body));
  });
  await new Promise((resolve) => server.listen(port, "127.0.0.1", resolve));
  return Object.assign(mock, {
    url: `http://127.0.0.1:${server.address().port}`,
    writes: () => mock.requests.filter(({ method }) => method !== "GET").map(({ method, path }) => `${method} ${path}`),
    close: () => new Promise((resolve) => server.close(resolve).closeAllConnections()),
  });
}
