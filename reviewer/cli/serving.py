"""`demo` and `serve`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from reviewer.cli import options
from reviewer.cli.output import plain, progress_bars, report
from reviewer.settings import ScanSettings

if TYPE_CHECKING:
    from reviewer.store.workspace import Workspace

_serving = options.together(
    click.option(
        "--port", type=click.IntRange(0, 65535), help="On 127.0.0.1.  [default: the first free one from 8501]"
    ),
    click.option("--no-browser", is_flag=True, help="Only print the address."),
)


def _open_app(workspace: "Workspace", port: int | None, no_browser: bool, as_json: bool) -> None:
    import webbrowser

    from reviewer.ui.server import serve

    def announce(url: str) -> None:
        report(
            as_json, {"url": url, "workspace": str(workspace.path)}, f"The app is at {url}", "Press Ctrl+C to stop it."
        )
        if not no_browser:
            webbrowser.open(url)

    serve(workspace, port, announce)


@click.command()
@_serving
@options.semantic
@click.option(
    "-w", "--workspace", type=options.PATH, default="review-demo", show_default=True, help="The workspace folder."
)
@options.as_json
def demo(port: int | None, no_browser: bool, workspace: Path, as_json: bool, **given: Any) -> None:
    """Scan the demo data and open the app."""
    from reviewer.demo import prepare_demo
    from reviewer.semantic.encoder import ModelError
    from reviewer.store.workspace import Workspace

    place = Workspace(workspace)
    try:
        with progress_bars() as progress:
            prepare_demo(place, options.changed(ScanSettings(), given), progress)
    except ModelError as error:
        click.echo(f"{plain(error)} The demo goes on with its lexical results.", err=True)
    _open_app(place, port, no_browser, as_json)


@click.command()
@_serving
@options.common
def serve(port: int | None, no_browser: bool, workspace: Path, as_json: bool) -> None:
    """Open the app on a workspace, empty or not."""
    from reviewer.store.workspace import Workspace

    _open_app(Workspace(workspace), port, no_browser, as_json)


COMMANDS = [demo, serve]
