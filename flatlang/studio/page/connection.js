// The line to the server: questions that have answers, and the world's stream of messages.

const REPLACED = 4000, RETRY_MILLISECONDS = 1000;

/** A refusal has its `status`, 0 if the server is away. */
export async function ask(question, fields = {}) {
  const response = await fetch(`ask/${question}`, { method: "POST", body: JSON.stringify(fields) }).catch(() => null);
  if (response?.ok) return response.json();
  const { title = "the studio cannot be reached", help } = await response?.json().catch(() => null) ?? {};
  throw Object.assign(new Error([title, help].filter(Boolean).join("; ")), { status: response?.status ?? 0 });
}

/** Besides the world's own messages, there are "connected", "lost" and "replaced". */
export class World {
  #socket;
  #listeners = new Map();

  on(kind, listener) {
    this.#listeners.set(kind, [...this.#listeners.get(kind) ?? [], listener]);
  }

  #tell(kind, ...details) {
    for (const listener of this.#listeners.get(kind) ?? []) listener(...details);
  }

  connect() {
    const socket = this.#socket = new WebSocket(new URL("world", location.href.replace("http", "ws")));
    let isAfresh = false;
    socket.binaryType = "arraybuffer";
    socket.onopen = () => this.#tell("connected");
    socket.onmessage = ({ data }) => {
      const bytes = new Uint8Array(data), end = bytes.indexOf(10);
      const message = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
      // Frames that were on their way to an earlier page build on others.
      isAfresh ||= message.kind === "afresh";
      if (isAfresh || message.kind !== "frame") this.#tell(message.kind, message, bytes.subarray(end + 1));
    };
    socket.onclose = ({ code }) => {
      this.#tell(code === REPLACED ? "replaced" : "lost");
      if (code !== REPLACED) setTimeout(() => this.connect(), RETRY_MILLISECONDS);
    };
  }

  do(action, fields = {}) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify({ do: action, ...fields }));
  }
}
