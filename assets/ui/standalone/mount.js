// Starts the widgets of a page that has no server. What one would tell the server becomes an event, "lab-NAME".

/** @import { Mount } from "../shared/widget.js" */

/**
 * A widget here may hold views, as templates, and `show` puts one of them on a stage.
 * @template Data
 * @typedef {Mount<Data> & { show: (view: number, stage: HTMLElement) => void }} StandaloneMount
 */

/** @type {unknown[] | undefined} What several widgets have in common. See lrh_core/export/site/shared_clouds.py. */
let shared;

/**
 * @param {string} _
 * @param {{ $shared?: number } | null} value
 */
function withShared(_, value) {
  if (value?.$shared === undefined) return value;
  shared ??= JSON.parse(document.getElementById("lab-shared")?.textContent ?? "[]");
  return shared?.[value.$shared];
}

/**
 * @param {Record<string, (mount: StandaloneMount<unknown>) => unknown>} widgets By name.
 * @param {ParentNode} within
 */
export default function mountAll(widgets, within = document) {
  /** @param {string} name */
  const tell = (name) => queueMicrotask(() => document.dispatchEvent(new Event(`lab-${name}`)));
  for (const place of /** @type {NodeListOf<HTMLElement>} */ (within.querySelectorAll("[data-widget]"))) {
    const views = [...place.children].filter((child) => child instanceof HTMLTemplateElement);
    /** @param {unknown} data */
    const mount = (data) =>
      widgets[place.dataset.widget ?? ""]({
        data,
        parentElement: place,
        setStateValue: tell,
        setTriggerValue: tell,
        show: (view, stage) => {
          stage.replaceChildren(views[view].content.cloneNode(true));
          mountAll(widgets, stage);
        },
      });
    const data = JSON.parse(place.children[0].textContent, withShared);
    if (data.$file) fromScript(data.$file, place, mount);
    else mount(data);
  }
}

/**
 * Large data that the page does not open with is in a script, since a page from a disk may load no other kind of file.
 * @param {string} src
 * @param {HTMLElement} place
 * @param {(data: unknown) => unknown} mount
 */
function fromScript(src, place, mount) {
  const script = Object.assign(document.createElement("script"), { src });
  place.hidden = true;
  script.onload = () => {
    place.hidden = false;
    if (place.isConnected) mount(Reflect.get(script, "labData"));
  };
  script.onerror = () => place.replaceWith("This could not be loaded. Check your connection, and try again.");
  place.append(script);
}
