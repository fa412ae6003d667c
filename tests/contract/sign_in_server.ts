import { connect, createServer } from "node:net";
import { once } from "node:events";
import { run } from "../support/run.ts";
import { scratch } from "../support/scratch.ts";

/**
 * A proxy on loopback that answers for Claude's sign-in service itself, under a certificate made for the
 * occasion. It gives `tokens` to any request for new ones, and passes nothing on.
 */
export async function signInServer(tokens) {
  const folder = scratch();
  const [cert, key] = [folder.path("cert.pem"), folder.path("key.pem")];
  const names = "subjectAltName=DNS:platform.claude.com";
  const flags = ["-x509", "-newkey", "rsa:2048", "-nodes", "-days", "1", "-subj", "/CN=mock"];
  const extensions = ["-addext", names, "-addext", "basicConstraints=CA:FALSE"];
  await run(["openssl", "req", ...flags, ...extensions, "-out", cert, "-keyout", key]);
  await run(["chmod", "-R", "a+rX", folder.dir]);

  const asked = [];
  const tls = { cert: folder.read("cert.pem"), key: folder.read("key.pem") };
  const service = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {}, ...tls },
    async (request) => {
      if (!request.url.endsWith("/oauth/token")) return new Response(null, { status: 404 });
      asked.push(await request.json());
      return Response.json(tokens);
    },
  );
  const proxy = createServer((client) =>
    client.on("error", () => {}).once("data", (head) => {
      if (!String(head).startsWith("CONNECT platform.claude.com:")) {
        return client.end("HTTP/1.1 403 No\r\n\r\n");
      }
      client.write("HTTP/1.1 200 OK\r\n\r\n");
      client.pipe(connect(service.addr.port, "127.0.0.1").on("error", () => {})).pipe(client);
    })
  );
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  return {
    asked,
    env: { HTTPS_PROXY: `http://127.0.0.1:${proxy.address().port}`, NODE_EXTRA_CA_CERTS: cert },
    async [Symbol.asyncDispose]() {
      proxy.close();
      await service.shutdown();
      folder[Symbol.dispose]();
    },
  };
}
