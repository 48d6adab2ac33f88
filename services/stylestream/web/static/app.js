// Fetches each panel, draws its charts, and keeps the page up with the store.

const LOOK_EVERY_MS = 4000;
const dark = matchMedia("(prefers-color-scheme: dark)");
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const one = (selector) => document.querySelector(selector);

function themed(config) {
  const [ink, muted, line] = ["--ink", "--muted", "--line"].map((name) =>
    getComputedStyle(document.documentElement).getPropertyValue(name).trim());
  const text = { labelColor: ink, titleColor: muted };
  return {
    ...config,
    background: "transparent",
    axis: { ...config.axis, ...text, gridColor: line, tickColor: line },
    legend: { ...config.legend, ...text },
    header: { ...config.header, ...text },
    text: { color: ink },
  };
}

async function draw(holder) {
  const chart = JSON.parse(holder.dataset.chart);
  const room = holder.clientWidth;
  chart.config = themed(chart.config);
  if (room < 480) {
    chart.config.axis.labelLimit = room / 3;
    chart.config.legend.columns = 3;
  }
  if (chart.facet) chart.columns = Math.max(1, Math.floor(room / 390));
  else if (chart.width) {
    if (chart.projection || chart.params) chart.height = Math.min(chart.height, room * (chart.params ? 0.85 : 0.5));
    chart.width = Math.min(room, chart.params ? chart.width : 1000);
    chart.autosize = { type: "fit-x", contains: "padding" };
  }
  holder.drawn?.finalize();
  holder.replaceChildren(document.createElement("div"));
  // The interpreter evaluates a chart's expressions without `eval`, which the page forbids.
  const options = { actions: false, renderer: "svg", ast: true, tooltip: { theme: dark.matches ? "dark" : "light" } };
  holder.drawn = await vegaEmbed(holder.firstChild, chart, options);
  if (holder.closest("#scale")) steer();
}

async function load(panel, address = panel.dataset.panel, request = {}) {
  const turn = (panel.turn = (panel.turn ?? 0) + 1);
  let html;
  try {
    const reply = await fetch(address, request);
    if (reply.status === 401) return location.reload();
    html = reply.ok ? await reply.text() : failure(reply.status === 413
      ? "This file is too large. Try a smaller copy."
      : "This could not be shown. The log of stylestream serve says why.");
  } catch {
    html = failure("The dashboard does not answer. Is stylestream serve still running?");
  }
  if (turn !== panel.turn) return;
  if (html !== panel.html) {
    const focused = panel.contains(document.activeElement) && document.activeElement.dataset.post;
    all(".chart", panel).forEach((holder) => holder.drawn?.finalize());
    panel.innerHTML = panel.html = html;
    if (focused) all("[data-post]", panel).find((button) => button.dataset.post === focused)?.focus();
    await Promise.all(all("[data-chart]", panel).map(draw));
  }
  panel.ariaBusy = "false";
}

const failure = (text) => `<p class="empty failing" role="alert">${text}</p>`;

async function post(address, body) {
  const reply = await fetch(address, { method: "POST", headers: { "Content-Type": "application/json" }, body });
  if (!reply.ok) alert((await reply.json()).detail);
  return reply.ok;
}

function withOption(address, name, value) {
  const changed = new URL(address, location.href);
  changed.searchParams.set(name, value);
  return changed.pathname + changed.search;
}

// The pipeline's figures change without the store's answers changing, so they are always fetched.
async function follow(known) {
  const version = document.hidden ? known : await fetch("/api/version")
    .then((reply) => reply.json()).then((reply) => reply.version, () => undefined);
  one("#offline").hidden = version !== undefined;
  if (version && known !== null && (version !== known || location.pathname === "/pipeline")) {
    const idle = all("[data-panel]").filter((panel) => !panel.querySelector(":focus-visible"));
    await Promise.all(idle.map((panel) => load(panel)));
  }
  setTimeout(follow, LOOK_EVERY_MS, version);
}

function steer() {
  const view = one("#scale .chart")?.drawn?.view;
  const inputs = all("#mix input");
  const total = inputs.reduce((sum, input) => sum + input.valueAsNumber, 0);
  const mix = Object.fromEntries(inputs.map((input) => [input.name, input.valueAsNumber / (total || 1)]));
  for (const input of inputs) input.nextElementSibling.value = `${Math.round(100 * mix[input.name])}%`;
  for (const input of all("#view input")) view?.signal(input.name, input.valueAsNumber);
  view?.signal("chosen", [mix.sexy - mix.street, mix.modern - mix.retro, mix.sporty]).runAsync();
}

function wireRunway() {
  const [turn, tilt] = all("#view input");
  one("#view").addEventListener("input", steer);
  one("#mix").addEventListener("input", steer);
  one("#mix").addEventListener("change", () => {
    const mix = all("#mix input").map((input) => `${input.name}=${input.value}`).join();
    const nearest = one("#nearest");
    history.replaceState(null, "", withOption(location.href, "mix", mix));
    load(nearest, (nearest.dataset.panel = withOption(nearest.dataset.panel, "mix", mix)));
  });
  one("#scale").addEventListener("pointermove", (event) => {
    if (event.buttons !== 1) return;
    turn.value = ((turn.valueAsNumber + event.movementX + 540) % 360) - 180;
    tilt.value = tilt.valueAsNumber + event.movementY;
    steer();
  });
}

function wireSearch() {
  const [drop, found] = [one("#drop"), one("#found")];
  let photo;
  const request = () => ({ method: "POST", body: photo });
  const search = (file = photo) => {
    if (!(photo = file)) return;
    all("[data-panel]").forEach((panel) => panel.remove());
    history.replaceState(null, "", "/search");
    Object.assign(found, { hidden: false, ariaBusy: "true", html: "", innerHTML: '<p class="waiting">Looking…</p>' });
    load(found, `/panel/search?crop=${drop.elements.crop.checked}`, request());
  };
  drop.addEventListener("change", (event) => search(event.target.files?.[0]));
  document.addEventListener("paste", (event) => search(event.clipboardData.files[0]));
  for (const name of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(name, (event) => {
      event.preventDefault();
      drop.classList.toggle("over", name === "dragover");
      if (name === "drop") search(event.dataTransfer.files[0]);
    });
  }
  found.addEventListener("click", async (event) => {
    if (!event.target.matches(".csv")) return;
    event.preventDefault();
    const href = URL.createObjectURL(await (await fetch(event.target.href, request())).blob());
    Object.assign(document.createElement("a"), { href, download: "search.csv" }).click();
  });
}

document.addEventListener("click", async ({ target }) => {
  const panel = target.closest("[data-panel]");
  if (target.dataset.post && (await post(target.dataset.post, target.dataset.body))) load(panel);
  if (target.dataset.top) load(panel, (panel.dataset.panel = withOption(panel.dataset.panel, "top", target.dataset.top)));
});
one("[data-rename]")?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const fields = Object.fromEntries(new FormData(event.target));
  if (await post("/api/names", JSON.stringify(fields))) location.search = new URLSearchParams({ style: fields.style, codebook: fields.codebook });
});

let width = innerWidth;
const redraw = () => all("[data-chart]").forEach(draw);
dark.addEventListener("change", redraw);
addEventListener("resize", () => width !== (width = innerWidth) && redraw());

if (one("#mix")) wireRunway();
if (one("#drop")) wireSearch();
all("[data-panel]").forEach((panel) => load(panel));
follow(null);
