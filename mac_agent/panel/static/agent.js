// Talking to the agent, and the state that it sends. mac_agent/panel/guard.py explains the ticket and the token.

export const state = { status: {}, missing: {}, model: {}, sources: [], selection: {}, needs: [], chat: [] };
export const GONE = "orbit-mac has quit. Run `orbit-mac panel` to start it again.";
const NO_ANSWER = "orbit-mac did not answer. Try again.";
let ended = false;

async function request(name, body, { signal, secret = sessionStorage.token } = {}) {
  // Once the agent has gone, anyone may listen on its port.
  if (ended) throw new Error(GONE);
  const response = await fetch(`/api/${name}`, {
    method: "POST",
    headers: { Authorization: `Bearer ${secret}`, "Content-Type": "application/json" },
    body: JSON.stringify(body ?? {}),
    signal,
  }).catch((error) => Promise.reject(signal?.aborted ? error : new Error(NO_ANSWER)));
  if (response.ok) return response;
  const said = await response.json().catch(() => ({ error: "That failed unexpectedly." }));
  throw new Error(said.error);
}

export const send = async (name, body) => (await request(name, body)).json();
export const picture = async (name, text) => URL.createObjectURL(await (await request(name, { text })).blob());

export async function stream(name, body, take, signal) {
  const reader = (await request(name, body, { signal })).body.getReader();
  const decoder = new TextDecoder();
  for (let rest = "", chunk; !(chunk = await reader.read()).done; ) {
    const lines = (rest + decoder.decode(chunk.value, { stream: true })).split("\n");
    rest = lines.pop();
    for (const line of lines) if (!signal?.aborted) take(JSON.parse(line));
  }
}

// Calls `changed` with each piece of news, and fails with the reason when there will be no more.
export async function follow(changed) {
  const ticket = location.hash.slice(1);
  history.replaceState(null, "", "/");
  try {
    if (ticket) sessionStorage.token = (await (await request("session", {}, { secret: ticket })).json()).token;
  } catch (error) {
    if (!sessionStorage.token) throw error;
  }
  for (let heard = true; heard; ) {
    heard = false;
    await stream("changes", {}, (news) => {
      heard = true;
      Object.assign(state, news);
      changed(news);
    }).catch((error) => {
      // A stream that worked may have been cut by sleep, so it gets one more try.
      if (heard) return;
      ended = true;
      throw error.message === NO_ANSWER ? new Error(GONE) : error;
    });
  }
  ended = true;
  throw new Error(GONE);
}
