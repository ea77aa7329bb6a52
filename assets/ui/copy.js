// The clipboard API exists only on localhost and HTTPS, and a classroom is neither. The older command works anywhere.
export default function ({ parentElement }) {
  const button = parentElement.querySelector("button");
  button.setAttribute("aria-live", "polite");
  button.onclick = () => {
    const link = withWhatIsTyped(location.href);
    const field = Object.assign(document.createElement("textarea"), { value: link, readOnly: true });
    field.style.cssText = "position: fixed; opacity: 0";
    button.after(field);
    field.select();
    const copied = document.execCommand("copy");
    field.remove();
    button.focus();
    if (!copied) window.prompt("Copy this link:", link);
    button.textContent = copied ? "Copied" : "Copy link";
    setTimeout(() => (button.textContent = "Copy link"), 2000);
  };
}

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
