// The controls that change a search on the spot: mode, window, widening and weights.

import { changeOptions, settled } from "../actions.js";
import { h, refill } from "../dom.js";
import { t } from "../language.js";
import { signalHint, signalName, signalsOf, signalStyle } from "../pictures/signals.js";
import { region, state, update, watch } from "../state.js";
import { choices } from "./choices.js";
import { copy } from "./dialog.js";

const MAX_WEIGHT = 1e6;
const STEP = 0.05;

const setting = (name) => state.options[name] ?? state.defaults[name];

/** An option that is back at its default is dropped, which keeps links and profiles short. */
function changed(options, name, value, usual) {
  const { [name]: _, ...others } = options;
  return value === usual ? others : { ...others, [name]: value };
}

const set = (name, value) =>
  changeOptions(changed(state.options, name, value, state.defaults[name]));

function setWeight(language, name, value) {
  const all = state.options.weights ?? {};
  const orNothing = (table) => (Object.keys(table).length ? table : undefined);
  const table = changed(all[language] ?? {}, name, value, state.defaults.weights[language][name]);
  const weights = orNothing(changed(all, language, orNothing(table), undefined));
  changeOptions(changed(state.options, "weights", weights, undefined));
}

export function tuning() {
  const heading = region(h("header"), ["options"], () => [
    h("h2", t("tuning")),
    h(
      "button.link",
      { disabled: !Object.keys(state.options).length, onclick: reset },
      t("tuning.reset"),
    ),
  ]);
  const pick = (name, values) =>
    region(h("div.field"), ["options", "defaults"], () => [
      h("span", { title: t(`${name}.hint`) }, t(name)),
      choices("segments", name, values, setting(name), (value) => set(name, value)),
    ]);
  // A weight that was just typed is on its way into the profile.
  const copyProfile = async () => {
    await settled();
    if (state.result?.profile) copy(state.result.profile, t("copy.profile_done"));
  };
  const profile = region(h("footer"), ["result", "view", "index"], () => {
    const attributes = {
      disabled: !state.result?.profile,
      "data-focus": "profile",
      onclick: copyProfile,
    };
    const isShown = state.view !== "overview" || state.result?.index === state.index;
    return isShown && h("button", attributes, t("copy.profile"));
  });
  const [mode, widen] = [
    pick("mode", ["blend", "deep", "paper", "off"]),
    pick("widen", ["never", "sparse", "always"]),
  ];
  return h("aside.tuning.card", heading, mode, widen, fields(), profile);
}

function reset() {
  changeOptions({});
  update({ opened: true });
}

/** These are not drawn again for every result, which would pull a slider from under the pointer. */
function fields() {
  const holder = h("div.fields");
  let language = state.language,
    drawn = null;
  const draw = () => refill(holder, windowField(), weightFields(language));
  watch(["result", "defaults", "options"], () => {
    language = state.result?.explanation?.language ?? language;
    const wanted = JSON.stringify([state.language, language, state.defaults, setting("mode")]);
    if (wanted !== drawn) draw();
    drawn = wanted;
  });
  watch(["opened"], draw);
  return holder;
}

function numberField(attributes, apply) {
  const onchange = ({ target }) => target.reportValidity() && apply(target.valueAsNumber);
  return h("input", { type: "number", required: true, onchange, ...attributes });
}

function windowField() {
  const attributes = {
    min: 1,
    max: state.setup.max_window,
    value: setting("window"),
    "data-focus": "window",
  };
  const label = h("span", { title: t("window.hint") }, t("window"));
  return h(
    "label.field.inline",
    label,
    numberField(attributes, (value) => set("window", value)),
  );
}

function weightFields(language) {
  const defaults = state.defaults.weights[language];
  const isUsed = ["blend", "deep"].includes(setting("mode"));
  const field = (name) => {
    const usual = defaults[name];
    const value = state.options.weights?.[language]?.[name] ?? usual;
    const label = signalName(name);
    const apply = (weight) => {
      align(weight);
      row.classList.toggle("changed", weight !== usual);
      setWeight(language, name, weight);
    };
    const number = numberField(
      {
        min: -MAX_WEIGHT,
        max: MAX_WEIGHT,
        step: "any",
        value,
        "aria-label": label,
        "data-focus": `number.${name}`,
      },
      apply,
    );
    const slider = h("input", {
      type: "range",
      step: STEP,
      "aria-label": label,
      "data-focus": `slider.${name}`,
      oninput: () => (number.value = slider.value),
      onchange: () => apply(slider.valueAsNumber),
    });
    // A slider's steps count from its minimum, which must lie a whole number of them from the weight.
    const align = (weight) => {
      const steps = Math.floor((weight - Math.min(0, usual, weight)) / STEP + 1e-9);
      slider.min = (weight - steps * STEP).toFixed(6);
      slider.max = Math.ceil(
        Math.max(2, 2 * usual, weight, ...state.setup.signals.map((n) => 2 * defaults[n])),
      );
      slider.value = weight;
    };
    align(value);
    const attributes = {
      class: value === usual ? "" : "changed",
      title: signalHint(name),
      style: signalStyle(name),
    };
    const row = h("div.weight", attributes, h("span", label), slider, number);
    return row;
  };
  return h(
    "fieldset.weights",
    { disabled: !isUsed },
    h("legend", t(`weights.${language}`)),
    isUsed ? signalsOf(setting("mode")).map(field) : h("p.hint", t("weights.unused")),
  );
}
