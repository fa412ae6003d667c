// The one way to reach GitHub: the person's own `gh`, with their sign-in.
import { RiffloopError } from "../../errors.ts";
import { jsonIn } from "../../files/json.ts";
import * as z from "../../files/zod.ts";
import { withinDeadline } from "../../process/deadline.ts";
import { isOnPath } from "../../process/find_program.ts";
import { type ProgramResult, runProgram } from "../../process/run_program.ts";
import { bothEnds } from "../../text/excerpt.ts";

/** A person's settings must not add colour or a question to what is read here. */
const PLAIN = { GH_FORCE_TTY: "", CLICOLOR_FORCE: "0", GH_PROMPT_DISABLED: "1", GH_DEBUG: "" };
const MOST_SECONDS = 300;
const SIGNED_OUT_EXIT = 4;

const repositorySchema = z.object({
  url: z.string(),
  nameWithOwner: z.string(),
  defaultBranchRef: z.object({ name: z.string() }).nullable(),
});

/** Where `gh` is run, with any more environment variables. */
interface GhOptions {
  dir: string;
  env?: Record<string, string>;
  signal?: AbortSignal;
}

/** Thrown for what GitHub does not have, or does not let this person see. */
class NotFound extends RiffloopError {}

/** A project's repository on GitHub, as `gh` finds it. Each `path` follows repos/OWNER/NAME/. */
export class GitHub {
  private constructor(
    private readonly options: GhOptions,
    readonly host: string,
    readonly owner: string,
    readonly name: string,
    readonly defaultBranch: string,
  ) {}

  /** It refuses if `gh` is missing or signed out, or knows no repository for the project. */
  static async open(options: GhOptions): Promise<GitHub> {
    const baseEnv = { ...Deno.env.toObject(), ...options.env };
    if (!isOnPath("gh", { baseEnv })) {
      throw failure(
        "gh is not on PATH. Install it from https://cli.github.com, and run: gh auth login",
      );
    }
    const named = baseEnv.GH_REPO ? ["--", baseEnv.GH_REPO] : [];
    const fields = Object.keys(repositorySchema.shape).join(",");
    const reply = await gh(["repo", "view", "--json", fields, ...named], options);
    const { url, nameWithOwner, defaultBranchRef } = parsed(reply, repositorySchema);
    const [owner, name] = nameWithOwner.split("/");
    return new GitHub(options, new URL(url).host, owner!, name!, defaultBranchRef?.name ?? "");
  }

  /** Who owns the repository that is, or once was, called `owner/name`. */
  async ownerOf(fullName: string): Promise<string> {
    if (fullName === `${this.owner}/${this.name}`) return this.owner;
    const schema = z.object({ owner: z.object({ login: z.string() }) });
    return parsed(await this.#api([`repos/${fullName}`]), schema).owner.login;
  }

  async get<T>(path: string, schema: z.ZodType<T>): Promise<T> {
    return parsed(await this.text(path), schema);
  }

  text(path: string): Promise<string> {
    // A recent gh needs this flag for a log that has colours in it, and an older one refuses the flag.
    const flag = "--allow-escape-sequences";
    return this.#api([this.#full(path)]).catch((error) =>
      error.message.includes(flag) ? this.#api([this.#full(path), flag]) : Promise.reject(error)
    );
  }

  /** The items of a list, to its last page. They are under `key`, if each page is an object. */
  async list<T>(
    path: string,
    { key = "", item }: { key?: string; item: z.ZodType<T> },
  ): Promise<T[]> {
    const paged = `${this.#full(path)}${path.includes("?") ? "&" : "?"}per_page=100`;
    const lines = await this.#api([paged, "--paginate", "--jq", `.${key}[]`]);
    return lines.split("\n").filter(Boolean).map((line) => parsed(line, item));
  }

  async send<T>(
    path: string,
    { method, body, reply }: { method: "POST" | "PATCH"; body: object; reply: z.ZodType<T> },
  ): Promise<T> {
    return parsed(await this.#api([this.#full(path), "--method", method], body), reply);
  }

  /** Asks GraphQL, which alone knows whether a comment is resolved. */
  async query<T>(
    query: string,
    { variables, data }: { variables: object; data: z.ZodType<T> },
  ): Promise<T> {
    return parsed(await this.#api(["graphql"], { query, variables }), z.object({ data })).data;
  }

  #full(path: string): string {
    return `repos/${this.owner}/${this.name}/${path}`;
  }

  #api(args: string[], body?: object): Promise<string> {
    const all = ["api", "--hostname", this.host, ...args, ...body ? ["--input", "-"] : []];
    return gh(all, { ...this.options, input: JSON.stringify(body) });
  }
}

/** What a request gives, or undefined if that is not found. */
export function ifFound<T>(request: Promise<T>): Promise<T | undefined> {
  return request.catch((error) => error instanceof NotFound ? undefined : Promise.reject(error));
}

async function gh(
  args: string[],
  { dir, env, signal, input }: GhOptions & { input?: string },
): Promise<string> {
  const result = await withinDeadline(
    (signal) => runProgram(["gh", ...args], { cwd: dir, env: { ...env, ...PLAIN }, input, signal }),
    { seconds: MOST_SECONDS, signal },
  );
  if (result.code !== 0) throw failureOf(result);
  return result.stdout;
}

function failureOf({ code, stdout, stderr }: ProgramResult): Error {
  // The cause of a "Validation Failed" is only in the reply.
  const reply = jsonIn(stdout, z.object({ errors: z.array(z.object({ message: z.string() })) }));
  const details = (reply?.errors ?? []).map((it) => it.message).filter((it) =>
    !stderr.includes(it)
  );
  const said = bothEnds([stderr.replace(/^gh: /gm, "").trim(), ...details].join("\n"), 1000);
  if (code === SIGNED_OUT_EXIT || /HTTP 401/.test(said)) {
    return failure("gh is signed out. Run: gh auth login");
  }
  if (/rate limit|HTTP 429/i.test(said)) {
    return failure(`its rate limit is reached. Give the same command later. It says:\n${said}`);
  }
  const { message } = failure(`gh says:\n${said}`);
  return /HTTP (403|404|410)/.test(said) ? new NotFound(message) : new RiffloopError(message);
}

function parsed<T>(text: string, schema: z.ZodType<T>): T {
  const value = jsonIn(text, schema);
  if (value === undefined) throw failure(`its reply is not as expected: ${bothEnds(text, 300)}`);
  return value;
}

function failure(cause: string): RiffloopError {
  return new RiffloopError(`Cannot use GitHub: ${cause}`);
}
