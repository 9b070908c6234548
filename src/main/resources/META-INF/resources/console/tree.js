// The explanation of a decision or of a pod: its remedy, its tree and its history.

import { h } from "./dom.js";
import { badge, nodeLink, qualified, time, toneOf } from "./parts.js";
import { amount } from "./quantities.js";
import { linkTo } from "./route.js";

/** @typedef {import("./wire.js").TreeStep} TreeStep */

/** @param {{remedy?: string, remedyChecked?: boolean, commands?: string[], otherCommands?: string[]}} explained */
export function remedy({ remedy: advice, remedyChecked, commands = [], otherCommands = [] }) {
  return advice && h("div.remedy", {},
    h("h3", {}, remedyChecked ? "What would change it" : "What may help (not checked)"),
    h("p", {}, advice),
    commands.map(shell),
    otherCommands.length > 0 && [h("p", {}, "For the second option:"), otherCommands.map(shell)]);
}

/** @param {string} command */
function shell(command) {
  return h("pre", {}, h("code", {}, command));
}

/** @param {TreeStep | undefined} root */
export function tree(root) {
  return root && h("ul.tree", {}, branch(root));
}

/** @param {TreeStep} step @returns {HTMLElement} */
function branch(step) {
  const title = [
    h("span.kind", {}, step.kind),
    h("strong", {}, qualified(step.namespace, step.name)),
    step.count > 0 && !step.name.startsWith(`${step.count} `) && h("span.quiet", {}, `× ${amount(step.count)}`),
    step.state !== "Info" && badge(step.state),
  ];
  const body = [step.diagnostic && h("p", {}, step.diagnostic), figures(step.figures), sample(step)];
  return h("li", { "data-tone": toneOf(step.state), "data-key": `${step.kind} ${step.name}` },
    step.children.length === 0
      ? [h("div.step", {}, title), body]
      : h("details", { open: true }, h("summary.step", {}, title), body, h("ul", {}, step.children.map(branch))));
}

/** Amounts make a table with a row for each resource. @param {import("./wire.js").Figure[]} all */
function figures(all) {
  const plain = all.filter((figure) => !figure.resource);
  const amounts = all.filter((figure) => figure.resource);
  const names = [...new Set(amounts.map((figure) => figure.name))];
  const resources = [...new Set(amounts.map((figure) => figure.resource))];
  return [
    plain.length > 0 && h("p.numbers", {}, plain.map(({ name, value }) =>
      h("span", {}, h("span.quiet", {}, `${inWords(name)} `), value))),
    amounts.length > 0 && h("table.figures", {},
      h("tr", {}, h("td"), names.map((name) => h("th", { scope: "col" }, inWords(name)))),
      resources.map((resource) => h("tr", {}, h("th", { scope: "row" }, breakable(resource ?? "")), names.map((name) =>
        h("td", {}, amounts.find((each) => each.name === name && each.resource === resource)?.value ?? "–"))))),
  ];
}

/** A line may end after the domain of a resource's name. @param {string} resource */
function breakable(resource) {
  return resource.split(/(?<=\/)/).map((part, at) => [at > 0 && h("wbr"), part]);
}

/** @param {string} camelCase */
function inWords(camelCase) {
  return camelCase.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
}

/** @param {TreeStep} step */
function sample({ nodes, count }) {
  const more = count - nodes.length;
  return nodes.length > 0 && h("p.sample", {}, nodes.map(nodeLink), more > 0 && h("span.quiet", {}, `and ${amount(more)} more`));
}

/** A short list that leads to the feed. @param {import("./wire.js").DecisionItem[]} decisions @param {import("./route.js").Query} filter */
export function history(decisions, filter) {
  if (decisions.length === 0) return h("p.quiet", {}, "None is on record.");
  return h("ul.history", {}, decisions.map(({ id, at, outcome, namespace, pod, reason }) =>
    h("li", { "data-key": id }, h("a", { href: linkTo("decisions", { ...filter, id: `${id}` }) },
      badge(outcome), h("span.name", {}, filter.pod ? reason : qualified(namespace, pod)), time(at)))));
}
