import { createRally, type RallyRequest } from "../../rally/create_rally.ts";
import { advance, startOptions } from "../session/advance.ts";
import type { Invocation, Output } from "../command.ts";
import { subjectOf } from "../session/subject.ts";

/** `riffloop rally` */
export async function rally(call: Invocation): Promise<Output> {
  // The flags go in as text: the request is checked by the same schema as session.md.
  const request = {
    topic: await subjectOf(call, "topic"),
    rounds: call.value("rounds"),
    host: call.value("host"),
    backend: call.value("backend"),
    context: call.values("context"),
    repo: call.has("repo"),
    relay: call.value("relay"),
  } as RallyRequest;
  return await advance(call, await createRally(request, startOptions(call)));
}
