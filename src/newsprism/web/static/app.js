// Every page works without this file. It adds confirmations, and keeps pages that are waiting up to date.
document.addEventListener("submit", event => {
  const { confirm: question, busy } = event.target.dataset;
  if (question && !confirm(question)) event.preventDefault();
  else if (busy) event.submitter.textContent = busy;
});

async function follow() {
  const shown = document.querySelector("[data-live]");
  if (!shown) return;
  const answer = await fetch(location.href).then(response => response.text(), () => null);
  if (answer) {
    const current = new DOMParser().parseFromString(answer, "text/html").querySelector("[data-live]");
    const typing = [...document.querySelectorAll("main textarea, main [type=file]")].some(field => field.value);
    if (!current && !typing) return location.reload();
    if (current && !shown.contains(document.activeElement)) shown.replaceWith(current);
  }
  setTimeout(follow, 1000);
}
setTimeout(follow, 500);
