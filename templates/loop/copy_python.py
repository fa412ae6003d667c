"""Gives a worktree a virtual environment with the packages of the Python that runs this.

    CHECKOUT WORKTREE TARGET

Where that Python leads into the checkout, as an editable install does, the new one leads into the
worktree. Nothing that is installed into the new one reaches the old.
"""
import json
import os
import re
import shutil
import subprocess
import sys
import venv
from importlib import metadata
from pathlib import Path
from urllib.parse import unquote

checkout, worktree, target = sys.argv[1:]
is_venv = sys.prefix != sys.base_prefix
sites = [Path(path) for path in sys.path if re.search(r"/(site|dist)-packages$", path)]
shared = [site for site in sites if not is_venv or Path(sys.prefix) not in site.parents]

places = {checkout: worktree}
if is_venv:
    places.update({sys.prefix: target, os.path.realpath(sys.prefix): target})
places = {os.fsencode(old): os.fsencode(new) for old, new in places.items()}
longest_first = b"|".join(map(re.escape, sorted(places, key=len, reverse=True)))
OLD_PLACE = re.compile(b"(" + longest_first + rb")(?![\w.-])")


def moved(text):
    return OLD_PLACE.sub(lambda match: places[match[1]], text)


def write_moved(source, destination):
    """Writes a text file with the new places for the old, if it names any."""
    text = source.read_bytes()
    if source.suffix == ".pth":
        text = re.sub(rb"(?m)^/.*", lambda line: os.path.realpath(line[0]), text)
    if b"\0" not in text and OLD_PLACE.search(text):
        mode = source.stat().st_mode
        destination.unlink(missing_ok=True)
        destination.write_bytes(moved(text))
        destination.chmod(mode)


def copy_venv():
    shutil.copytree(sys.prefix, target, symlinks=True, dirs_exist_ok=True)
    for link in filter(Path.is_symlink, list(Path(target).rglob("*"))):
        place = os.fsencode(os.readlink(link))
        if moved(place) != place and not link.name.startswith("python"):
            link.unlink()
            os.symlink(moved(place), link)
    # An uninstall deletes what a package's RECORD lists, and Poetry lists files by their full paths.
    for pattern in ["bin/*", "lib/*/site-packages/*.*-info/*"]:
        for file in filter(Path.is_file, Path(target).glob(pattern)):
            if not file.is_symlink():
                write_moved(file, file)


def follow_source(package, packages):
    """A plain install of the project holds a copy of the checkout's code. This leads to the worktree's."""
    origin = json.loads(package.read_text("direct_url.json") or "{}")
    old = os.fsencode(os.path.realpath(unquote(origin.get("url", "").replace("file://", "", 1))))
    project = Path(os.fsdecode(moved(old)))
    if "dir_info" not in origin or moved(old) == old or not project.is_dir():
        return
    files = [file for file in package.files if file.suffix in (".py", ".so") and ".." not in file.parts]
    if origin["dir_info"].get("editable"):
        # Of editable installs, only a strict one leads elsewhere: to a tree of links that git ignores.
        texts = [file.read_text().strip() for file in package.files if file.suffix == ".pth"]
        trees = [Path(text) for text in texts if "/build/__editable__." in text]
        if not trees:
            return
        files = [file.relative_to(trees[0]) for file in trees[0].rglob("*.py")]
    names = {file.parts[0] for file in files}
    built = [file for file in files if re.search(r"version_*\.py$|\.so$", file.name)]
    for root in (project / "src", project):
        if any((root / name).exists() for name in names) and all((root / it).exists() for it in built):
            for name in names:
                shutil.rmtree(packages / name, ignore_errors=True)
                (packages / name).unlink(missing_ok=True)
            return (packages / f"_worktree_{package.metadata['Name']}.pth").write_text(f"{root}\n")
    # Its build makes files of its own, so it has to be built here.
    pip = [Path(target, "bin", "python"), "-m", "pip", "install", "--no-deps", "-e", project]
    subprocess.run(pip, check=True)


def add_launchers(programs):
    """A program of a shared folder would start the old Python, so each gets a launcher here."""
    for package in metadata.distributions(path=[str(site) for site in shared]):
        for entry in package.entry_points:
            launcher = programs / entry.name
            if entry.group == "console_scripts" and not os.path.lexists(launcher):
                launcher.write_text(
                    f"#!{programs / 'python'}\nfrom importlib.metadata import EntryPoint\n"
                    "if __name__ == '__main__':\n"
                    f"    raise SystemExit(EntryPoint('', {entry.value!r}, '').load()())\n"
                )
                launcher.chmod(0o755)


if os.path.islink(target):
    os.unlink(target)
shutil.rmtree(target, ignore_errors=True)
if is_venv:
    copy_venv()
else:
    venv.create(target, symlinks=True, system_site_packages=True)

packages = next(Path(target).glob("lib/*/site-packages"))
for site in reversed(sites):
    for file in site.glob("*"):
        if file.suffix in (".pth", ".py", ".egg-link") and file.is_file():
            write_moved(file, packages / file.name)
# An older kind of editable install keeps its metadata beside the source, where git ignores it.
for link in packages.glob("*.egg-link"):
    source = link.read_text().splitlines()[0].replace(worktree, checkout, 1)
    for info in Path(source).glob("*.egg-info"):
        shutil.copytree(info, packages / info.name, dirs_exist_ok=True)
for package in metadata.distributions(path=[str(site) for site in sites]):
    follow_source(package, packages)
add_launchers(Path(target, "bin"))
Path(target, ".gitignore").write_text("*\n")
