// Chips that choose among views. The choice stands in the address, so that a link or a bookmark keeps it.
export default function ({ data, parentElement, show }) {
  const [chips, stage] = [0, 1].map(() => parentElement.appendChild(document.createElement("div")));
  Object.assign(chips, { className: "lab-chips", role: "group", ariaLabel: data.label });
  chips.dataset.name = data.name;
  const choose = (at) => {
    [...chips.children].forEach((chip, own) => (chip.ariaPressed = own === at));
    show(at, stage);
  };
  data.options.forEach((option, at) => {
    const chip = Object.assign(document.createElement("button"), { type: "button", className: "lab-button", textContent: option });
    chips.append(chip);
    chip.onclick = () => {
      const address = new URL(location.href);
      address.searchParams.set(data.name, option);
      history.replaceState(null, "", address);
      choose(at);
    };
  });
  choose(Math.max(0, data.options.indexOf(new URLSearchParams(location.search).get(data.name))));
}
