/** A reply without its opening `<think>` block, in which a reasoning model may draft a whole answer. */
export function afterThinking(reply: string): string {
  const end = reply.startsWith("<think>") ? reply.indexOf("</think>") : -1;
  return end === -1 ? reply : reply.slice(end + "</think>".length).trim();
}
