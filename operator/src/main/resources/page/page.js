// Keeps the page's sections current, says when one is not, and adds what links and forms cannot do alone.
"use strict";

/** @type {{trigger: (element: Element, event: string) => void}} */
const library = Reflect.get(window, "htmx");
const RETRY_MILLIS = 5000;
const SLOW_FIRST_ANSWER_SECONDS = 15;
const CELLS = ".rack > div > a";

/**
 * @typedef {object} Fetches How a section's requests have gone.
 * @property {number} since when it last got figures, or else when the page was opened
 * @property {boolean} hasFigures
 * @property {string} failure why its last request failed, if it did
 */

/** @type {Map<HTMLElement, Fetches>} */
const sections = new Map();
for (const section of document.querySelectorAll("[hx-get]")) {
  const hasFigures = !section.querySelector(".placeholder");
  sections.set(/** @type {HTMLElement} */ (section), { since: Date.now(), hasFigures, failure: "" });
}

/**
 * Makes a node's children like another's, and leaves alone what is equal, so that selection and focus stay.
 * @param {Node} shown
 * @param {Node} wanted
 */
function patch(shown, wanted) {
  /** @param {Node} node */
  const keyOf = (node) => node.nodeName + (node instanceof Element ? node.id + node.getAttribute("data-key") : "");
  /** @type {Map<string, ChildNode[]>} */
  const unused = new Map();
  for (const child of shown.childNodes) {
    const alike = unused.get(keyOf(child)) || [];
    alike.push(child);
    unused.set(keyOf(child), alike);
  }
  const children = [...wanted.childNodes].map((child) => {
    const old = (unused.get(keyOf(child)) || []).shift();
    if (old && !old.isEqualNode(child) && old.nodeName !== "OUTPUT") update(old, child);
    return old || child;
  });
  [...unused.values()].flat().forEach((child) => child.remove());
  /** @type {Node | null} */
  let next = shown.firstChild;
  for (const child of children) {
    // Moving an element drops its selection and focus, so the white space before it moves instead.
    while (next instanceof Text && child instanceof Element) next = next.nextSibling;
    if (child === next) next = next.nextSibling;
    else shown.insertBefore(child, next);
  }
}

/**
 * @param {Node} shown
 * @param {Node} wanted
 */
function update(shown, wanted) {
  if (shown instanceof Element && wanted instanceof Element) {
    for (const name of shown.getAttributeNames()) if (!wanted.hasAttribute(name)) shown.removeAttribute(name);
    for (const { name, value } of wanted.attributes) shown.setAttribute(name, value);
    patch(shown, wanted);
  } else {
    shown.nodeValue = wanted.nodeValue;
  }
}

/**
 * @param {number} status 0 if there was no reply
 * @param {boolean} isOurs false for a proxy's error or login page
 * @param {string} body
 */
function failureOf(status, isOurs, body) {
  if (isOurs) return status === 200 ? "" : body.trim().replace(/\.?$/, ".");
  return status === 0
    ? "powermon does not answer. Check your connection, port-forward or login."
    : `A proxy answered in place of powermon, with status ${status}.`;
}

/** @param {number} seconds */
function duration(seconds) {
  if (seconds < 120) return `${seconds} s`;
  return seconds < 7200 ? `${Math.floor(seconds / 60)} minutes` : `${Math.floor(seconds / 3600)} hours`;
}

function showBanners() {
  sections.forEach(({ since, hasFigures, failure }, section) => {
    const seconds = Math.round((Date.now() - since) / 1000);
    const isLate = seconds > (hasFigures ? Number(section.dataset.oldAfter) : SLOW_FIRST_ANSWER_SECONDS);
    const banner = /** @type {HTMLElement} */ (section.previousElementSibling);
    const [reason, age] = banner.children;
    const why = failure || (isLate ? "Waiting for powermon to answer." : "");
    banner.hidden = !why;
    if (reason.textContent !== why) reason.textContent = why;
    age.textContent = hasFigures ? `These figures are ${duration(seconds)} old.` : "";
  });
}

document.addEventListener("htmx:beforeRequest", (event) => {
  if (document.hidden) event.preventDefault();
});

document.addEventListener("htmx:beforeSwap", (event) => {
  /** @type {CustomEvent} */ (event).detail.shouldSwap = false;
});

document.addEventListener("htmx:afterRequest", (event) => {
  /** @type {{elt: HTMLElement, xhr: XMLHttpRequest}} */
  const { elt: section, xhr } = /** @type {CustomEvent} */ (event).detail;
  const fetches = /** @type {Fetches} */ (sections.get(section));
  fetches.failure = failureOf(xhr.status, xhr.getResponseHeader("Powermon-Page") !== null, xhr.responseText);
  if (!fetches.failure) {
    const reply = new DOMParser().parseFromString(xhr.responseText, "text/html");
    const focused = /** @type {HTMLElement} */ (document.activeElement);
    patch(section, reply.getElementById(section.id) || reply.body);
    // A row that has changed its place has lost the focus.
    if (focused !== document.activeElement) focused.focus({ preventScroll: true });
    Object.assign(fetches, { since: Date.now(), hasFigures: true });
  } else if (section.id === "history" && xhr.status !== 400) {
    setTimeout(() => library.trigger(section, "refresh"), RETRY_MILLIS);
  }
  showBanners();
});

