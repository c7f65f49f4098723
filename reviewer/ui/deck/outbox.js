// Answers wait in localStorage until the server says that it has committed them. Each has a key of its own,
// so tabs never overwrite each other's, and any tab delivers what a closed one left.

const RETRY_MS = 1000

class Outbox {
  // One for each page, though every mounted component runs its own copy of this script.
  static of(workspace) {
    return ((window.reviewerOutboxes ??= {})[workspace] ??= new Outbox(workspace))
  }

  constructor(workspace) {
    this.workspace = workspace
    this.prefix = `reviewer:${workspace}:`
    this.watchers = new Set()
    this.unwritten = new Map() // Where localStorage is full or forbidden, answers wait in memory.
    this.language = ""
    this.clock = 0
    this.problem = ""
    setInterval(() => this.send(), RETRY_MS)
    addEventListener("beforeunload", event => this.waiting().length && event.preventDefault())
    this.send()
  }

  add(answer) {
    this.clock = Math.max(this.clock + 1, Date.now())
    const op = `${this.clock}-${crypto.getRandomValues(new BigUint64Array(1))[0].toString(36)}`
    try {
      localStorage.setItem(this.prefix + op, JSON.stringify({ ...answer, op }))
    } catch {
      this.unwritten.set(op, { ...answer, op })
    }
    this.tell(false)
    this.send()
    return op
  }

  waiting() {
    const keys = Object.keys(localStorage).filter(key => key.startsWith(this.prefix))
    const answers = [...keys.map(key => JSON.parse(localStorage.getItem(key))), ...this.unwritten.values()]
    return answers.filter(Boolean).sort((a, b) => (a.op < b.op ? -1 : 1))
  }

  async send() {
    const answers = this.waiting()
    if (this.sending || !answers.length) return this.tell(false)
    this.sending = true
    try {
      const response = await fetch(`deck/answers?language=${this.language}`, {
        method: "POST",
        body: JSON.stringify({ workspace: this.workspace, answers }),
        signal: AbortSignal.timeout(60000),
      })
      if (!response.ok) throw new RangeError(await response.text())
      for (const op of (await response.json()).stored) {
        localStorage.removeItem(this.prefix + op)
        this.unwritten.delete(op)
      }
      this.problem = ""
    } catch (error) {
      this.problem = error instanceof RangeError ? error.message : "The server can't be reached."
    }
    this.sending = false
    this.tell(!this.problem)
    if (!this.problem) this.send()
  }

  tell(stored) {
    for (const watcher of this.watchers) watcher(stored)
  }
}
