"""Build the wheel, install it outside the checkout, and label a pair in its demo with Chromium."""

import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
INSTALLED_AS = {
    "reviewer": "reviewer",
    "pages": "reviewer/pages",
    "data": "reviewer/data",
    ".streamlit": "reviewer/theme",
}
NOT_SHIPPED = ("data/seeds/", "data/README.md")


def build(folder: Path) -> Path:
    """From the tracked files alone, as an install from a git URL would."""
    tracked = subprocess.check_output(["git", "ls-files"], cwd=ROOT, text=True).splitlines()
    for name in tracked:
        (folder / "source" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(ROOT / name, folder / "source" / name)
    subprocess.run([sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "./source"], cwd=folder, check=True)
    [wheel] = folder.glob("*.whl")
    parts = (name.partition("/") for name in tracked if not name.startswith(NOT_SHIPPED))
    wanted = {f"{INSTALLED_AS[top]}/{rest}" for top, _, rest in parts if top in INSTALLED_AS}
    if missing := wanted - set(zipfile.ZipFile(wheel).namelist()):
        sys.exit(f"The wheel lacks {', '.join(sorted(missing))}")
    return wheel


def install(wheel: Path, folder: Path) -> Path:
    """In an environment that borrows this one's dependencies, but can't see its editable install."""
    venv.create(folder)
    python = folder / "bin/python"
    site = Path(sysconfig.get_path("purelib", vars={"base": str(folder)}))
    subprocess.run(
        [sys.executable, "-m", "pip", "--python", python, "install", "--quiet", "--no-deps", wheel], check=True
    )
    (site / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return python


def label_a_pair() -> None:
    from playwright.sync_api import expect, sync_playwright

    import reviewer

    sys.path.append(str(ROOT / "tests"))
    from support.app import App, go, saved

    assert not Path(reviewer.__file__).is_relative_to(ROOT)
    expect.set_options(timeout=120_000)
    app = App(Path("review-demo").absolute()).start("demo", "--semantic", "off")
    try:
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            app.open(page, "label")
            before = len(reviewer.load(app.workspace).decisions.labelled)
            expect(page.locator(".card")).to_be_visible()
            page.keyboard.press("1")
            saved(page)
            assert len(reviewer.load(app.workspace).decisions.labelled) == before + 1
            for name in ("Corpus", "Calibrate", "Leaks", "Export"):
                go(page, name)
    finally:
        app.stop()
    print("The wheel's demo reached a labelled pair.")


if __name__ == "__main__" and sys.argv[1:] == ["--installed"]:
    label_a_pair()
elif __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        python = install(build(folder), folder / "environment")
        subprocess.run([python, Path(__file__).resolve(), "--installed"], cwd=folder, check=True)
