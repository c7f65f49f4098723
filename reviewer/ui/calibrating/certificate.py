"""The certificate: its target, how far the test has come, and applying what it certified."""

import streamlit as st

from reviewer.calibration.certification import Certification, apply_certificate, certify, set_target, stored_target
from reviewer.calibration.samples import pilot
from reviewer.calibration.standing import standing
from reviewer.language import _, joined, ngettext, translate
from reviewer.results.result import Result
from reviewer.ui import session
from reviewer.ui.binding import bound
from reviewer.ui.text import Tone, notice


def certificate_progress(result: Result) -> Certification:
    found = certify(result)
    if found.in_pilot:
        size = pilot(result).size
        done = size - found.labels_needed
        st.progress(done / size, _("Pilot: {done} of {size} labelled", done=done, size=size))
        st.caption(
            _("Then about 200 more labels test thresholds for a precision of {target:.0%}.", target=found.target)
        )
        return found
    tone: Tone = "success" if found.policy else "info" if len(found.queue) else "warning"
    notice(found.advice, tone, found.headline)
    if found.policy and (found.policy.thresholds != result.policy.thresholds or standing(result).kind != "certified"):
        effect = ngettext(
            "With exact copies and labels, that removes {n:,} row; now {now:,}.",
            "With exact copies and labels, that removes {n:,} rows; now {now:,}.",
            result.with_policy(found.policy).rows_removed,
            now=result.rows_removed,
        )
        st.caption(translate(joined([found.policy.describe(), effect])))
        st.button(_("Apply the certified thresholds"), type="primary", on_click=_apply, args=[found.target])
    elif found.policy:
        st.caption(_("These certified thresholds are the policy."))
        session.link("export", _("Export"))
    return found


def certificate_panel(result: Result) -> None:
    log = result.workspace.log
    with st.container(border=True):
        target, progress = st.columns([1, 3])
        stored = stored_target(log)
        offered = sorted({0.8, 0.85, 0.9, 0.95, 0.98, stored})
        target.selectbox(
            _("Precision"),
            offered,
            offered.index(stored),
            format_func=lambda share: f"{share * 100:g}%",
            **bound("target", stored, lambda share: set_target(log, share, session.who())),
            help=_(
                "Choose it before the test starts. Trying several and keeping the best weakens the guarantee, so "
                "a certificate says which attempt it was. A labeller who errs {errors:.0%} of the time can "
                "rarely certify 95%.",
                errors=0.03,
            ),
        )
        with progress:
            if len(certificate_progress(result).queue):
                session.link("label", _("Label what the test needs"), queue="certify")


def _apply(target: float) -> None:
    result = session.result()
    apply_certificate(result, certify(result, target), session.who())
