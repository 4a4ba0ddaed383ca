// Fetches a page's panels, and keeps a form's answer in step with its menus. The server makes all the HTML.
const root = document.documentElement;
if (localStorage.theme) root.dataset.theme = localStorage.theme;

async function load(panel) {
  panel.ariaBusy = "true";
  try {
    const reply = await fetch(panel.dataset.panel);
    const text = await reply.text();
    if (reply.status === 401) return location.reload();
    if (!reply.headers.get("content-type").startsWith("text/html")) throw new Error(text);
    for (const plot of panel.querySelectorAll(".js-plotly-plot")) Plotly.purge(plot);
    panel.innerHTML = text;
    loadWithin(panel);
    await charts.draw(panel);
  } catch (error) {
    const textContent = `This could not be loaded. ${error.message ?? ""}`;
    panel.replaceChildren(Object.assign(document.createElement("p"), { className: "problem", role: "alert", textContent }));
  }
  panel.ariaBusy = "false";
}

// A picker's choices wait until it is opened.
function loadWithin(element) {
  for (const panel of element.querySelectorAll("[data-panel]")) {
    if (panel.closest(".picker")) panel.ariaBusy = "false";
    else load(panel);
  }
  if (element.querySelector(".panel.tall")) charts.library();
}

// Replaces the page's content in place, so that the keyboard stays where it was.
let refreshing;
async function refresh(form) {
  refreshing?.abort();
  refreshing = new AbortController();
  const address = `${location.pathname}?${new URLSearchParams(new FormData(form))}`;
  const sent = new Map([...form.querySelectorAll("input")].map((input) => [input, input.value]));
  document.querySelector("main").ariaBusy = "true";
  try {
    const reply = await fetch(address, { signal: refreshing.signal });
    if (!reply.ok) return location.assign(address);
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    const main = page.querySelector("main");
    const namesakes = ({ elements }, field) => [...elements].filter(({ name }) => name === field.name);
    const twinOf = (field) => namesakes(main.querySelector("[data-live]"), field)[namesakes(form, field).indexOf(field)];
    for (const [input, value] of sent) {
      if (input.value !== value && twinOf(input)) twinOf(input).value = input.value;
    }
    const focused = document.activeElement.name && twinOf(document.activeElement);
    for (const plot of document.querySelectorAll(".js-plotly-plot")) Plotly.purge(plot);
    document.querySelector("main").replaceWith(main);
    document.title = page.title;
    history.replaceState(null, "", reply.url);
    if (focused) focused.focus();
    loadWithin(main);
  } catch (error) {
    if (error.name !== "AbortError") location.assign(address);
  }
}

const actions = {
  retry: (button) => load(button.closest("[data-panel]")),
  image: (button) => charts.download(button.closest("[data-panel]").querySelector("[data-plot]")),
  async copy(button) {
    await navigator.clipboard.writeText(location.href);
    button.textContent = "Copied";
  },
  theme() {
    const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    localStorage.theme = root.dataset.theme = isDark ? "light" : "dark";
    charts.draw(document);
  },
};

document.addEventListener("click", ({ target }) => {
  for (const picker of document.querySelectorAll(".picker[open]")) picker.open = picker.contains(target);
  const button = target.closest("[data-action]");
  if (button) actions[button.dataset.action](button);
});

document.addEventListener("toggle", ({ target }) => {
  if (target.matches(".picker[open]") && target.querySelector(".loading")) load(target.querySelector("[data-panel]"));
}, { capture: true });

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-live] select")) refresh(target.form);
});

document.addEventListener("input", ({ target }) => {
  if (!target.dataset.narrows) return;
  for (const item of target.closest(".menu, main").querySelectorAll(target.dataset.narrows)) {
    item.hidden = !item.textContent.toLowerCase().includes(target.value.trim().toLowerCase());
  }
});

document.addEventListener("keydown", ({ key, target, ctrlKey, metaKey }) => {
  const picker = document.querySelector(".picker[open]");
  if (key === "Escape" && picker) {
    picker.open = false;
    picker.querySelector("summary").focus();
  }
  if (key === "Enter" && (ctrlKey || metaKey) && target.matches("textarea")) target.form.requestSubmit();
});

loadWithin(document);
