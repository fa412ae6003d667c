import { createRally, type RallyRequest } from "../../rally/create_rally.ts";
import type { Invocation, Output } from "../command.ts";
import { advance, startOptions, subjectOf } from "../session/advance.ts";

/** `riffloop rally` */
export async function rally(invocation: Invocation): Promise<Output> {
  // The flags go in as text: the request is checked by the same schema as session.md.
  const request = {
    topic: await subjectOf(invocation, "topic"),
    rounds: invocation.value("rounds"),
    host: invocation.value("host"),
    backend: invocation.value("backend"),
    context: invocation.values("context"),
    repo: invocation.has("repo"),
    relay: invocation.value("relay"),
  } as RallyRequest;
  return await advance(invocation, await createRally(request, startOptions(invocation)));
}
