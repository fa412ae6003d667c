import { setTimeout as sleep } from "node:timers/promises";
import { PROTOCOLS } from "./protocols.ts";

const SSE = { headers: { "content-type": "text/event-stream" } };

/**
 * A loopback server that speaks for every provider. `play` gets each request and its number,
 * and returns a move from protocols.ts, which may have `cut` or `seconds` set, or else { status, message, headers }
 * or { hang: true } or { drop: true }.
 */
export function mockProvider(play) {
  const requests = [];
  const closing = Promise.withResolvers();
  const answer = async (request) => {
    const path = new URL(request.url).pathname;
    const protocol = PROTOCOLS.find((protocol) => protocol.path.test(path));
    if (!protocol || request.method !== "POST") return new Response(null, { status: 404 });
    const raw = await request.text();
    const body = JSON.parse(raw);
    const seen = { raw, body, headers: request.headers, model: protocol.model(body, path) };
    const move = play(seen, requests.push(seen)) ?? { status: 400, message: "no move is left" };
    if (move.seconds) await sleep(move.seconds * 1000);
    if (move.hang) return closing.promise.then(() => new Response(null, { status: 500 }));
    if (move.drop) {
      return new Response(new ReadableStream({ pull: (it) => it.error("dropped") }), SSE);
    }
    if (move.status) {
      const { status, headers, message = "the mock refuses" } = move;
      return Response.json(protocol.error(status, message), { status, headers });
    }
    const events = protocol.events(move, body);
    const stream = (move.cut ? protocol.cut(events) : events).map(serverSentEvent).join("");
    return new Response(stream, SSE);
  };
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, answer);
  return {
    url: `http://127.0.0.1:${server.addr.port}`,
    requests,
    close() {
      closing.resolve();
      return server.shutdown();
    },
  };
}

function serverSentEvent(event) {
  const data = typeof event === "string" ? event : JSON.stringify(event);
  return `${event.type ? `event: ${event.type}\n` : ""}data: ${data}\n\n`;
}
