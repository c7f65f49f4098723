// The deck owns what is on screen. The server only tops up the cards behind it, so a key press always
// answers the card that was displayed, however slow the server is.

const REFILL_MS = 250

// While an input method is on, browsers report every key as "Process", and only its place is known.
function keyOf(event) {
  return event.key === "Process" ? event.code.replace(/^(Digit|Numpad|Key)/, "") : event.key
}

class Deck {
  constructor(root, outbox) {
    Object.assign(this, { outbox, current: null, returned: [], answered: new Set(), history: [], scoresShown: false })
    this.note = element("input", "note")
    this.note.maxLength = 2000
    this.note.onkeydown = event => {
      if (!event.isComposing && ["Enter", "Escape"].includes(event.key)) this.leaveNote()
    }
    this.parts = Object.fromEntries(["bar", "about", "stage"].map(name => [name, element("div", name)]))
    this.state = element("span", "state")
    this.state.role = "status"
    this.root = element("div", "deck", ...Object.values(this.parts))
    root.append(this.root)
    this.onKey = event => this.press(event)
    this.onOutbox = stored => this.hear(stored)
    document.addEventListener("keydown", this.onKey)
    outbox.watchers.add(this.onOutbox)
    ;(window.reviewerDecks ??= []).push(this)
  }

  close() {
    document.removeEventListener("keydown", this.onKey)
    this.outbox.watchers.delete(this.onOutbox)
    clearTimeout(this.refill)
    window.reviewerDecks = window.reviewerDecks.filter(deck => deck !== this)
    this.root.remove()
  }

  update(data, setStateValue) {
    const first = !this.data
    const switched = !first && this.data.language !== data.language
    Object.assign(this, { data, setStateValue })
    if (first) {
      for (const answer of this.outbox.waiting()) this.answered.add(answer.card)
      this.drawBar()
    }
    if (switched) this.redraw()
    if (data.advance) return this.current || this.show(this.next())
    if (this.current?.id !== data.cards[0].id) this.show(data.cards[0])
    else if (!this.outbox.waiting().length) {
      this.current = data.cards[0]
      this.drawAbout()
    }
  }

  // The card on screen and its note stay, in the new language.
  redraw() {
    const note = this.note.value
    this.drawBar()
    this.show(this.data.cards.find(card => card.id === this.current?.id) ?? this.current)
    this.note.value = note
  }

  next() {
    return this.returned.pop() ?? this.data.cards.find(card => !this.answered.has(card.id)) ?? null
  }

  answer(value) {
    const { current: card, data } = this
    if (!card) return
    const sent = { kind: data.kind, who: data.who, context: data.context, card: card.id, subject: card.subject }
    const op = this.outbox.add({ ...sent, value, note: this.note.value })
    this.history.push({ op, card: { ...card, note: this.note.value } })
    this.answered.add(card.id)
    if (data.advance) return this.show(this.next())
    this.current = { ...card, answer: value }
    this.drawAbout()
  }

  undo() {
    if (!this.canUndo()) return
    const { op, card } = this.history.pop()
    this.outbox.add({ kind: "undo", who: this.data.who, value: op })
    this.answered.delete(card.id)
    if (this.current && this.data.advance) this.returned.push(this.current)
    this.show(card)
  }

  canUndo() {
    return this.history.length > 0 && (this.data.advance || this.history.at(-1).card.id === this.current.id)
  }

  leaveNote() {
    this.note.blur()
    const { answer, note } = this.current ?? {}
    if (!this.data.advance && answer && this.note.value !== (note ?? "")) this.answer(answer)
  }

