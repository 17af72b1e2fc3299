// Joins the CodeMirror that NiceGUI bundles to rulegen/workbench/page/editor.py.
// The browser owns the text. Whatever the server sends names the revision that it is about,
// and is dropped if the user has typed since.
import * as CM from "nicegui-codemirror";

// Holds ranges that follow their text through edits, until the server sends new ones.
function replaceable(provide) {
  const effect = CM.StateEffect.define();
  const field = CM.StateField.define({
    create: () => CM.RangeSet.empty,
    update: (ranges, change) => change.effects.find((each) => each.is(effect))?.value ?? ranges.map(change.changes),
    provide,
  });
  return { field, of: (ranges) => effect.of(CM.RangeSet.of(ranges, true)) };
}

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

class MarginNote extends CM.GutterMarker {
  constructor(note) {
    super();
    this.note = note;
  }
  toDOM() {
    const { kind, cases, rate, bar } = this.note;
    const made = element("div", `margin-${kind}`, element("span", "cases", cases), element("span", "rate", rate));
    made.style.setProperty("--bar", bar);
    return made;
  }
}

const marks = replaceable((field) => CM.EditorView.decorations.from(field));
const margin = replaceable((field) => CM.gutter({ class: "margin", side: "after", markers: (view) => view.state.field(field) }));

const messages = CM.hoverTooltip((view, at) => {
  const lines = [];
  view.state.field(marks.field).between(at, at, (from, to, { spec }) => void (spec.message && lines.push(element("p", "", spec.message))));
  return lines.length ? { pos: at, above: true, create: () => ({ dom: element("div", "message", ...lines) }) } : null;
});

// Python counts code points, and CodeMirror counts UTF-16 units.
const codePoints = (state, at) => [...state.sliceDoc(0, at)].length;
function unitOffsets(state) {
  const offsets = [0];
  for (const character of state.sliceDoc()) offsets.push(offsets.at(-1) + character.length);
  return offsets;
}

async function complete({ state, pos, explicit }) {
  const body = JSON.stringify({ text: state.sliceDoc(), offset: codePoints(state, pos), is_asked: explicit });
  const answer = await fetch("completions", { method: "POST", body, headers: { "Content-Type": "application/json" } });
  const { start, end, options } = await answer.json();
  const offsets = unitOffsets(state);
  return { from: offsets[start], to: offsets[end], options };
}

const fromServer = CM.Annotation.define();

export default {
  template: "<div></div>",
  props: { text: String, limit: Number },
  mounted() {
    this.revision = 0;
    const report = ({ state, docChanged, selectionSet, transactions }) => {
      const cursor = () => codePoints(state, state.selection.main.head);
      if (docChanged && !transactions.some((each) => each.annotation(fromServer))) {
        this.$emit("typed", { revision: ++this.revision, text: state.sliceDoc(), cursor: cursor() });
      } else if (docChanged || selectionSet) this.$emit("moved", cursor());
    };
    const extensions = [
      CM.basicSetup,
      CM.EditorView.lineWrapping,
      CM.EditorView.contentAttributes.of({ "aria-label": "Rules" }),
      CM.EditorState.languageData.of(() => [{ autocomplete: complete, commentTokens: { line: "#" } }]),
      CM.EditorView.updateListener.of(report),
      CM.EditorState.changeFilter.of(({ newDoc }) => newDoc.length <= this.limit || (this.$emit("overflow"), false)),
      marks.field,
      margin.field,
      messages,
    ];
    this.view = new CM.EditorView({ doc: this.text, extensions, parent: this.$el });
  },
  methods: {
    decorate(revision, spans) {
      if (revision !== this.revision) return;
      const offsets = unitOffsets(this.view.state);
      const ranges = spans.map(([start, end, name, message]) => CM.Decoration.mark({ class: name, message }).range(offsets[start], offsets[end]));
      this.view.dispatch({ effects: marks.of(ranges) });
    },
    annotate(revision, notes) {
      if (revision !== this.revision) return;
      const ranges = notes.map((note) => new MarginNote(note).range(this.view.state.doc.line(note.line).from));
      this.view.dispatch({ effects: margin.of(ranges) });
    },
    edit(revision, edits, isJoined) {
      if (revision !== this.revision) return;
      const offsets = unitOffsets(this.view.state);
      const changes = edits.map(([start, end, insert]) => ({ from: offsets[start], to: offsets[end], insert }));
      const step = isJoined ? CM.Transaction.userEvent.of("input.type.compose") : CM.isolateHistory.of("before");
      this.view.dispatch({ changes, annotations: [fromServer.of(true), step] });
    },
    goTo(offset, takesFocus) {
      const anchor = unitOffsets(this.view.state)[offset] ?? this.view.state.doc.length;
      this.view.dispatch({ selection: { anchor }, effects: CM.EditorView.scrollIntoView(anchor, { y: "center" }) });
      if (takesFocus) this.view.focus();
    },
    focus() {
      this.view.focus();
    },
    undo() {
      CM.undo(this.view);
    },
    redo() {
      CM.redo(this.view);
    },
  },
};
