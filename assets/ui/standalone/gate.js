// Holds back a lesson's results until the learner has predicted them.
export default function ({ parentElement, show }) {
  document.addEventListener("lab-made", () => show(0, parentElement), { once: true });
}
