// Starts the widgets of a page that has no server. What one would tell the server becomes an event.
function mountAll(within) {
  const tell = (name) => queueMicrotask(() => document.dispatchEvent(new Event(`lab-${name}`)));
  for (const place of within.querySelectorAll("[data-widget]")) {
    const views = place.querySelectorAll(":scope > template");
    const show = (at, stage) => {
      stage.replaceChildren(views[at].content.cloneNode(true));
      mountAll(stage);
    };
    const data = JSON.parse(place.firstElementChild.textContent);
    WIDGETS[place.dataset.widget]({ data, parentElement: place, setStateValue: tell, setTriggerValue: tell, show });
  }
}

mountAll(document);
