// What a pull request still asks for: its unresolved review comments, and its failed checks.
import * as z from "../../files/zod.ts";
import type { NewComment } from "../../loop/run/requests.ts";
import { bothEnds, excerpt } from "../../text/excerpt.ts";
import { counted, oneLine } from "../../text/phrases.ts";
import { printable } from "../../text/printable.ts";
import { type GitHub, ifFound } from "./github.ts";
import type { OpenPullRequest } from "./pull_request.ts";
import { authorSchema, bodySchema, type Confirm, Trust } from "./trust.ts";

const LONGEST_COMMENT = 8000;
const QUOTED_LINES = 4;

const PAGE = "pageInfo { hasNextPage endCursor }";
const REMARKS = `${PAGE} nodes { url state body diffHunk author { login } }`;
const THREADS =
  `query ReviewThreads($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviewThreads(first: 100, after: $after) {
      ${PAGE} nodes { id isResolved path line comments(first: 100) { ${REMARKS} } }
} } } }`;
const MORE_REMARKS = `query ThreadComments($id: ID!, $after: String) {
  node(id: $id) { ... on PullRequestReviewThread { comments(first: 100, after: $after) { ${REMARKS} } } }
}`;

interface Page<T> {
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
  nodes: T[];
}

const remarkSchema = z.object({
  url: z.string(),
  state: z.string().optional(),
  body: bodySchema,
  /** It ends at the line that the remark is on. */
  diffHunk: z.string().optional(),
  author: authorSchema,
});

const threadSchema = z.object({
  id: z.string(),
  isResolved: z.boolean(),
  path: z.string(),
  line: z.int().nullable(),
  comments: pageOf(remarkSchema),
});

const reviewSchema = z.object({
  html_url: z.string(),
  state: z.string(),
  body: bodySchema,
  user: authorSchema,
});

/** Some remarks that belong together, and where they are. */
interface Thread {
  place: string;
  remarks: z.output<typeof remarkSchema>[];
}

interface FeedbackQuery {
  pull: OpenPullRequest;
  /** The keys of the comments that the run has been given already. */
  known: Set<string>;
  confirm?: Confirm;
}

/** The comments that are new to a run, and notes on what was left out. */
export async function feedbackOn(
  github: GitHub,
  { pull, known, confirm }: FeedbackQuery,
): Promise<{ comments: NewComment[]; notes: string[] }> {
  const trust = new Trust(github, confirm);
  const comments: NewComment[] = [];
  for (const thread of [...await reviewsOn(github, pull), ...await threadsOn(github, pull)]) {
    comments.push(...await commentOf(thread, { trust, known }));
  }
  const { failed, pending } = await failedChecksOn(github, { pull, known });
  const notes = pending > 0
    ? [`Still running, and so not read: ${counted(pending, "check")}.`]
    : [];
  return { comments: [...comments, ...failed], notes: [...trust.notes, ...notes] };
}

/** A thread counts as new if a remark has been added to it. Its key is its last. */
async function commentOf(
  { place, remarks }: Thread,
  { trust, known }: { trust: Trust; known: Set<string> },
): Promise<NewComment[]> {
  if (known.has(remarks.at(-1)?.url ?? "")) return [];
  const taken: Thread["remarks"] = [];
  for (const remark of remarks) {
    const writing = { author: remark.author, what: `a comment ${place}`, text: remark.body };
    if (await trust.takes(writing)) taken.push(remark);
  }
  const [first, key] = [taken[0], taken.at(-1)?.url];
  if (!first || !key || known.has(key)) return [];
  const replies = taken.slice(1).map(({ author, body }) => `${author} replied: ${body}`);
  const code = first.diffHunk
    ? [`The code:\n${printable(first.diffHunk).split("\n").slice(-QUOTED_LINES).join("\n")}`]
    : [];
  const text = bothEnds([first.body, ...replies, ...code].join("\n\n"), LONGEST_COMMENT);
  return [{ key, about: `from ${first.author} ${place}`, text, url: first.url }];
}

