// A job's progress bar. It hears of the job from the server, passes that on to the slider, and runs the page again
// when there is something new to draw.
const RETRY_MS = 2000;

export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".lab-progress");
  root.again = () => root.isConnected && setTriggerValue("again", true);
  if (root.address !== data.address) {
    root.address = data.address;
    root.leave?.();
    draw(root, data);
    listen(root, { ...data });
  }
  return () => root.isConnected || root.leave();
}

function listen(root, known) {
  const socket = new WebSocket(location.origin.replace("http", "ws") + known.address);
  let retry;
  socket.onmessage = (message) => {
    if (!root.isConnected) return root.leave();
    draw(root, Object.assign(known, JSON.parse(message.data)));
    document.dispatchEvent(new CustomEvent("lab-news", { detail: known }));
    if (known.again) root.again();
  };
  socket.onclose = () => {
    retry = setTimeout(() => root.isConnected && (root.again(), listen(root, known)), RETRY_MS);
  };
  root.leave = () => {
    clearTimeout(retry);
    socket.onclose = socket.onmessage = null;
    if (socket.readyState === WebSocket.CONNECTING) socket.onopen = () => socket.close();
    else socket.close();
  };
}

// Never the browser's endless animation: without a graphics card it takes most of a core from the model.
function draw(root, { stage, details, fraction }) {
  const [title, aside, bar] = root.children;
  title.textContent = `${stage}…`;
  aside.textContent = details;
  bar.setAttribute("aria-label", stage);
  bar.value = fraction;
}
