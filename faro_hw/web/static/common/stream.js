// Follows a stream made by faro_hw.web.streams, and reconnects for as long as the page is open.

// The server sends something every 1.5 s. A pulled cable raises no error: it only goes quiet.
const SILENCE_MS = 5000;
const RETRY_MS = 1000;

// Calls show(values, live) on every change. `values` is a Map of the newest value under each key.
// While `live` is false they are the last that were received. Returns a function that stops.
export function follow(url, show) {
  let values = new Map();
  let source;
  let timer;

  function after(delayMs, action) {
    clearTimeout(timer);
    timer = setTimeout(action, delayMs);
  }

  function disconnect() {
    clearTimeout(timer);
    source?.close();
  }

  function onLost() {
    disconnect();
    if (!document.hidden) after(RETRY_MS, connect);
    show(values, false);
  }

  function connect() {
    disconnect();
    let first = true;
    source = new EventSource(url);
    source.onerror = onLost;
    source.onmessage = (message) => {
      after(SILENCE_MS, onLost);
      const changes = Object.entries(JSON.parse(message.data));
      if (!first && changes.length === 0) return;
      if (first) values = new Map();
      first = false;
      for (const [key, value] of changes) {
        if (value === null) values.delete(key);
        else values.set(key, value);
      }
      show(values, true);
    };
    after(SILENCE_MS, onLost);
  }

  // A sleeping phone stops its timers, and would wake showing old cards as live. Hidden tabs
  // would also use up the six connections that a browser allows to one server.
  const followVisibility = () => (document.hidden ? onLost() : connect());
  document.addEventListener("visibilitychange", followVisibility);
  connect();
  return () => {
    document.removeEventListener("visibilitychange", followVisibility);
    disconnect();
  };
}