async function threadsOn(github: GitHub, { number }: OpenPullRequest): Promise<Thread[]> {
  const { owner, name } = github;
  const pullRequest = z.object({ reviewThreads: pageOf(threadSchema) });
  const data = z.object({ repository: z.object({ pullRequest }) });
  const all = await everyNode(async (after) =>
    (await github.query(THREADS, { variables: { owner, name, number, after }, data }))
      .repository.pullRequest.reviewThreads
  );
  const threads: Thread[] = [];
  for (const { id, path, line, comments } of all.filter((it) => !it.isResolved)) {
    const data = z.object({ node: z.object({ comments: pageOf(remarkSchema) }) });
    const remarks = await everyNode(async (after) =>
      after
        ? (await github.query(MORE_REMARKS, { variables: { id, after }, data })).node.comments
        : comments
    );
    const place = `on ${oneLine(printable(path))}${line ? `:${line}` : ""}`;
    // The person is shown their own drafts too.
    threads.push({ place, remarks: remarks.filter(({ state }) => state !== "PENDING") });
  }
  return threads;
}

/** The words of a review as a whole stand until its author approves, or it is dismissed. */
async function reviewsOn(github: GitHub, { number }: OpenPullRequest): Promise<Thread[]> {
  const all = await github.list(`pulls/${number}/reviews`, { item: reviewSchema });
  const isApprovedAfter = (index: number): boolean =>
    all.slice(index).some(({ user, state }) => user === all[index]!.user && state === "APPROVED");
  return all.filter(({ state, body }, index) =>
    body && /^(CHANGES_REQUESTED|COMMENTED)$/.test(state) && !isApprovedAfter(index)
  ).map(({ html_url: url, body, user: author }) => (
    { place: "in a review", remarks: [{ url, body, author }] }
  ));
}

/** What a check run or a commit status says. `log` is the path of its log, if it has one. */
interface CommitCheck {
  key: string;
  name: string;
  state: string;
  url: string | null;
  said: string[];
  log?: string;
}

const checkRunSchema = z.object({
  id: z.int(),
  name: z.string(),
  conclusion: z.string().nullable(),
  html_url: z.string().nullable(),
  output: z.object({ title: bodySchema, summary: bodySchema, text: bodySchema }),
  app: z.object({ slug: z.string() }).nullish(),
}).transform(({ id, name, conclusion, html_url: url, output, app }): CommitCheck => {
  const log = app?.slug === "github-actions" ? `actions/jobs/${id}/logs` : undefined;
  return {
    key: `check ${id}`,
    name,
    state: conclusion ?? "pending",
    url,
    said: Object.values(output),
    log,
  };
});

const statusSchema = z.object({
  id: z.int(),
  context: z.string(),
  state: z.string(),
  description: bodySchema,
  target_url: z.string().nullable(),
}).transform(({ id, context: name, state, description, target_url: url }): CommitCheck => (
  { key: `status ${id}`, name, state, url, said: [description] }
));

/**
 * The checks that have failed on a pull request's last commit and are not `known`, and how many are
 * still running. Only those with write access can report on a commit, so their words are trusted.
 */
async function failedChecksOn(
  github: GitHub,
  { pull, known }: FeedbackQuery,
): Promise<{ failed: NewComment[]; pending: number }> {
  const commit = `commits/${pull.head.sha}`;
  const all = [
    ...await github.list(`${commit}/check-runs`, { key: "check_runs", item: checkRunSchema }),
    ...await github.list(`${commit}/status`, { key: "statuses", item: statusSchema }),
  ];
  const failed: NewComment[] = [];
  for (const { key, name, state, url: own, said, log = "" } of all) {
    if (!/^(failure|error|timed_out)$/.test(state) || known.has(key)) continue;
    const printed = log && printable(await ifFound(github.text(log)) ?? "").replace(/^\S+Z /gm, "");
    const text = [bothEnds(said.filter(Boolean).join("\n"), 2000), excerpt(printed, 6000)];
    const url = own || pull.html_url;
    const about = `the failed check ${oneLine(printable(name))}`;
    failed.push({
      key,
      about,
      text: text.join("\n\n").trim() || `It gave no reason. See ${url}`,
      url,
    });
  }
  return { failed, pending: all.filter(({ state }) => state === "pending").length };
}

function pageOf<T>(node: z.ZodType<T>): z.ZodType<Page<T>> {
  const pageInfo = z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() });
  return z.object({ pageInfo, nodes: z.array(node) });
}

async function everyNode<T>(pageAfter: (cursor: string | null) => Promise<Page<T>>): Promise<T[]> {
  const pages = [await pageAfter(null)];
  while (pages.at(-1)!.pageInfo.hasNextPage) {
    pages.push(await pageAfter(pages.at(-1)!.pageInfo.endCursor));
  }
  return pages.flatMap(({ nodes }) => nodes);
}
