// Holds the secret of this tab's work, and hands it back after a reload. The cookie only says that it is worth asking.
export default function ({ data, setTriggerValue }) {
  if (data.asking) {
    setTriggerValue("secret", sessionStorage.getItem("lab-secret") ?? "none");
  } else if (data.secret) {
    sessionStorage.setItem("lab-secret", data.secret);
    document.cookie = `${data.cookie}=1; path=/; max-age=86400; SameSite=Strict`;
  }
}
