export default function ({ parentElement }) {
  const button = parentElement.querySelector("button");
  button.setAttribute("aria-live", "polite");
  button.onclick = () => {
    const link = withWhatIsTyped(location.href);
    const copied = copy(link);
    if (!copied) window.prompt("Copy this link:", link);
    button.textContent = copied ? "Copied" : "Copy link";
    setTimeout(() => (button.textContent = "Copy link"), 2000);
  };
}

// The clipboard API exists only on localhost and HTTPS, and a classroom is neither. The older command works anywhere.
function copy(text) {
  const focused = document.activeElement;
  const field = Object.assign(document.createElement("textarea"), { value: text, readOnly: true });
  field.style.cssText = "position: fixed; opacity: 0";
  document.body.append(field);
  field.select();
  const copied = document.execCommand("copy");
  field.remove();
  focused.focus();
  return copied;
}

// For Streamlit's own buttons, on code and on the methods text.
navigator.clipboard ??= { writeText: async (text) => copy(text) || window.prompt("Copy this:", text) };

// The address follows the server, which has not yet heard of the text in a field that was left for this button.
const LONGEST = 2000;

function withWhatIsTyped(href) {
  const address = new URL(href);
  for (const field of document.querySelectorAll("[data-typed]")) {
    const name = field.closest("[class*=st-key-setting-]")?.className.match(/st-key-setting-(\w+)/)[1];
    if (name && encodeURIComponent(field.value).length <= LONGEST) address.searchParams.set(name, field.value);
  }
  return address.href;
}

document.addEventListener("input", ({ target }) => {
  if (target.matches("textarea, input[type=text]:not([role=combobox]), input[type=number]")) target.dataset.typed = "";
}, true);
