"""Write the kept rows, splits or ablation arms, and learn why a row went or stayed."""

from reviewer.language import later
from reviewer.ui import session
from reviewer.ui.exporting.ablation import ablation
from reviewer.ui.exporting.audit import audit
from reviewer.ui.exporting.export import export
from reviewer.ui.exporting.look_up import look_up
from reviewer.ui.exporting.splits import splits
from reviewer.ui.scores import policy_notice
from reviewer.ui.tabs import show_tabs

result = session.result()
policy_notice(result)

views = {
    later("Export"): export,
    later("Splits"): splits,
    later("Audit a split"): audit,
    later("Ablation"): ablation,
    later("Look up a row"): look_up,
}
show_tabs(views, "export tab", result)
