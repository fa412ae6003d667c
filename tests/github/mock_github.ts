// The part of GitHub's API that riffloop uses, on loopback. gh speaks plain HTTP to github.localhost,
// and is told that this server is its proxy, so no request can go anywhere else.
const API = "http://api.github.localhost";
const SITE = "http://github.localhost/team/app";
const TOKEN = "made-up";

/** It is lower than any that riffloop asks for, so that three items make two pages. */
const PAGE_SIZE = 2;

const PERMISSIONS = { owner: "admin", writer: "write", reader: "read" };

/** `tipOf` gives the commit that a branch of the remote is on, or "". */
export function mockGitHub(tipOf) {
  const hub = {
    issues: [],
    pulls: [],
    threads: [],
    reviews: [],
    /** By commit. */
    checks: {},
    statuses: {},
    /** Each request, as its method and path. */
    requests: [],
    /** Requests that match this meet the rate limit. */
    limited: undefined,
    issue(title, { body = null, author = "writer", labels = [], ...more } = {}) {
      const number = hub.issues.length + 1;
      const html_url = `${SITE}/issues/${number}`;
      hub.issues.push({
        number,
        html_url,
        title,
        body,
        labels,
        state: "open",
        user: { login: author },
        ...more,
      });
    },
    /** Each remark is an author, a text and any state. */
    thread(remarks, { isResolved = false, diffHunk } = {}) {
      const id = `T${hub.threads.length}`;
      hub.threads.push({ id, isResolved, path: "A.txt", line: 1, remarks, diffHunk });
    },
  };

  const withHead = async (pull) => ({
    ...pull,
    head: { sha: await tipOf(pull.head.split(":")[1]) },
  });
  const routes = {
    // The first has since been transferred.
    "GET repos/(former|me)/app": (_, login) => ({
      owner: { login: login === "me" ? login : "team" },
    }),
    "GET issues/(\\d+)": (_, number) => hub.issues[number - 1],
    "GET issues": ({ query, page }) =>
      page(hub.issues.filter((it) => it.state === query.state && it.labels.includes(query.labels))),
    "GET collaborators/(.+)/permission": (_, login) =>
      PERMISSIONS[login] && { permission: PERMISSIONS[login] },
    "GET branches/(.+)": async (_, name) => await tipOf(decodeURIComponent(name)) && { name },
    "GET pulls": async ({ query, page }) =>
      page(
        await Promise.all(
          hub.pulls.filter((it) => it.head === query.head && it.state === query.state).map(
            withHead,
          ),
        ),
      ),
    "POST pulls": async ({ body }) => {
      const isPushed = await tipOf(body.head.split(":")[1]) && await tipOf(body.base);
      if (!isPushed || body.body.length > 65_536) {
        return Response.json({
          message: "Validation Failed",
          errors: [{ message: "It is invalid" }],
        }, { status: 422 });
      }
      const number = 100 + hub.pulls.length;
      hub.pulls.push({ ...body, number, state: "open", html_url: `${SITE}/pull/${number}` });
      return await withHead(hub.pulls.at(-1));
    },
    "PATCH pulls/(\\d+)": ({ body }, number) =>
      withHead(Object.assign(hub.pulls[number - 100], body)),
    "GET pulls/\\d+/reviews": ({ page }) =>
      page(
        hub.reviews.map(([login, state, body], id) => ({
          html_url: `${SITE}#review-${id}`,
          state,
          body,
          user: { login },
        })),
      ),
    "GET commits/(\\w+)/check-runs": ({ page }, commit) =>
      page(
        (hub.checks[commit] ?? []).map((it) => ({
          html_url: `${SITE}/runs/${it.id}`,
          output: { title: null, summary: null, text: null },
          app: { slug: "github-actions" },
          ...it,
        })),
        "check_runs",
      ),
    "GET commits/(\\w+)/status": ({ page }, commit) => page(hub.statuses[commit] ?? [], "statuses"),
    "GET actions/jobs/(\\d+)/logs": (_, id) => {
      const log = Object.values(hub.checks).flat().find((it) => it.id === Number(id)).log;
      return log && new Response(log);
    },
  };

  function graphql({ query, variables }) {
    if (query.includes("defaultBranchRef")) {
      return {
        repository: { url: SITE, nameWithOwner: "team/app", defaultBranchRef: { name: "trunk" } },
      };
    }
    const nodesOf = (all, after = 0) => ({
      pageInfo: {
        hasNextPage: +after + PAGE_SIZE < all.length,
        endCursor: `${+after + PAGE_SIZE}`,
      },
      nodes: all.slice(+after, +after + PAGE_SIZE),
    });
    const remarksOf = ({ id, remarks, diffHunk }, after) =>
      nodesOf(
        remarks.map(([login, body, state = "SUBMITTED"], n) => ({
          url: `${SITE}#${id}-${n}`,
          state,
          body,
          diffHunk,
          author: { login },
        })),
        after,
      );
    if (variables.id) {
      return {
        node: {
          comments: remarksOf(hub.threads.find(({ id }) => id === variables.id), variables.after),
        },
      };
    }
    const threads = hub.threads.map((it) => ({ ...it, comments: remarksOf(it) }));
    return { repository: { pullRequest: { reviewThreads: nodesOf(threads, variables.after) } } };
  }

  async function answer(request) {
    const url = new URL(request.url);
    const line = `${request.method} ${url.pathname.replace(/^\/(repos\/team\/app\/)?/, "")}`;
    const refusal = (status, message) => Response.json({ message }, { status });
    hub.requests.push(line);
    if (url.origin !== API) return refusal(502, "This is only a mock");
    if (request.headers.get("authorization") !== `token ${TOKEN}`) {
      return refusal(401, "Bad credentials");
    }
    if (hub.limited?.test(line)) return refusal(403, "API rate limit exceeded for user ID 1.");
    const body = request.method === "GET" ? undefined : await request.json();
    if (line === "POST graphql") return Response.json({ data: graphql(body) });

    const query = Object.fromEntries(url.searchParams);
    const page = (all, key) => {
      const end = Number(query.page ?? 1) * PAGE_SIZE;
      const items = all.slice(end - PAGE_SIZE, end);
      url.searchParams.set("page", end / PAGE_SIZE + 1);
      const headers = end < all.length ? { link: `<${url}>; rel="next"` } : {};
      return Response.json(key ? { [key]: items } : items, { headers });
    };
    for (const [pattern, route] of Object.entries(routes)) {
      const found = new RegExp(`^${pattern}$`).exec(line);
      const reply = found && await route({ query, body, page }, ...found.slice(1));
      if (reply) return reply instanceof Response ? reply : Response.json(reply);
    }
    return refusal(404, "Not Found");
  }

  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, answer);
  const proxy = `http://127.0.0.1:${server.addr.port}`;
  return Object.assign(hub, {
    remote: `${SITE}.git`,
    env: {
      GH_HOST: "github.localhost",
      GH_TOKEN: TOKEN,
      HTTP_PROXY: proxy,
      HTTPS_PROXY: proxy,

      GH_TELEMETRY: "0",
    },
    close: () => server.shutdown(),
  });
}