  press(event) {
    const target = event.composedPath()[0]
    const typing = target.isContentEditable || target.matches?.("textarea, select, input:not([type=checkbox], [type=radio], [type=range])")
    const front = window.reviewerDecks.findLast(deck => deck.root.checkVisibility())
    if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey || front !== this) return
    const action = this.actions.get(keyOf(event).toLowerCase())
    if (!action) return
    event.preventDefault()
    action()
  }

  hear(stored) {
    const waiting = this.outbox.waiting().length
    const problem = waiting && this.outbox.problem
    const unsaved = say("{count} not yet saved", { count: waiting }) + (problem ? " ⚠" : "…")
    this.state.textContent = waiting ? unsaved : this.history.length ? `✓ ${say("Saved")}` : ""
    this.state.className = problem ? "state problem" : "state"
    this.state.dataset.waiting = waiting
    if (!stored || this.refill) return
    this.refill = setTimeout(() => {
      this.refill = null
      this.setStateValue("stored", { at: Date.now(), showing: this.current?.pair })
    }, this.current ? REFILL_MS : 0)
  }

  show(card) {
    this.current = card
    this.note.value = card?.note ?? ""
    const waiting = this.data.cards.length ? say("Loading…") : this.data.empty
    this.parts.stage.replaceChildren(card ? drawCard(card) : element("p", "empty", waiting))
    const found = this.parts.stage.querySelector("mark.found")
    this.parts.stage.scrollTop = found ? found.offsetTop - 120 : 0
    this.drawAbout()
  }

  drawBar() {
    const toggleScores = () => {
      this.scoresShown = !this.scoresShown
      this.drawAbout()
    }
    const controls = [
      ...this.data.choices.map(({ value, title }, i) => [`${i + 1}`, title, `choice ${value}`, () => this.answer(value)]),
      ...(this.data.advance ? [["s", say("Skip"), "skip", () => this.answer("skip")]] : []),
      ["u", say("Undo"), "undo", () => this.undo()],
      ["v", say("Scores"), "reveal", toggleScores],
    ]
    this.actions = new Map([...controls.map(([key, , , action]) => [key, action]), ["n", () => this.note.focus()]])
    const buttons = controls.map(([key, title, name, action]) => {
      // A button that kept the focus would answer again, unseen, on the space bar.
      const click = event => (event.detail && event.currentTarget.blur(), action())
      return button(name, click, element("kbd", "", key.toUpperCase()), title)
    })
    Object.assign(this.note, { placeholder: say("Note (N)"), ariaLabel: say("Note") })
    this.parts.bar.replaceChildren(...buttons, this.note, this.state)
    this.hear(false)
  }

  drawAbout() {
    const { current: card, parts } = this
    const scores = this.scoresShown ? (card?.scores ?? []) : []
    parts.about.replaceChildren(
      ...(card?.remark ? [element("span", "", card.remark)] : []),
      ...scores.map(([name, value]) => element("span", "score", `${name} `, element("b", "", value))),
    )
    parts.bar.querySelectorAll(".choice").forEach((choice, i) => {
      choice.ariaPressed = this.data.advance ? null : card?.answer === this.data.choices[i].value
    })
    for (const control of parts.bar.querySelectorAll(".choice, .skip")) control.disabled = !card
    parts.bar.querySelector(".undo").disabled = !this.canUndo()
    parts.bar.querySelector(".reveal").ariaPressed = this.scoresShown
  }
}

// Mounted with no cards, the component only warns of answers that can't be delivered.
class Warning {
  constructor(root, outbox) {
    this.root = root.appendChild(element("span", "state problem"))
    this.outbox = outbox
    this.onOutbox = () => {
      const waiting = outbox.waiting().length
      const values = { count: waiting, problem: spoken.words[outbox.problem] ?? outbox.problem }
      const warning = say("{count} not yet saved, and kept in this browser. {problem}", values)
      this.root.textContent = waiting && outbox.problem ? `⚠ ${warning}` : ""
    }
    outbox.watchers.add(this.onOutbox)
  }

  update(data) {
    for (const [name, value] of Object.entries(data.cookies)) {
      document.cookie = `${name}=${encodeURIComponent(value.toWellFormed())}; path=/; max-age=31536000; samesite=lax`
    }
    // Without it, a browser may draw Chinese in a Japanese font, in plots too.
    document.documentElement.lang = this.outbox.language = data.language
  }

  close() {
    this.outbox.watchers.delete(this.onOutbox)
    this.root.remove()
  }
}

export default function ({ data, parentElement, setStateValue }) {
  spoken = data
  const mounted = (parentElement.mounted ??= new (data.cards ? Deck : Warning)(parentElement, Outbox.of(data.workspace)))
  mounted.update(data, setStateValue)
  return () => {
    mounted.close()
    delete parentElement.mounted
  }
}
