// Drawing a card. Components are not sanitised, so users' text only ever goes in through text nodes.

const MARK_TITLES = { number: "changed number", negation: "changed negation" }

// `spoken` is the server's latest data: its `language`, and the `words` of words.py in that language.
let spoken = { language: "en", words: {} }

function say(english, values = {}) {
  return (spoken.words[english] ?? english).replace(/\{(\w+)\}/g, (_, name) => values[name])
}

function element(tag, className, ...children) {
  const made = document.createElement(tag)
  made.className = className
  made.append(...children)
  return made
}

function button(className, onClick, ...children) {
  const made = element("button", className, ...children)
  made.type = "button"
  made.onclick = onClick
  return made
}

function drawCard(card) {
  const heads = card.heads.map(head =>
    element("div", "head", element("b", "", head.title), ...head.facts.map(fact => element("span", "", fact))),
  )
  if (card.link) {
    const link = element("a", "link", say("Link"))
    Object.assign(link, { href: card.link, target: "_blank", title: say("An address to share. It holds no token.") })
    heads.at(-1).append(link)
  }
  const made = element("div", "card", ...heads, ...card.rows.flatMap(row => drawRow(row, card)))
  made.dataset.id = card.id
  return made
}

function drawRow(row, card) {
  if (!row.fold) return [drawSide(row.left, "left"), drawSide(row.right, "right")]
  const fold = button(row.differs ? "fold differs" : "fold", unfold, `⋯ ${row.fold} ⋯`)
  async function unfold() {
    const query = new URLSearchParams({ ...card.source, ...row.ask, language: spoken.language })
    const response = await fetch(`deck/rows?${query}`).catch(() => null)
    if (response?.ok) fold.replaceWith(...(await response.json()).flatMap(more => drawRow(more, card)))
    else fold.textContent = say("That could not be loaded. Click to try again.")
  }
  return [fold]
}

function drawSide(segments, side) {
  const parts = segments.map(([text, mark]) => {
    if (mark === "same") return text
    const marked = element("mark", mark, text)
    marked.title = say(MARK_TITLES[mark] ?? "")
    return marked
  })
  const made = element("div", `text ${side}`, ...parts)
  made.dir = "auto"
  return made
}