function refreshAll() {
  showBanners();
  for (const section of sections.keys()) library.trigger(section, "refresh");
}

// A tenant's namespace is remembered. Its welcome then leads straight there, unless another view was asked for.
const namespace = document.body.dataset.namespace || localStorage.getItem("namespace");
if (namespace) {
  localStorage.setItem("namespace", namespace);
  const field = document.querySelector("#welcome input");
  if (field) field.setAttribute("value", namespace);
  if (field && location.pathname.endsWith("/")) location.replace(`workloads?${new URLSearchParams({ namespace })}`);
}

setInterval(showBanners, 1000);
document.addEventListener("visibilitychange", refreshAll);

// After Back, a browser restores what was last typed, which is not what the figures are of.
window.addEventListener("pageshow", (event) => {
  for (const form of document.forms) form.reset();
  if (event.persisted) refreshAll();
});

/**
 * Fetches the file first, so that an error or a broken reply leaves the page as it is.
 * @param {string} address
 * @param {HTMLOutputElement} status
 */
async function download(address, status) {
  status.value = "Preparing the file…";
  try {
    const reply = await fetch(address);
    const isOurs = reply.headers.has("Powermon-Page");
    if (!reply.ok || !isOurs) {
      status.value = `No file. ${failureOf(reply.status, isOurs, await reply.text())}`;
      return;
    }
    const link = document.createElement("a");
    link.href = URL.createObjectURL(await reply.blob());
    link.download = String(reply.headers.get("Content-Disposition")).split('"')[1];
    link.click();
    URL.revokeObjectURL(link.href);
    status.value = "";
  } catch (lost) {
    status.value = `No file. ${failureOf(0, false, "")}`;
  }
}

document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  const query = new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, String(value)]));
  if (event.submitter && event.submitter.getAttribute("formaction") === "download") {
    event.preventDefault();
    if (event.submitter.getAttribute("name") === "step") query.set("step", "day");
    download(`download?${query}`, /** @type {HTMLOutputElement} */ (form.querySelector("output")));
  } else if (location.search === `?${query}`) {
    // With the same address, the browser would only scroll.
    refreshAll();
  }
});

/**
 * @param {Element} item a bar of a chart, or a cell of the heat map
 * @param {string | null} text
 */
function readOut(item, text) {
  const output = /** @type {Element} */ (item.closest(".panel")).querySelector("output");
  if (output) output.value = text || "";
}

/** @param {Element | undefined} bar */
function pickBar(bar) {
  if (!bar) return;
  document.querySelectorAll(".picked").forEach((other) => other.classList.remove("picked"));
  bar.classList.add("picked");
  readOut(bar, bar.textContent);
}

/** @param {PointerEvent} event */
function pickNearestBar(event) {
  const chart = /** @type {Element} */ (event.target).closest(".chart");
  if (!chart) return;
  /** @param {Element} bar */
  const distance = (bar) => {
    const { left, right } = bar.getBoundingClientRect();
    return Math.abs((left + right) / 2 - event.clientX);
  };
  pickBar([...chart.querySelectorAll("rect")].reduce((best, bar) => (distance(bar) < distance(best) ? bar : best)));
}

/** @param {Element} target */
function zoomToPickedBar(target) {
  const chart = target.closest(".chart");
  const bar = chart && chart.querySelector(".picked[data-href]");
  if (bar) location.href = String(bar.getAttribute("data-href"));
}

document.addEventListener("click", (event) => zoomToPickedBar(/** @type {Element} */ (event.target)));
document.addEventListener("pointerdown", pickNearestBar);
document.addEventListener("pointermove", pickNearestBar);

document.addEventListener("focusin", (event) => {
  const cell = /** @type {Element} */ (event.target);
  if (cell.matches(".dense a[title]")) readOut(cell, cell.getAttribute("title"));
});

document.addEventListener("keydown", (event) => {
  const target = /** @type {Element} */ (event.target);
  if (event.key === "Enter") zoomToPickedBar(target);
  const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
  if (!step || event.altKey) return;
  if (target.matches(".chart svg")) {
    const bars = [...target.querySelectorAll("rect")];
    const picked = bars.findIndex((bar) => bar.matches(".picked"));
    pickBar(bars[picked < 0 ? bars.length - 1 : picked + step]);
    event.preventDefault();
  } else if (target.matches(CELLS)) {
    const cells = [...document.querySelectorAll(CELLS)];
    const cell = cells[cells.indexOf(target) + step];
    if (cell instanceof HTMLElement) cell.focus();
    event.preventDefault();
  }
});
