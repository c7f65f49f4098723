"""What the deck's script says. It looks each up by its English, and fills in any placeholders itself."""

from reviewer.language import later, translate

WORDS = (
    later("Skip"),
    later("Undo"),
    later("Scores"),
    later("Note"),
    later("Note (N)"),
    later("Saved"),
    later("Loading…"),
    later("Link"),
    later("An address to share. It holds no token."),
    later("changed number"),
    later("changed negation"),
    later("{count} not yet saved"),
    later("{count} not yet saved, and kept in this browser. {problem}"),
    later("That could not be loaded. Click to try again."),
    later("The server can't be reached."),
)


def words() -> dict[str, str]:
    return {str(word): translate(word) for word in WORDS}
